"""Tells from a vendor's words that a usage limit was reached, and when it lifts."""

import contextlib
import re
from datetime import datetime, timedelta, tzinfo

_LIMIT = re.compile(
    r"(?i)\b(?:hit|reached) your\b[^.\n]{0,40}\blimit|\b(?:usage|rate|spend(?:ing)?)[ _]limit"
    r"|\b(?:hour|daily|weekly|session) limit reached|too many requests|\b429\b|credit balance"
    r"|out of (?:extra usage|credits)|insufficient_quota|quota exceeded|resource_exhausted"
    r"|exceeded your current quota|usage_not_included"
)
_AT = re.compile(r'(?i)"resets_?at"\s*:\s*(\d{10})\b|limit reached\|(\d{10})\b')
_IN = re.compile(r'"(?:resets_in_seconds|retryDelay)"\s*:\s*"?(\d+)')
_CLOCK = re.compile(r"try again at (?:(\w{3} \d+)\w\w(, \d{4} ))?(\d+:\d\d [AP]M)", re.I)


def is_limit(said: str) -> bool:
    return _LIMIT.search(said) is not None


def seconds_left(said: str, now: datetime, zone: tzinfo | None = None) -> float | None:
    """`zone` is the one in which the client prints times. By default, this machine's."""
    if found := _AT.search(said):
        return max(int(found[1] or found[2]) - now.timestamp(), 0)
    if found := _IN.search(said):
        return float(found[1])
    if found := _CLOCK.search(said):
        local = now.astimezone(zone)
        day = found[1] + found[2] if found[1] else f"{local:%b %d, %Y} "
        with contextlib.suppress(ValueError):
            at = datetime.strptime(f"{day}{found[3]} {local:%z}", "%b %d, %Y %I:%M %p %z")
            # Codex leaves out the seconds.
            return max((at + timedelta(minutes=1) - now).total_seconds(), 0)
    return None
