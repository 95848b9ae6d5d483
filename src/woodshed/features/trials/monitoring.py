"""The field score of applied fixes."""

from collections.abc import Sequence

from woodshed.context import Context
from woodshed.core.monitoring import Watch
from woodshed.core.proposals import Proposal, ProposalStatus
from woodshed.loop.diagnose.history import StoredHistory
from woodshed.loop.diagnose.recurrences import occurrences_of
from woodshed.loop.diagnose.scanning import scan_changed_runs
from woodshed.loop.observe import summaries
from woodshed.loop.prove.monitor import Monitor
from woodshed.store import runs


def watches(context: Context, among: Sequence[Proposal]) -> list[Watch]:
    """The field score of those that are live, from all runs observed so far."""
    applied = [each for each in among if each.status is ProposalStatus.APPLIED]
    if not applied:
        return []
    summaries.catch_up(context.store)
    scan_changed_runs(context.store, context.detectors)
    with context.store.read() as db:
        history = StoredHistory(db, runs.field(db), context.settings.diagnose.min_runs)
        monitor = Monitor(db, history.runs, lambda finding: occurrences_of(db, finding, history))
        return [watch for each in applied if (watch := monitor.watch(each))]
