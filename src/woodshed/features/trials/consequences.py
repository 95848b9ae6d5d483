"""What follows from a verdict: a rollback, a proposal to retire a fix, and a note of either."""

from msgspec.structs import replace

from woodshed.context import Context
from woodshed.context.stages import installer
from woodshed.core.callbacks import say_no
from woodshed.core.errors import WoodshedError
from woodshed.core.gate import is_enrolment
from woodshed.core.monitoring import Alert
from woodshed.core.proposals import Proposal, ProposalStatus
from woodshed.core.records import now
from woodshed.core.regression import Replay, Standing
from woodshed.core.trials import Trial
from woodshed.loop.prove import retirement
from woodshed.store import alerts, trials


def roll_back(context: Context, proposal: Proposal, why: str) -> str | None:
    """A hand edit is never overwritten, so the alert may have to ask for a person."""
    if proposal.status is not ProposalStatus.APPLIED or is_enrolment(proposal):
        return None
    try:
        installer(context).rollback(proposal.id, say_no, why)
    except WoodshedError as error:
        done, message = False, f"{proposal.id} is still live, though {why}. {error}"
    else:
        done, message = True, f"{proposal.id} was rolled back: {why}."
    alert = Alert(proposal=proposal.id, at=now(), message=message, rolled_back=done)
    with context.store.write() as db:
        alerts.add(db, alert, context.machine.user)
    return message


def retire(context: Context, proposal: Proposal, trial: Trial) -> str | None:
    if not retirement.is_stale(trial):
        return None
    with context.store.write() as db:
        removal = retirement.retire(db, proposal, trial, context.machine.user)
    way = f" Retire it with `woodshed review {removal.id}`." if removal.waiting else ""
    return f"The agent does as well without it.{way}"


def with_note(context: Context, trial: Trial, note: str | None) -> Trial:
    if note:
        trial = replace(trial, note=note)
        with context.store.write() as db:
            trials.put(db, trial, context.machine.user, "noted", note=note)
    return trial


def breakage(replay: Replay) -> str:
    broken = [each.task for each in replay.tasks if each.standing is Standing.BROKEN]
    return f"it breaks the regression task{'s' * (len(broken) > 1)} {', '.join(broken)}"
