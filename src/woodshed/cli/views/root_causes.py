"""Why a run failed."""

from typing import Any

from msgspec.structs import asdict

from woodshed.cli.views.terminal import diff_text, fields, next_step, plain, prose, show
from woodshed.core import wording
from woodshed.core.text import one_line
from woodshed.features.graph.root_causes import Explanation


def explanation_json(explanation: Explanation) -> dict[str, Any]:
    proposal = explanation.proposal
    return asdict(explanation.cause) | {"proposal": proposal.id if proposal else None}


def show_explanation(explanation: Explanation) -> None:
    cause, proposal = explanation.cause, explanation.proposal
    itself = cause.culprit_event == cause.failure_event
    show(
        prose(cause.root_cause, "bold"),
        fields(
            [
                ("Run", cause.run),
                ("Did", plain(one_line(cause.failed_action, 300)) if cause.failed_action else None),
                ("Got", plain(cause.error, "red") if cause.error else None),
                (
                    "Culprit",
                    plain(
                        f"{'That call' if itself else cause.culprit_action} ({cause.culprit_event})"
                    ),
                ),
                ("Remedy", cause.remedy),
                ("By", f"{cause.by}, confidence {wording.percent(cause.confidence)}"),
            ]
        ),
    )
    if proposal and proposal.waiting:
        show("", prose(proposal.title), diff_text(proposal.diff))
        show("", next_step(f"woodshed review {proposal.id[:8]}"))
