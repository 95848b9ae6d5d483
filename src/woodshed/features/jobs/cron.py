"""Cron lines."""

from datetime import UTC, datetime, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from croniter import CroniterError, croniter

from woodshed.core.errors import WoodshedError
from woodshed.core.records import now

_FIELDS = {
    "minute": "0 to 59",
    "hour": "0 to 23",
    "day of the month": "1 to 31",
    "month": "1 to 12, or JAN to DEC",
    "day of the week": "0 to 7, or SUN to SAT",
}
_NAMES = ("@hourly", "@daily", "@midnight", "@weekly", "@monthly", "@yearly", "@annually")


def check(line: str, timezone: str | None) -> None:
    fields = line.split()
    if line.strip() not in _NAMES:
        if len(fields) != len(_FIELDS):
            raise WoodshedError(
                f"The cron line {line!r} needs five fields ({', '.join(_FIELDS)}) and has "
                f"{len(fields)}. Or use @hourly, @daily, @weekly or @monthly."
            )
        for place, (name, allowed) in enumerate(_FIELDS.items()):
            alone = [field if at == place else "*" for at, field in enumerate(fields)]
            if not croniter.is_valid(" ".join(alone)):
                raise WoodshedError(
                    f"In the cron line {line!r}, the {name} cannot be {fields[place]!r}. "
                    f"It goes from {allowed}."
                )
    try:
        following(line, timezone, now())
    except CroniterError as error:
        raise WoodshedError(f"The cron line {line!r} names a day that never comes.") from error


def following(line: str, timezone: str | None, moment: datetime) -> datetime:
    """The first time after `moment` that the line names."""
    # Without a zone, a naive time lets the system apply its own rules of daylight saving.
    start = moment.astimezone(_zone(timezone)) if timezone is not None else _local(moment)
    due: datetime = croniter(" ".join(line.split()), start).get_next(datetime)
    return due.astimezone(UTC)


def _local(moment: datetime) -> datetime:
    return moment.astimezone().replace(tzinfo=None)


def _zone(name: str) -> tzinfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError) as error:
        raise WoodshedError(f"{name!r} is no time zone, such as Europe/Berlin.") from error
