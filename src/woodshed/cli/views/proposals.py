"""Proposals, as a reviewer needs to see them."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import msgspec
from rich.text import Text

from woodshed import Workspace
from woodshed.cli.views.applied import state_rows
from woodshed.cli.views.findings import evidence_view
from woodshed.cli.views.status import watch_rows
from woodshed.cli.views.terminal import diff_text, fields, plain, prose, short_path, show, table
from woodshed.cli.views.trials import checks_text, summary
from woodshed.core import gate, wording
from woodshed.core.components.tool import Tool
from woodshed.core.errors import WoodshedError
from woodshed.core.fix_states import FixState, State
from woodshed.core.overlaps import Relation
from woodshed.core.proposals import Checks, Proof, Proposal
from woodshed.core.text import one_line
from woodshed.features.trials.monitoring import watches
from woodshed.loop.apply.stage import Applied

_EVIDENCE_SHOWN = 2
_OVERLAPS_SHOWN = 6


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
    record["state"] = workspace.proposals.state(proposal.id)
    record["overlaps"] = workspace.proposals.overlaps(proposal.id)
    if isinstance(proposal.change.add, Tool):
        record["results"] = workspace.tools.checks(proposal)
    return record


def applied_json(applied: Applied) -> dict[str, Any]:
    return msgspec.structs.asdict(applied) | {"proposal": proposal_json(applied.proposal)}


def show_proposals(
    proposals: Sequence[Proposal], states: Mapping[str | None, FixState] | None = None
) -> None:
    if not proposals:
        show("No proposals. `woodshed improve` drafts them.")
        return
    rows = [
        (
            each.id[:8],
            each.change.kind,
            _status(each, (states or {}).get(each.id)),
            each.evidence,
            prose(
                ("" if each.change.add else "Remove: ")
                + one_line(each.change.component.describe(), 200)
            ),
        )
        for each in proposals
    ]
    show(table(["id", "kind", "status", "evidence", "change"], rows))


def _status(proposal: Proposal, state: FixState | None) -> str:
    if state is None or state.state is State.IN_FORCE:
        return proposal.status
    return state.state if state.state is State.REPLACED else f"{proposal.status}, {state.state}"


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
                *_overlaps(workspace, proposal),
                *decisions,
            ]
        ),
    )
    if proposal.finding:
        for evidence in workspace.findings.get(proposal.finding).evidence[:_EVIDENCE_SHOWN]:
            show("", evidence_view(evidence))
    show("", diff_text(proposal.diff))


def _record(workspace: Workspace, proposal: Proposal) -> Iterator[tuple[str, str | Text | None]]:
    if test := proposal.backtest:
        said = test.summary if test.holds else f"It does not hold. {test.summary}"
        yield "Back-test", prose(said, "" if test.holds else "bold red")
    if state := workspace.proposals.state(proposal.id):
        yield from state_rows(state)
    for trial in workspace.trials.list(proposal.id):
        label = "Trial" if trial.proposal_digest in (None, proposal.digest) else "Trial of old text"
        result = summary(trial.verdict) if trial.verdict else trial.status
        yield label, f"{wording.day(trial.created_at)}: {result}. {trial.note or ''}"
    if isinstance(proposal.change.add, Tool):
        from woodshed.cli.views.tools import proposal_rows

        yield from proposal_rows(workspace, proposal)
    elif proposal.checks is not Checks.NOT_RUN:
        yield "Checks", proposal.checks
    if proposal.regression is not Checks.NOT_RUN or gate.needs_regression(proposal):
        yield "Regression tasks", checks_text(proposal.regression)
    for watch in watches(workspace.context, [proposal]):
        yield from watch_rows(watch)


def _overlaps(workspace: Workspace, proposal: Proposal) -> Iterator[tuple[str, Text]]:
    found = workspace.proposals.overlaps(proposal.id) if proposal.needs_action else []
    for each in found[:_OVERLAPS_SHOWN]:
        opposite = each.relation is Relation.OPPOSITE
        said = prose(f"{each.place}: {each.text}", "bold red" if opposite else "")
        yield "Opposite" if opposite else "Same", said
    if (more := len(found) - _OVERLAPS_SHOWN) > 0:
        yield "", plain(f"and {more:,} more, which `proposals show --json` lists")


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
