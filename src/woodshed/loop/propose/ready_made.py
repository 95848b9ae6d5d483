"""Drafts the component that a fix carries ready-made, where that is no lesson."""

from msgspec.structs import replace

from woodshed.core.components import ComponentKind
from woodshed.core.findings import Finding
from woodshed.core.profiles import PERSONAL, Change
from woodshed.core.proposals import Proposal, Risk
from woodshed.core.records import fingerprint, now
from woodshed.core.text import count

_RISKS = {
    ComponentKind.CHECK: (
        Risk.MEDIUM,
        "It adds a hook that can send the agent back to work, once for each request.",
    ),
    ComponentKind.HINT: (Risk.LOW, "It adds a hook that speaks after a failure, and never blocks."),
    ComponentKind.EDIT: (Risk.MEDIUM, "It changes a line that a person wrote: check its wording."),
    ComponentKind.GUARD: (
        Risk.MEDIUM,
        "It adds a hook that blocks a command. The agent can insist on running it.",
    ),
    ComponentKind.PLAN: (
        Risk.MEDIUM,
        "An agent will run these commands, which come from transcripts: read each one.",
    ),
}
CARRIED = tuple(_RISKS)


def draft_carried(finding: Finding) -> Proposal | None:
    fix = finding.fix
    if fix is None or fix.component is None:
        return None
    key = fingerprint(finding.id, fix.component.kind.value)
    component = replace(fix.component, id=key, agents=fix.component.agents or fix.agents)
    personal = fix.personal or len(finding.projects) != 1
    risk, risk_reason = _RISKS[component.kind]
    seen = f"Seen in {finding.runs} of {count(finding.of_runs, 'run')}. " if finding.runs else ""
    return Proposal(
        id=key,
        finding=finding.id,
        profile=PERSONAL if personal else finding.projects[0],
        projects=finding.projects,
        runs=tuple(sorted({each.run for each in finding.evidence})),
        change=Change(add=component),
        title=finding.title,
        rationale=seen + fix.basis,
        risk=risk,
        risk_reason=risk_reason,
        created_at=now(),
    )
