"""Drafts the narrow permission that repeated approvals call for."""

from woodshed.core.components.setting import Option, Setting
from woodshed.core.findings import Finding
from woodshed.core.profiles import Change
from woodshed.core.proposals import Proposal, Risk
from woodshed.core.records import fingerprint, now
from woodshed.core.text import count


def draft_setting(finding: Finding) -> Proposal | None:
    command = finding.details.get(Option.ALLOW_COMMAND)
    if not command:
        return None
    key = fingerprint(finding.id, "setting")
    setting = Setting(
        id=key, option=Option.ALLOW_COMMAND, value=command, agents=tuple(finding.details["agents"])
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
        risk_reason="It allows this exact line in this repository only. A test or build runs the "
        "project's code, which the agent can edit, and you will no longer be asked first.",
        created_at=now(),
    )
