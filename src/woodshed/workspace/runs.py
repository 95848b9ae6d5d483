"""Runs, as the API offers them."""

import builtins

from woodshed.context import Context
from woodshed.core.events import Event
from woodshed.core.records import Record
from woodshed.core.reflection import FailedCalls, failed_calls
from woodshed.core.reports import Stats, stats_of
from woodshed.core.runs import Feedback, Run
from woodshed.core.signals import Signal
from woodshed.core.threads import Thread, exchanges_of
from woodshed.features.report.coverage import recorded_signals
from woodshed.loop.observe import summaries
from woodshed.store import events, feedback, findings, runs


class Reflection(Record, frozen=True, kw_only=True):
    run: Run
    worked: dict[str, int]
    """Successful calls by tool."""
    failed: list[FailedCalls]
    feedback: list[Feedback]


class Runs:
    def __init__(self, context: Context) -> None:
        self._context = context

    def list(self, *, limit: int | None = None) -> builtins.list[Run]:
        """Field runs, newest first."""
        summaries.catch_up(self._context.store)
        scope = self._context.scope()
        with self._context.store.read() as db:
            return runs.field(db, scope, limit)

    def events(self, run_id: str) -> builtins.list[Event]:
        with self._context.store.read() as db:
            return list(events.of_run(db, runs.find(db, run_id).id))

    def reflect(self, run_id: str) -> Reflection:
        with self._context.store.read() as db:
            run = runs.find(db, run_id)
            return Reflection(
                run=run,
                worked={
                    name: tool.succeeded for name, tool in run.tally.tools.items() if tool.succeeded
                },
                failed=failed_calls(events.of_run(db, run.id)),
                feedback=feedback.of_run(db, run.id),
            )

    def thread(self, run_id: str) -> Thread:
        """What was asked, what the agent did, whether that succeeded, and what was then changed."""
        with self._context.store.read() as db:
            run = runs.find(db, run_id)
            exchanges = exchanges_of(list(events.of_run(db, run.id)))
            citing = {
                each.id: each.title
                for each in findings.current(db)
                if run.id in {cited.run for cited in each.evidence}
                or run.id in {link.run for link in each.threads}
            }
        observed = any(each.hand_edits for each in exchanges) or (
            Signal.HAND_EDITS in recorded_signals(self._context).get(run.source, ())
        )
        return Thread(
            run=run, exchanges=tuple(exchanges), findings=citing, hand_edits_observed=observed
        )

    def stats(self) -> Stats:
        return stats_of(self.list())

    def rate(
        self,
        run_id: str,
        *,
        up: bool | None = None,
        stars: int | None = None,
        comment: str | None = None,
    ) -> Feedback:
        """A thumb or stars decide the run's outcome, whatever its checks said."""
        user = self._context.machine.user
        return summaries.rate(self._context.store, run_id, user, up, stars, comment)
