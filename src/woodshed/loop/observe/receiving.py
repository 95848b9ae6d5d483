"""Stores the traces that a server receives."""

from woodshed.core.machine import Machine
from woodshed.integrations import git
from woodshed.integrations.agents.formats import otlp
from woodshed.loop.observe import summaries
from woodshed.loop.observe.ingest import Ingest, prepare
from woodshed.store import journal, runs
from woodshed.store.database import Store


def receive_traces(store: Store, machine: Machine, request: object) -> list[str]:
    """Commits one decoded OTLP request, whole or not at all. Says why for each span left out."""
    batch = otlp.convert(request)
    if batch.events:
        redacted = prepare(batch.runs, batch.events)
        with store.write() as db:
            (grown,) = Ingest(machine, git.checkout_of).store(db, [redacted])
            for run, _ in runs.with_revisions(db, sorted(grown)):
                summaries.refresh(db, run)
            if grown:
                journal.add(db, machine.user, "traces.received", otlp.NAME, runs=len(grown))
    return batch.problems
