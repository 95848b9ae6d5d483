"""Back-tests a person's own fix, and queues it."""

from msgspec.structs import replace

from woodshed.context import Context
from woodshed.core import gate
from woodshed.core.components import Check, ComponentKind, Edit, Guard, Hint, Lesson
from woodshed.core.errors import RefusedError
from woodshed.core.findings import BackTest, Finding
from woodshed.core.fix_forms import FixForm
from woodshed.core.profiles import PERSONAL
from woodshed.core.proposals import Proposal, ProposalStatus, moved
from woodshed.core.text import count
from woodshed.features.drafting.backtests import back_test_text
from woodshed.loop.propose.by_person import Writer
from woodshed.loop.propose.drafters import guard
from woodshed.store import findings, proposals
from woodshed.store.database import Transaction


def start(
    context: Context, finding_id: str | None, old: Proposal | None, kind: ComponentKind | None
) -> FixForm:
    project = context.projects()[0]
    with context.store.read() as db:
        finding = _finding(db, finding_id, old)
        return Writer(db, context.machine.user, project).start(finding, old, kind)


def write(context: Context, form: FixForm, finding_id: str | None, note: str | None) -> Proposal:
    gate.require_person(context.machine.environment)
    user, project = context.machine.user, context.projects()[0]
    with context.store.read() as db:
        finding = _finding(db, finding_id, None)
        draft = Writer(db, user, project).written(form, finding, note)
        known = proposals.get(db, draft.id)
    if known and (known.needs_action or known.status is ProposalStatus.APPLIED):
        return known
    draft = moved(draft, ProposalStatus.PENDING) if known else draft
    return _file(context, draft, finding, known)


def reword(
    context: Context, old: Proposal, form: FixForm, note: str | None, digest: str | None
) -> Proposal:
    gate.require_person(context.machine.environment)
    if digest not in (None, old.digest):
        raise RefusedError(f"Proposal {old.id} changed after it was shown. Review it again.")
    user, project = context.machine.user, context.projects()[0]
    with context.store.read() as db:
        finding = _finding(db, None, old)
        draft = Writer(db, user, project).reworded(old, form, note)
    return _file(context, draft, finding, old)


def _file(
    context: Context, draft: Proposal, finding: Finding | None, old: Proposal | None
) -> Proposal:
    tested = replace(draft, backtest=_back_test(context, draft, finding))
    project = context.projects()[0]
    with context.store.write() as db:
        Writer(db, context.machine.user, project).file(tested, old)
    return tested


def _finding(db: Transaction, finding_id: str | None, old: Proposal | None) -> Finding | None:
    if finding_id:
        return findings.find(db, finding_id)
    return findings.get(db, old.finding) if old and old.finding else None


def _back_test(context: Context, draft: Proposal, finding: Finding | None) -> BackTest:
    match fix := draft.change.component:
        case Guard():
            scope = None if draft.profile == PERSONAL else (draft.profile,)
            with context.store.read() as db:
                test = guard.back_test(db, fix, scope)
            summary = (
                f"It would have stopped {count(test.fired, 'call')}: "
                f"{test.failed:,} failed, and {test.good:,} worked."
                if test.fired
                else "No recorded call would have met it."
            )
            return BackTest(
                holds=not test.good, summary=summary, prevented=test.failed, of=test.fired
            )
        case Lesson() | Hint() | Check():
            return back_test_text(context, fix.text, finding)
        case Edit():
            return back_test_text(context, fix.new, finding)
    return back_test_text(context, fix.describe(), finding)
