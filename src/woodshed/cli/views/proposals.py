"""Proposals, as a reviewer needs to see them."""

from collections.abc import Iterator, Sequence
from typing import Any

import msgspec
from rich.text import Text

from woodshed import Workspace
from woodshed.cli.views.findings import evidence_view
from woodshed.cli.views.status import watch_rows
from woodshed.cli.views.terminal import diff_text, fields, plain, prose, short_path, show, table
from woodshed.cli.views.trials import checks_text, summary
from woodshed.core import gate, wording
from woodshed.core.components.tool import Tool
from woodshed.core.errors import WoodshedError
from woodshed.core.proposals import Checks, Proof, Proposal
from woodshed.core.text import one_line
from woodshed.loop.apply.stage import Applied
from woodshed.workspace.status import watches

_EVIDENCE_SHOWN = 2


def proposal_json(proposal: Proposal) -> dict[str, Any]:
    derived = {"kind": proposal.change.kind, "diff": proposal.diff, "digest": proposal.digest}
    return {**msgspec.structs.asdict(proposal), **derived}


def record_json(workspace: Workspace, proposal: Proposal) -> dict[str, Any]:
    """With how it has fared: in trials, and in the field."""
    trials = [
        {"id": each.id, "status": each.status, "removal": each.removal, "verdict": each.verdict}
        for each in workspace.trials.list(proposal.id)
    ]
    field = next(iter(watches(workspace.context, [proposal])), None)
    record = proposal_json(proposal) | {"trials": trials, "field": field}
    if isinstance(proposal.change.add, Tool):
        record["results"] = workspace.tools.checks(proposal)
    return record


def applied_json(applied: Applied) -> dict[str, Any]:
    return msgspec.structs.asdict(applied) | {"proposal": proposal_json(applied.proposal)}


def show_proposals(proposals: Sequence[Proposal]) -> None:
    if not proposals:
        show("No proposals. `woodshed improve` drafts them.")
        return
    rows = [
        (
            each.id[:8],
            each.change.kind,
            each.status,
            each.evidence,
            prose(
                ("" if each.change.add else "Remove: ")
                + one_line(each.change.component.describe(), 200)
            ),
        )
        for each in proposals
    ]
    show(table(["id", "kind", "status", "evidence", "change"], rows))


def show_proposal(workspace: Workspace, proposal: Proposal) -> None:
    proven = proposal.evidence in (Proof.IMPROVED, Proof.NO_WORSE)
    state = f"{proposal.status} · {proposal.evidence}{'' if proven else ', so unproven'}"
    decisions = [
        (
            each.choice.title(),
            f"{each.by}, {wording.day(each.at)}. {each.note or ''}",
        )
        for each in proposal.decisions
    ]
    show(
        prose(proposal.title, "bold"),
        fields(
            [
                ("Proposal", f"{proposal.id} · {proposal.change.kind} · {state}"),
                ("Why", proposal.rationale),
                ("Risk", f"{proposal.risk.title()}. {proposal.risk_reason}"),
                ("Writes", _destination(workspace, proposal)),
                *_record(workspace, proposal),
                *decisions,
            ]
        ),
    )
    if proposal.finding:
        for evidence in workspace.findings.get(proposal.finding).evidence[:_EVIDENCE_SHOWN]:
            show("", evidence_view(evidence))
    show("", diff_text(proposal.diff))


def show_applied(applied: Applied, verb: str) -> None:
    for edit in applied.files:
        show(plain(short_path(edit.path), "bold"), diff_text(edit.diff.split("\n", 2)[-1]))
    show(
        f"{verb} {applied.proposal.id}. "
        f"{one_line(applied.profile)} is at version {applied.version}."
    )


def _record(workspace: Workspace, proposal: Proposal) -> Iterator[tuple[str, str | Text | None]]:
    for trial in workspace.trials.list(proposal.id):
        result = summary(trial.verdict) if trial.verdict else trial.status
        yield "Trial", f"{wording.day(trial.created_at)}: {result}. {trial.note or ''}"
    if isinstance(proposal.change.add, Tool):
        from woodshed.cli.views.tools import proposal_rows

        yield from proposal_rows(workspace, proposal)
    elif proposal.checks is not Checks.NOT_RUN:
        yield "Checks", proposal.checks
    if proposal.regression is not Checks.NOT_RUN or gate.needs_regression(proposal):
        yield "Regression tasks", checks_text(proposal.regression)
    for watch in watches(workspace.context, [proposal]):
        yield from watch_rows(watch)


def _destination(workspace: Workspace, proposal: Proposal) -> str | None:
    if not proposal.waiting:
        return None
    try:
        return (
            ", ".join(short_path(each.path) for each in workspace.proposals.preview(proposal.id))
            or None
        )
    except WoodshedError as error:
        return f"Nothing yet. {error}"
