"""Keeps the score of applied fixes from field runs."""

from collections.abc import Callable, Sequence
from datetime import datetime

from woodshed.core import guards, monitoring
from woodshed.core.components import Guard, Hint
from woodshed.core.findings import Cost, Finding, Occurrence, total_cost
from woodshed.core.monitoring import Period, Rate, Watch, fell
from woodshed.core.profiles import PERSONAL
from woodshed.core.proposals import Proof, Proposal, ProposalStatus
from woodshed.core.runs import Outcome, Run
from woodshed.core.trials import Target
from woodshed.loop.prove.planning import aim
from woodshed.store import events, findings, installations, profiles, trials
from woodshed.store.database import Transaction


class Monitor:
    """It reads what the detectors have scanned, so scan new runs first."""

    def __init__(
        self,
        db: Transaction,
        field: Sequence[Run],
        occurrences_of: Callable[[Finding], Sequence[Occurrence]],
    ) -> None:
        self._db = db
        self._runs = {run.id: run for run in field}
        self._occurrences_of = occurrences_of

    def watch(self, proposal: Proposal) -> Watch | None:
        """None unless its change is live in the field."""
        installation = installations.get(self._db, proposal.id)
        applied_at, added = proposal.applied_at, proposal.change.add
        if not (installation and applied_at and proposal.status is ProposalStatus.APPLIED):
            return None
        live = profiles.live(self._db, installation.profile)
        if live.agent or (added and added not in live.components):
            return None
        finding = findings.get(self._db, proposal.finding) if proposal.finding else None
        target = aim(finding, None)[1]
        projects = proposal.projects if live.name == PERSONAL else (live.name,)
        agents = proposal.change.component.agents
        reached = [
            run
            for run in self._runs.values()
            if run.parent is None and (not projects or run.project in projects)
            if not agents or run.source in agents
        ]

        earlier = [run for run in reached if not _began_after(run, applied_at)]
        later = [run for run in reached if _began_after(run, applied_at)]
        settled = self._last_settled(proposal, applied_at)
        seen, stops = self._seen(finding if target else None), self._stops(proposal, target, later)
        # A hint comes after the mistake, so it cannot make it rarer.
        made = None if seen is None or isinstance(added, Hint) else set(seen)
        before, after = _period(earlier, made), _period(later, made)
        tried = _period(later, None if made is None else made | set(stops))
        unsettled = _period([run for run in later if _began_after(run, settled)], made)
        alarm = monitoring.alarm(before, unsettled)
        answer, summary = monitoring.answer(before.mistakes, tried.mistakes, after.mistakes)
        if isinstance(added, Hint):
            summary = "Runs cannot tell: a hint comes after the mistake, and only shortens it."
        saved = None
        if seen and before.mistakes and after.mistakes and fell(before.mistakes, after.mistakes):
            was, now = (_cost(seen, each) for each in (earlier, later))
            saved = monitoring.saving(was, len(earlier), now, len(later), len(stops))
        return Watch(
            proposal=proposal.id,
            title=proposal.title,
            applied_at=applied_at,
            before=before,
            after=tried,
            alarm=alarm,
            confirm=f"woodshed prove {proposal.id}" if alarm else None,
            answer=answer,
            summary=summary,
            stopped=len(stops),
            saved=saved,
        )

    def _last_settled(self, proposal: Proposal, applied_at: datetime) -> datetime:
        """A trial answers the alarm that came before it. Only later runs can raise another."""
        ended = [
            trial.ended_at
            for trial in trials.of_proposal(self._db, proposal.id)
            if trial.ended_at and trial.verdict and trial.verdict.outcome is not Proof.INVALID
        ]
        return max([applied_at, *ended])

    def _seen(self, finding: Finding | None) -> dict[str, list[Occurrence]] | None:
        """By the run at the root."""
        if finding is None or not finding.causes:
            return None
        seen: dict[str, list[Occurrence]] = {}
        for each in self._occurrences_of(finding):
            seen.setdefault(each.root, []).append(each)
        return seen

    def _stops(self, proposal: Proposal, target: Target | None, later: Sequence[Run]) -> list[str]:
        """The root run of each attempt that a guard stopped: this fix, or one beside it."""
        guard = proposal.change.add
        if not isinstance(guard, Guard) and target and target.avoid:
            guard = Guard(id="", avoid=target.avoid, use=target.use or "", error="")
        if not (isinstance(guard, Guard) and later and guard.shapes[0]):
            return []
        words, unless = guard.shapes
        clue = max(filter(str.isalnum, words), key=len, default="")
        counted = {run.id for run in later}
        return [
            root
            for call in events.shell_calls(self._db, None, clue, proposal.applied_at, None)
            if call.run in self._runs and (root := self._runs[call.run].root) in counted
            for part in call.parts or (call,)
            if guards.BLOCKED in (part.output or "")
            if guards.folders_met(part.command or "", words, unless)
        ]


def _began_after(run: Run, moment: datetime) -> bool:
    """A run that was under way when the fix came had already read its instructions."""
    return run.started_at is not None and run.started_at > moment


def _cost(seen: dict[str, list[Occurrence]], among: Sequence[Run]) -> Cost:
    return total_cost(each.cost for run in among for each in seen.get(run.id, ()))


def _period(reached: Sequence[Run], affected: set[str] | None) -> Period:
    return Period(
        mistakes=None if affected is None else Rate.of([run.id in affected for run in reached]),
        failures=Rate.of([run.outcome is Outcome.FAILURE for run in reached if run.outcome]),
    )
