"""Drafts the lesson that a finding's fix calls for."""

from woodshed.core.components import Lesson
from woodshed.core.findings import Finding, Fix, RecoveryKind
from woodshed.core.profiles import PERSONAL, Change
from woodshed.core.proposals import Proposal, Risk
from woodshed.core.records import fingerprint, now
from woodshed.core.text import count, one_line
from woodshed.store.database import Transaction


def draft(_db: Transaction, finding: Finding) -> Proposal | None:
    fix = finding.fix
    if fix is None:
        return None
    key = fingerprint(finding.id, "lesson")
    personal = fix.personal or len(finding.projects) != 1
    risk, risk_reason = _risk(fix, personal)
    return Proposal(
        id=key,
        finding=finding.id,
        profile=PERSONAL if personal else finding.projects[0],
        projects=finding.projects,
        runs=tuple(sorted({each.run for each in finding.evidence})),
        change=Change(add=Lesson(id=key, text=one_line(fix.text), agents=fix.agents)),
        title=finding.title,
        rationale=f"Seen in {finding.runs} of {count(finding.of_runs, 'run')}. {fix.basis}",
        risk=risk,
        risk_reason=risk_reason,
        created_at=now(),
    )


def _risk(fix: Fix, personal: bool) -> tuple[Risk, str]:
    reach = "your own runs in every project" if personal else "everyone who works in the repository"
    if fix.kind is RecoveryKind.PREREQUISITE and fix.exact:
        return Risk.MEDIUM, f"It has the agent run one more command, for {reach}."
    if fix.exact:
        return Risk.LOW, f"It names what already worked. It reaches {reach}."
    return (
        Risk.MEDIUM,
        f"It is a rule, not a fix seen to work: check its wording. It reaches {reach}.",
    )
