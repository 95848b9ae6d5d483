"""Makes a maintenance pass every so many runs."""

from collections.abc import Iterator
from threading import Event

from woodshed.context import Context
from woodshed.features.maintenance.passes import maintain
from woodshed.features.maintenance.records import (
    Pass,
)
from woodshed.store import key_values, runs
from woodshed.workspace import improvement, watching


def every(context: Context, number: int, stop: Event) -> Iterator[Pass]:
    """Follows the logs. The count is in the store, so it goes on after a restart."""
    for _ in watching.watch(context, (), None, stop, seconds=5):
        projects = context.projects()
        key = f"maintenance-{projects[0]}"
        with context.store.read() as db:
            total, passed = runs.count_field(db, projects), int(key_values.get(db, key) or 0)
        if total >= passed + number or total < passed:
            improvement.improve(context, (), None, None, None)
            done = maintain(context, max(number, total - passed) if passed else number)
            with context.store.write() as db:
                key_values.put(db, key, str(total))
            yield done
