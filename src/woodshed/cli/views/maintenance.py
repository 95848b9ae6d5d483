"""A maintenance pass."""

from typing import Any

import msgspec

from woodshed.cli.views.proposals import proposal_json
from woodshed.cli.views.terminal import next_step, prose, show, table
from woodshed.core import wording
from woodshed.core.text import count
from woodshed.features.maintenance.records import Pass


def pass_json(done: Pass) -> dict[str, Any]:
    return msgspec.structs.asdict(done) | {"proposals": list(map(proposal_json, done.proposals))}


def show_pass(done: Pass) -> None:
    if not done.tool_calls:
        show("No tool calls of this project are on record. Run some sessions first.")
        return
    calls, rate = count(done.tool_calls, "tool call"), wording.percent(done.success_rate)
    show(f"{count(done.runs, 'run')}, {calls}, of which {rate} succeeded.")
    rows = [(each.count, len(each.runs), each.mode, each.tool) for each in done.top_failures]
    show("", table(["failures", "runs", "by", "tool"], rows) if rows else "No tool is failing.")
    for proposal in done.proposals:
        title, *rest = proposal.change.component.describe().split("\n")
        show("", prose(f"{proposal.id[:8]} {title}", "bold"), *map(prose, rest[1:]))
    if done.proposals:
        show("", next_step(f"woodshed review {done.proposals[0].id[:8]}"))
