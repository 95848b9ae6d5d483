"""Keeps the score of applied fixes from field runs."""

from collections.abc import Sequence
from datetime import datetime
from functools import cache

from woodshed.core import monitoring
from woodshed.core.findings import Occurrence
from woodshed.core.monitoring import Period, Rate, Watch
from woodshed.core.profiles import PERSONAL
from woodshed.core.proposals import Proof, Proposal, ProposalStatus
from woodshed.core.runs import Outcome, Run
from woodshed.core.trials import Target
from woodshed.loop.prove.planning import aim
from woodshed.store import findings, installations, profiles, runs, scans, trials
from woodshed.store.database import Transaction


class Monitor:
    """It reads what the detectors have scanned, so scan new runs first."""

    def __init__(self, db: Transaction) -> None:
        self._db = db
        self._runs = {run.id: run for run in runs.field(db)}
        self._occurrences = cache(self._load)

    def watch(self, proposal: Proposal) -> Watch | None:
        """None unless its change is live in the field."""
        installation = installations.get(self._db, proposal.id)
        applied_at, added = proposal.applied_at, proposal.change.add
        if not (installation and applied_at and proposal.status is ProposalStatus.APPLIED):
            return None
        live = profiles.live(self._db, installation.profile)
        if live.agent or (added and added not in live.components):
            return None
        finding = findings.find(self._db, proposal.finding) if proposal.finding else None
        affected = self._affected(aim(finding, None)[1])
        projects = proposal.projects if live.name == PERSONAL else (live.name,)
        agents = proposal.change.component.agents
        reached = [
            run
            for run in self._runs.values()
            if run.parent is None and (not projects or run.project in projects)
            if not agents or run.source in agents
        ]

        def period(start: datetime) -> Period:
            return _period([run for run in reached if _began_after(run, start)], affected)

        before = _period([run for run in reached if not _began_after(run, applied_at)], affected)
        alarm = monitoring.alarm(before, period(self._last_settled(proposal, applied_at)))
        return Watch(
            proposal=proposal.id,
            title=proposal.title,
            applied_at=applied_at,
            before=before,
            after=period(applied_at),
            alarm=alarm,
            confirm=f"woodshed prove {proposal.id}" if alarm else None,
        )

    def _last_settled(self, proposal: Proposal, applied_at: datetime) -> datetime:
        """A trial answers the alarm that came before it. Only later runs can raise another."""
        ended = [
            trial.ended_at
            for trial in trials.of_proposal(self._db, proposal.id)
            if trial.ended_at and trial.verdict and trial.verdict.outcome is not Proof.INVALID
        ]
        return max([applied_at, *ended])

    def _affected(self, target: Target | None) -> set[str] | None:
        if target is None or not target.causes:
            return None
        return {
            self._runs[each.run].root
            for each in self._occurrences(target.detector)
            if each.cause in target.causes and each.run in self._runs
        }

    def _load(self, detector: str) -> list[Occurrence]:
        return scans.occurrences(self._db, detector)


def _began_after(run: Run, moment: datetime) -> bool:
    """A run that was under way when the fix came had already read its instructions."""
    return run.started_at is not None and run.started_at > moment


def _period(reached: Sequence[Run], affected: set[str] | None) -> Period:
    return Period(
        mistakes=None if affected is None else Rate.of([run.id in affected for run in reached]),
        failures=Rate.of([run.outcome is Outcome.FAILURE for run in reached if run.outcome]),
    )
