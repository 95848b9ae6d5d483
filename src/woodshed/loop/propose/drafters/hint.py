"""Drafts a hint where a failure always shows the same error, and its cure is known."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from woodshed.core.components import Hint
from woodshed.core.findings import Finding, FindingKind, RecoveryKind
from woodshed.core.guards import NUMBER, OPEN
from woodshed.core.profiles import Change
from woodshed.core.proposals import Proposal, Risk
from woodshed.core.records import fingerprint
from woodshed.core.redaction import MARK
from woodshed.core.reminders import holds_error
from woodshed.core.text import count, one_line
from woodshed.loop.propose.drafters import lesson
from woodshed.store.database import Transaction

_LEAST_WORDS = 3
_LEAST_CHARS = 20
_OF_ONE_RUN = re.compile(rf"^\W*(?:[/~]|[A-Z]:\\)|\b[0-9a-f]{{7,}}\b|{re.escape(MARK)}|{OPEN}")


def draft(db: Transaction, finding: Finding) -> Proposal | None:
    """Beside a lesson that would have every run take a step that only some need."""
    fix = finding.fix
    wanted = fix and fix.exact and fix.kind is RecoveryKind.PREREQUISITE
    return draft_on_request(db, finding) if wanted else None


def draft_on_request(db: Transaction, finding: Finding) -> Proposal | None:
    fix, beside = finding.fix, lesson.draft(db, finding)
    if not (fix and beside) or finding.kind is not FindingKind.FAILURE:
        return None
    errors = [each.result for each in finding.evidence]
    if not (error := _shared_error(errors)):
        return None
    key = fingerprint(finding.id, "hint")
    return replace(
        beside,
        id=key,
        change=Change(add=Hint(id=key, error=error, text=one_line(fix.text), agents=fix.agents)),
        rationale=f"{beside.rationale} Its error is in all {count(len(errors), 'cited failure')}.",
        risk=Risk.LOW,
        risk_reason="It adds a hook that speaks after a failure, and never blocks.",
    )


def _shared_error(errors: Sequence[str]) -> str | None:
    """The words that every one has, if they are enough to tell it from other errors."""
    lines = [
        [
            OPEN if _OF_ONE_RUN.search(word) else re.sub(r"\d+", NUMBER, word)
            for word in each.split()
        ]
        for each in errors
    ]
    if len(lines) < 2:
        return None
    words = [word if all(word in line for line in lines) else OPEN for word in lines[0]]
    fixed = [word for word in words if word != OPEN]
    # What differs between the failures may be what names the cause.
    telling = len(fixed) >= max(_LEAST_WORDS, 0.7 * sum(word != OPEN for word in lines[0]))
    error = re.sub(rf"(?:{OPEN} ?)+", f"{OPEN} ", " ".join(words)).strip(f"{OPEN} ")
    if telling and len(error) >= _LEAST_CHARS and all(holds_error(e, error) for e in errors):
        return error
    return None
