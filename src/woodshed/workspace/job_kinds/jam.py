"""Plays a jam's roster."""

from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace

from woodshed.context import Context
from woodshed.core.errors import WoodshedError
from woodshed.core.settings import Section
from woodshed.core.text import count
from woodshed.features.jams.api import Jams
from woodshed.features.jobs.kinds import JobTry, Kind, Order, within_budget
from woodshed.features.jobs.records import Result
from woodshed.store import profiles


class Request(Section, frozen=True, kw_only=True):
    name: str
    rounds: Annotated[int, Meta(ge=1)] | None = None


def order(context: Context, request: Request) -> Order[Request]:
    jam, task = Jams(context).load(request.name)
    within_budget(context, (request.rounds or jam.rounds) * len(jam.roster))
    with context.store.read() as db:
        players = [profiles.live(db, name) for name in jam.players]
    return Order(
        title=f"Jam: {jam.name}",
        request=replace(request, name=jam.id),
        tasks=[task],
        profiles=players,
        portable=True,
    )


def run(job_try: JobTry, request: Request) -> Result:
    session = Jams(job_try.context).play(
        request.name,
        job_try.tasks[0],
        key=job_try.job.id,
        rounds=request.rounds,
        confirm=job_try.confirm,
    )
    if session.broken and not session.submissions:
        raise WoodshedError(f"No run counted. {session.broken[0]}")
    said = [f"{count(len(session.submissions), 'submission')}."]
    said += [f"{session.leaderboard[0].profile} leads."] if session.leaderboard else []
    said += [f"{count(len(session.broken), 'run')} did not count."] if session.broken else []
    details = {
        "submissions": [each.id for each in session.submissions],
        "new_champion": session.new_champion,
        "proposals": session.proposals,
    }
    return Result(summary=" ".join(said), details=details)


KIND = Kind(request=Request, order=order, run=run)
