"""Drafts the plan that a strategy holds, and the change to a live plan that a failure calls for."""

import re

import msgspec

from woodshed.core.components.plan import Plan, Step
from woodshed.core.findings import Finding, FindingKind
from woodshed.core.plans.refinement import Mend, job_of, mend_of, refine
from woodshed.core.profiles import Change
from woodshed.core.proposals import Proposal, ProposalStatus, Risk
from woodshed.core.records import fingerprint, now
from woodshed.core.root_causes import RootCause
from woodshed.core.text import code, count
from woodshed.store import profiles, proposals
from woodshed.store.database import Transaction

_TURNED_DOWN = (ProposalStatus.REJECTED, ProposalStatus.ROLLED_BACK)
_RISK = "An agent will run these commands, which come from transcripts: read each one."


def draft(db: Transaction, finding: Finding) -> Proposal | None:
    if finding.kind is FindingKind.STRATEGY and finding.details.get("plan"):
        plan = msgspec.convert(finding.details["plan"], Plan)
        notes = dict(finding.details["summary"])
        average = f"On average: {notes['Average']}." if "Average" in notes else ""
        why = f"{notes['Record']} {average} {notes.get('Rivals', '')}"
        return _for_finding(
            finding, finding.projects[0], Change(add=plan), finding.title, why.strip()
        )
    if (mend := mend_of(finding)) and (found := _refinement(db, finding.projects, mend)):
        profile, change = found
        made = (each for each in proposals.everything(db) if each.finding == finding.id)
        if any(each.change.kind is change.kind and each.status in _TURNED_DOWN for each in made):
            return None
        return _for_finding(finding, profile, change, _title(change, mend), _basis(finding))
    return None


def draft_on_request(_db: Transaction, finding: Finding) -> Proposal | None:
    """Where no plan has the step that fails, a plan of that one step and its remedy."""
    mend = mend_of(finding)
    if mend is None or len(finding.projects) != 1 or not (job := job_of(mend.action)):
        return None
    key, words = fingerprint(finding.id, "plan"), re.findall(r"[a-z0-9]+", job.lower())
    bare = Plan(
        id=key,
        name="-".join(["run", *words])[:48].strip("-") + f"-{key[:4]}",
        problem=job,
        when=f"Use when you need to run {code(job)} in this repository.",
        cues=tuple(words),
        steps=(Step(name=job, command=mend.action),),
    )
    if (plan := refine(bare, mend)) is None:
        return None
    return _for_finding(
        finding, finding.projects[0], Change(add=plan), finding.title, _basis(finding)
    )


def draft_for_cause(db: Transaction, cause: RootCause) -> Proposal | None:
    """One run is enough here, since it changes only a step that it has shown to fail."""
    mend = mend_of(cause)
    if mend is None or (found := _refinement(db, (cause.project,), mend)) is None:
        return None
    profile, change = found
    return Proposal(
        id=fingerprint(profile, change),
        profile=profile,
        projects=(cause.project,),
        runs=(cause.run,),
        change=change,
        title=_title(change, mend),
        rationale=f"From run {cause.run}. {cause.root_cause} {cause.remedy}",
        risk=Risk.MEDIUM,
        risk_reason=_RISK,
        created_at=now(),
    )


def _refinement(
    db: Transaction, projects: tuple[str, ...], mend: Mend
) -> tuple[str, Change] | None:
    for profile in projects:
        for plan in profiles.live(db, profile).components:
            if isinstance(plan, Plan) and (refined := refine(plan, mend)):
                return profile, Change(add=refined, remove=plan)
    return None


def _title(change: Change, mend: Mend) -> str:
    assert isinstance(change.add, Plan)
    return f"Refine the plan {change.add.name}: a step fails with {code(mend.error, 70)}"


def _basis(finding: Finding) -> str:
    seen = f"Seen in {finding.runs} of {count(finding.of_runs, 'run')}."
    return f"{seen} {finding.fix.basis}" if finding.fix else seen


def _for_finding(finding: Finding, profile: str, change: Change, title: str, why: str) -> Proposal:
    return Proposal(
        id=fingerprint(finding.id, "plan", change.remove),
        finding=finding.id,
        profile=profile,
        projects=finding.projects,
        runs=tuple(sorted({each.run for each in finding.evidence})),
        change=change,
        title=title,
        rationale=why,
        risk=Risk.MEDIUM,
        risk_reason=_RISK,
        created_at=now(),
    )
