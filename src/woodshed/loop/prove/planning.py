"""Freezes a trial's plan before anything is spent, or finds the one that was interrupted."""

import secrets
from collections.abc import Sequence

from msgspec.structs import replace

from woodshed.core.components import Check, ComponentKind, Edit, Guard
from woodshed.core.errors import RefusedError, UsageError
from woodshed.core.findings import Finding, FindingKind, RecoveryKind
from woodshed.core.profiles import Profile
from woodshed.core.proposals import Checks, Proof, Proposal, ProposalStatus
from woodshed.core.records import Record, fingerprint, now
from woodshed.core.reports import stats_of
from woodshed.core.tasks import Split, Task
from woodshed.core.text import count
from woodshed.core.trials import Metric, Target, Trial, TrialPlan, totals
from woodshed.store import installations, profiles, runs, trials
from woodshed.store.database import Transaction

_MISTAKES = (FindingKind.FAILURE, FindingKind.FRICTION)
_ABOUT_A_COMMAND = (RecoveryKind.VARIANT, RecoveryKind.PREREQUISITE, RecoveryKind.FOLDER)
_AFTER_THE_FACT = (ComponentKind.GUARD, ComponentKind.HINT)
"""These act once the agent has made the mistake, so all that they can do is make it cheaper."""
_ENOUGH_DRILLS = 4
_CLOSED = (ProposalStatus.REJECTED, ProposalStatus.SUPERSEDED)


class Estimate(Record, frozen=True, kw_only=True):
    """The most that the rest of a trial is likely to cost. Most stop well short of it."""

    runs: int
    tokens: int | None
    seconds: float | None
    basis: str | None
    """The runs that the figures come from: `practice` or `field`."""
    regression_tasks: int = 0
    dollars: float | None = None
    login: str | None = None
    """What the runs are charged to."""


def arms(db: Transaction, proposal: Proposal) -> tuple[Profile, Profile]:
    """The profile without the change and with it. One of the two is live."""
    if proposal.status in _CLOSED:
        raise RefusedError(
            f"Proposal {proposal.id} is {proposal.status}. "
            f"Bring it back with `woodshed proposals reopen {proposal.id}`."
        )
    installation = installations.get(db, proposal.id)
    live = profiles.live(db, installation.profile if installation else proposal.profile)
    if proposal.status is not ProposalStatus.APPLIED:
        return live, live.changed(proposal.change)
    if proposal.change.add and proposal.change.add not in live.components:
        raise RefusedError(f"A later proposal replaced or removed what {proposal.id} added.")
    return live.changed(proposal.change.inverse()), live


def check_reach(proposal: Proposal, player: Profile) -> None:
    """An agent that would never get the change can show nothing about it."""
    meant_for = proposal.change.component.agents
    if meant_for and player.agent not in meant_for:
        raise UsageError(f"This fix is only for {', '.join(meant_for)}, not for {player.agent}.")


def standing_failure(proposal: Proposal) -> str | None:
    """What no later trial can take back."""
    if proposal.evidence is Proof.REGRESSED:
        return "An earlier trial found harm. That stands until the change itself changes."
    if proposal.regression is Checks.FAILED:
        return "It broke a regression task earlier. That stands until the change itself changes."
    return None


def judges(db: Transaction, proposal: Proposal, tasks: Sequence[Task]) -> list[Task]:
    """Leaves out the tasks on which the runs that inspired a proposal were made."""
    inspiring = (runs.get(db, run_id) for run_id in proposal.runs)
    seen = {run.context.get("task") for run in inspiring if run}
    return [task for task in tasks if task.id not in seen]


def held_out(tasks: Sequence[Task], finding: str | None) -> list[Task]:
    """The tasks that say most about one finding.

    Its drills invite its mistake, so they go with as many ordinary tasks, which show harm.
    Another finding's drills would only spend the budget, and are a last resort.
    """
    tasks = [task for task in tasks if task.split is Split.HELD_OUT]
    drills = [task for task in tasks if finding and task.finding == finding]
    ordinary = [task for task in tasks if task.finding is None]
    if len(drills) >= _ENOUGH_DRILLS:
        ordinary = ordinary[: len(drills)]
    return drills + ordinary or tasks


def aim(
    finding: Finding | None, metric: Metric | None, kind: ComponentKind | None = None
) -> tuple[Metric, Target | None]:
    if finding is None or finding.kind not in _MISTAKES:
        if metric is Metric.FINDING:
            raise UsageError("This fix is not for a mistake that could recur. Pick another metric.")
        return metric or Metric.SUCCESS, None
    target, fix = Target(detector=finding.detector, causes=finding.causes), finding.fix
    if fix and fix.kind in _ABOUT_A_COMMAND:
        use = fix.use if fix.kind is RecoveryKind.VARIANT else None
        target = replace(target, avoid=fix.avoid, use=use)
    carried = fix.component if fix else None
    if isinstance(carried, Check) or (isinstance(carried, Edit | Guard) and not finding.causes):
        avoid = fix.avoid if fix and isinstance(carried, Edit) else None
        return metric or Metric.FINDING, replace(target, avoid=avoid, component=carried)
    return metric or (Metric.CALLS if kind in _AFTER_THE_FACT else Metric.FINDING), target


def frozen(tasks: Sequence[Task]) -> tuple[tuple[str, str], ...]:
    """A task that was copied under another name is still one task."""
    distinct = {task.digest: task.id for task in sorted(tasks, key=lambda task: task.id)}
    if len(distinct) < 2:
        raise RefusedError(
            f"A trial needs at least 2 held-out tasks, and there {'is' if distinct else 'are'} "
            f"{count(len(distinct), 'task')} to judge by. `woodshed tasks harvest` makes them."
        )
    return tuple(sorted((task_id, digest) for digest, task_id in distinct.items()))


def new_seed() -> int:
    return secrets.randbelow(2**31)


def new_trial(name: str, project: str, plan: TrialPlan, proposal: Proposal | None = None) -> Trial:
    if plan.max_runs < 2:
        raise UsageError(f"One pair takes 2 runs, and the budget is {plan.max_runs}.")
    removal = proposal is not None and proposal.status is ProposalStatus.APPLIED
    about = (proposal.finding or proposal.id) if proposal else (project, name)
    return Trial(
        id=fingerprint("trial", secrets.token_hex()),
        name=name,
        project=project,
        subject=fingerprint(about, removal),
        plan=plan,
        created_at=now(),
        proposal=proposal.id if proposal else None,
        proposal_digest=proposal.digest if proposal else None,
        removal=removal,
    )


def resumed_or_counted(db: Transaction, trial: Trial, *, any_seed: bool, any_budget: bool) -> Trial:
    """The unfinished trial with this plan, or else this one as the next try at its subject."""
    earlier = trials.of_subject(db, trial.subject)
    for other in reversed(earlier):
        wanted = replace(
            trial.plan,
            attempt=other.plan.attempt,
            seed=other.plan.seed if any_seed else trial.plan.seed,
            max_runs=other.plan.max_runs if any_budget else trial.plan.max_runs,
        )
        if other.unfinished and other.proposal == trial.proposal and other.plan == wanted:
            return other
    return replace(trial, plan=replace(trial.plan, attempt=next_attempt(earlier)))


def next_attempt(earlier: Sequence[Trial]) -> int:
    """Giving up on a trial that looks bad is still a try. One that saw no pair is not."""
    return 1 + sum(any(trial.pairs()) for trial in earlier)


def estimate(db: Transaction, trial: Trial, parallel: int) -> Estimate:
    """From this agent's earlier trials here, or else from the project's field runs."""
    player = trial.plan.candidate
    left = 2 * trial.plan.max_pairs - len(trial.results)
    past = totals(
        result
        for other in trials.everything(db, (trial.project,))
        if (other.plan.candidate.agent, other.plan.candidate.model) == (player.agent, player.model)
        for result in other.results
    )
    if past.runs:
        tokens = past.tokens_per_run and past.tokens_per_run * left
        seconds = (past.seconds_per_run or 0) * left / parallel
        dollars = past.dollars_per_run and past.dollars_per_run * left
        return Estimate(
            runs=left, tokens=tokens, seconds=seconds, dollars=dollars, basis="practice"
        )
    field = [run for run in runs.field(db, (trial.project,), 200) if run.source == player.agent]
    per_run = stats_of(field).tokens_per_run
    basis = "field" if per_run else None
    return Estimate(runs=left, tokens=per_run and per_run * left, seconds=None, basis=basis)
