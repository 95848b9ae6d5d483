"""What an agent had at hand when it made one call: its folder, its files and what they define."""

from collections.abc import Sequence

from woodshed.core.errors import NotFoundError
from woodshed.core.events import Event, ToolCall
from woodshed.core.records import Record
from woodshed.core.runs import Run
from woodshed.loop.diagnose.graph.structure import Structure

_ACTIVE_FILES = 10


class Snapshot(Record, frozen=True, kw_only=True):
    run: str
    event: str
    action: str
    folder: str | None
    files: tuple[str, ...]
    """Those that it had read or changed, the latest first."""
    definitions: dict[str, tuple[str, ...]]
    """What the indexed ones among them define today, by their path in the repository."""


def snapshot_of(
    run: Run, events: Sequence[Event], event_id: str | None, structure: Structure
) -> Snapshot:
    """Without an id, of the run's last failed call, or else of its last."""
    calls = [each for each in events if isinstance(each, ToolCall)]
    if event_id:
        chosen = [each for each in calls if each.id.startswith(event_id.strip().lower())]
        if len(chosen) != 1:
            raise NotFoundError(f"No one call of run {run.id} has the id {event_id!r}.")
    elif not (chosen := [each for each in calls if each.failed] or calls):
        raise NotFoundError(f"Run {run.id} made no calls.")
    call = chosen[-1]
    so_far = reversed(calls[: calls.index(call) + 1])
    paths = (path for each in so_far if not each.failed or each is call for path in each.paths)
    files = tuple(dict.fromkeys(paths))[:_ACTIVE_FILES]
    return Snapshot(
        run=run.id,
        event=call.id,
        action=call.command or " ".join((call.tool, *call.paths)),
        folder=call.folder or run.folder,
        files=files,
        definitions={
            path: tuple(each.name for each in structure.files[path].definitions)
            for path in filter(None, map(structure.locate, files))
        },
    )
