"""Proposes to take out a live change that the agent does just as well without."""

from woodshed.core.proposals import Proof, Proposal, Risk
from woodshed.core.records import fingerprint, now
from woodshed.core.statistics.sequential import MARGIN
from woodshed.core.trials import Trial
from woodshed.store import proposals
from woodshed.store.database import Transaction


def is_stale(trial: Trial) -> bool:
    """Failing to prove a gain is not enough: a gain that matters must have been ruled out."""
    verdict = trial.verdict
    if not trial.removal or verdict is None:
        return False
    without, with_it = trial.totals()
    undecided = verdict.outcome in (Proof.NO_WORSE, Proof.INCONCLUSIVE)
    needless = verdict.interval[1] < MARGIN and without.passed >= with_it.passed
    return undecided and needless and without.passed > 0


def retire(db: Transaction, applied: Proposal, trial: Trial, user: str) -> Proposal:
    """Once only, so a person's no stands."""
    key = fingerprint("retire", applied.id, applied.applied_at)
    known = next((each for each in proposals.everything(db) if each.id == key), None)
    if known:
        return known
    proposal = Proposal(
        id=key,
        profile=trial.plan.candidate.name,
        projects=applied.projects,
        change=applied.change.inverse(),
        title=f"Retire the fix for: {applied.title}",
        rationale=(
            f"In trial {trial.id} the agent did as well without {applied.id}: "
            f"a loss of {MARGIN * 100:.0f} points is ruled out."
        ),
        risk=Risk.LOW,
        risk_reason="Work that no task covers may still need it.",
        evidence=Proof.NO_WORSE,
        created_at=now(),
    )
    proposals.queue(db, proposal, user)
    return proposal
