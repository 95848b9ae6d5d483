"""Drafts the narrow permission that repeated approvals call for."""

from woodshed.core.components.setting import EXACT_RULE_CLIENT, Setting, SettingName
from woodshed.core.findings import Finding
from woodshed.core.profiles import Change
from woodshed.core.proposals import Proposal, Risk
from woodshed.core.records import fingerprint, now
from woodshed.core.text import count
from woodshed.store.database import Transaction


def draft(_db: Transaction, finding: Finding) -> Proposal | None:
    command = finding.details.get(SettingName.ALLOW_COMMAND)
    if not command:
        return None
    key = fingerprint(finding.id, "setting")
    setting = Setting(
        id=key, name=SettingName.ALLOW_COMMAND, value=command, agents=(EXACT_RULE_CLIENT,)
    )
    return Proposal(
        id=key,
        finding=finding.id,
        profile=finding.projects[0],
        projects=finding.projects,
        runs=tuple(sorted({each.run for each in finding.evidence})),
        change=Change(add=setting),
        title=finding.title,
        rationale=f"Approved {count(finding.occurrences, 'time')} in "
        f"{count(finding.runs, 'run')}, and never refused.",
        risk=Risk.MEDIUM,
        risk_reason="It allows this exact line, for you and in this repository only. A test "
        "or build runs code that the agent can edit, and nobody will be asked first.",
        created_at=now(),
    )
