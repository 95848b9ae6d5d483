"""Runs a pure function over the events of many runs, on several cores."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from woodshed.core.events import Event
from woodshed.core.runs import Run
from woodshed.integrations.parallel import ordered_map
from woodshed.store import events, runs
from woodshed.store.database import Store
from woodshed.store.schema import chunks

Result = TypeVar("Result")

_PARCEL_RUNS = 25
_PARCEL_CHARS = 8_000_000

_Parcel = list[tuple[Run, int, str]]


def sweep(
    store: Store, run_ids: Sequence[str], work: Callable[[Run, int, Iterable[Event]], Result]
) -> Iterator[list[Result]]:
    """`work` gets a run, its revision and its events. Results come in lists, to store at once."""
    too_long: list[str] = []

    def parcels() -> Iterator[_Parcel]:
        for chunk in chunks(run_ids, _PARCEL_RUNS):
            with store.read() as db:
                left = runs.with_revisions(db, chunk)
            while left:
                parcel, size = _Parcel(), 0
                with store.read() as db:
                    while left and size < _PARCEL_CHARS:
                        run, revision = left.pop()
                        if (text := events.packed(db, run.id)) is None:
                            too_long.append(run.id)
                        else:
                            parcel.append((run, revision, text))
                            size += len(text)
                yield parcel

    def open_parcel(parcel: _Parcel) -> list[Result]:
        return [work(run, revision, events.unpack(text)) for run, revision, text in parcel]

    yield from ordered_map(open_parcel, parcels(), len(run_ids) > 2 * _PARCEL_RUNS)
    for run_id in too_long:
        with store.read() as db:
            found = runs.with_revisions(db, [run_id])
            done = [work(run, revision, events.of_run(db, run_id)) for run, revision in found]
        yield done
