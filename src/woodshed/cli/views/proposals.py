"""Proposals, as a reviewer needs to see them."""

from collections.abc import Sequence
from typing import Any

import msgspec

from woodshed import Workspace
from woodshed.cli.views.findings import evidence_view
from woodshed.cli.views.terminal import diff_text, fields, plain, prose, short_path, show, table
from woodshed.core import wording
from woodshed.core.errors import WoodshedError
from woodshed.core.proposals import Proof, Proposal
from woodshed.core.text import one_line
from woodshed.loop.apply.stage import Applied

_EVIDENCE_SHOWN = 2


def proposal_json(proposal: Proposal) -> dict[str, Any]:
    derived = {"kind": proposal.change.kind, "diff": proposal.diff, "digest": proposal.digest}
    return {**msgspec.structs.asdict(proposal), **derived}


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
