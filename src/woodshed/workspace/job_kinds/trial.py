"""Proves a proposal. For one that is applied, this is the monitor's confirming trial."""

from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace

from woodshed.context import Context
from woodshed.context.practice import played_by
from woodshed.core.errors import WoodshedError
from woodshed.core.profiles import Profile
from woodshed.core.proposals import Proof, ProposalStatus
from woodshed.core.settings import Section
from woodshed.core.tasks import Split
from woodshed.core.text import count
from woodshed.core.trials import Metric
from woodshed.features.jobs.kinds import JobTry, Kind, LaterError, Order, within_budget
from woodshed.features.jobs.notices import notify
from woodshed.features.jobs.records import Result
from woodshed.features.trials.terms import Terms
from woodshed.loop.prove import planning
from woodshed.loop.review import automatic
from woodshed.store import proposals
from woodshed.workspace.trials import Trials

_PRIORITY = 30


class Request(Section, frozen=True, kw_only=True):
    proposal: str
    agent: str | None = None
    model: str | None = None
    max_runs: Annotated[int, Meta(ge=2)] | None = None
    metric: Metric | None = None
    regression_only: bool = False


def order(context: Context, request: Request) -> Order[Request]:
    checked = context.library.checked()
    tasks = [each for each in checked if each.split is Split.REGRESSION]
    with context.store.read() as db:
        proposal = proposals.find(db, request.proposal)
        arms = planning.arms(db, proposal)
        applies_itself = automatic.trust(db, proposal.profile).needed is not None
        if not request.regression_only:
            judges = planning.judges(db, proposal, planning.held_out(checked, proposal.finding))
            planning.frozen(judges)
            within_budget(context, request.max_runs or context.settings.proof.max_runs)
            tasks += judges
    played_by(Profile(name=""), request.agent, request.model, context.machine)
    return Order(
        title=f"{'Replay' if request.regression_only else 'Prove'}: {proposal.title}",
        request=replace(request, proposal=proposal.id),
        tasks=tasks,
        profiles=arms,
        # Its verdict can roll the change back or apply it, and that edits this checkout.
        portable=proposal.status is not ProposalStatus.APPLIED and not applies_itself,
        priority=_PRIORITY,
    )


def run(job_try: JobTry, request: Request) -> Result:
    trials, proposal = Trials(job_try.context), request.proposal
    terms = Terms(
        agent=request.agent,
        model=request.model,
        max_runs=request.max_runs,
        metric=request.metric,
        tasks=[each for each in job_try.tasks if each.split is not Split.REGRESSION],
        regression_tasks=[each for each in job_try.tasks if each.split is Split.REGRESSION],
    )
    if request.regression_only:
        checks = trials.replay(proposal, terms, confirm=job_try.confirm).checks
        return Result(summary=f"Regression tasks: {checks}.", details={"checks": checks})
    begun = job_try.job.progress.get("trial")
    trial = next((each for each in trials.list(proposal) if each.id == begun), None)
    if trial and trial.verdict:
        # Cut short after its verdict. Proving again would count as a second try.
        if trial.verdict.outcome not in (Proof.INVALID, Proof.REGRESSED):
            trials.replay(proposal, terms, confirm=job_try.confirm)
    else:
        trial = trials.prove(
            proposal,
            terms,
            confirm=job_try.confirm,
            announce=lambda planned, _: job_try.save({"trial": planned.id}),
        )
    if trial.resume_at:
        raise LaterError(f"A usage limit: {trial.note}", trial.resume_at)
    if trial.verdict is None or trial.verdict.outcome is Proof.INVALID:
        why = trial.verdict.reason if trial.verdict else ""
        raise WoodshedError(f"Trial {trial.id} is invalid. {why}")
    outcome = trial.verdict.outcome
    said = f"{outcome.replace('_', ' ').capitalize()}, after {count(len(trial.results), 'run')}."
    summary = f"{said} {trial.note or ''}".strip()
    notify(
        job_try.context, "trial.ended", trial.id, f"{job_try.job.title} ({proposal[:8]}). {summary}"
    )
    return Result(summary=summary, details={"trial": trial.id, "outcome": outcome})


KIND = Kind(request=Request, order=order, run=run)
