"""Lists the transcripts in a repository's Entire checkpoints, as if they were files."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from woodshed.core.errors import WoodshedError
from woodshed.core.projects import Checkout
from woodshed.core.reports import Skipped
from woodshed.core.runs import run_id
from woodshed.core.sources import Source
from woodshed.core.text import count
from woodshed.integrations import entire
from woodshed.loop.observe.discovery import Candidate
from woodshed.store import runs
from woodshed.store.database import Store
from woodshed.store.schema import chunks

_SUFFIX = "@entire"


@dataclass(frozen=True)
class Committed(Candidate):
    """A transcript in git. Its runs are the repository's, wherever they took place."""

    snapshot: entire.Snapshot
    project: str


def place_of(checkout: Checkout) -> Path:
    """The folder that they are said to be in. It is on no disk."""
    return Path(checkout.root + _SUFFIX)


def committed(
    store: Store, checkout: Checkout, sources: Sequence[Source], skipped: list[Skipped]
) -> list[Committed]:
    """Oldest first, without the sessions that were read from a client's own logs."""
    place = place_of(checkout)
    try:
        snapshots, absent = entire.snapshots(Path(checkout.root))
    except WoodshedError as error:
        skipped.append(Skipped(path=str(place), reason=str(error)))
        return []
    if absent:
        reason = f"the transcript of {count(absent, 'session')} is not in this clone"
        skipped.append(Skipped(path=str(place), reason=reason, partly=True))
    own = _read_elsewhere(store, [each.session for each in snapshots], sources)
    found = [
        Committed(
            path=place / f"{each.session}.jsonl",
            size=each.size,
            modified_ns=int(each.at.timestamp()) * 10**9 if each.at else 0,
            expected=True,
            snapshot=each,
            project=checkout.project,
        )
        for each in snapshots
        if each.session not in own
    ]
    return sorted(found, key=lambda each: (each.modified_ns, each.path))


def _read_elsewhere(store: Store, sessions: list[str], sources: Sequence[Source]) -> set[str]:
    """Entire scrubs ids that look like secrets, so its copy of an event may pass for a new one."""
    ids = [run_id(source.name, session) for source in sources for session in sessions]
    with store.read() as db:
        known = [run for chunk in chunks(ids) for run, _ in runs.with_revisions(db, chunk)]
    return {
        run.native_id
        for run in known
        if run.transcript and not Path(run.transcript).parent.name.endswith(_SUFFIX)
    }
