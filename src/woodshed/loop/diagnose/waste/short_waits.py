"""A long command that Codex waits for a few seconds at a time, with a model call for each wait."""

import re
from collections.abc import Iterator
from typing import Any

from woodshed.core.detectors import History
from woodshed.core.events import ToolCall
from woodshed.core.findings import Fix, Occurrence, total_cost
from woodshed.core.patterns import Pattern
from woodshed.core.runs import Run
from woodshed.core.signals import Signal
from woodshed.core.text import count
from woodshed.loop.diagnose.evidence import count_runs
from woodshed.loop.diagnose.friction.base import FrictionDetector
from woodshed.loop.diagnose.friction.trace import Trace

_LONGEST_MS = 300_000
"""Codex's limit for a wait that types nothing."""
_SHORT_MS = 60_000
_LEAST_CALLS = 40
_YIELD = re.compile(r"yield_time_ms\W+(\d+)")
_TYPES = re.compile(r"""chars\W?: ?["'][^"']""")


class ShortWaits(FrictionDetector):
    name = "short-waits"
    needs = (Signal.COMMANDS,)
    pattern = Pattern(threshold=3, min_runs=3)

    def sightings(self, run: Run, trace: Trace) -> Iterator[Occurrence]:
        if run.source != "codex":
            return
        for waits in _waits_in_a_row(trace):
            # The last wait is the one that a long one would still have taken.
            costs = (trace.meter.charge(self.name, index, timed=False) for index, _ in waits[:-1])
            first = waits[0][1]
            command = next((call.command for _, call in waits if call.command), first.tool)
            result = f"waited for in {len(waits)} calls in a row"
            scripted = any(call.tool == "wait" for _, call in waits)
            yield self.sighting(first, "", command, result, total_cost(costs), scripted=scripted)

    def describe(self, group: list[Occurrence], history: History) -> dict[str, Any]:
        calls = sum(each.cost.calls for each in group)
        tools = "`write_stdin`"
        tools += " and `wait`" if any(each.details["scripted"] for each in group) else ""
        return {
            "title": "The agent polls long commands with short waits, each a model call",
            "severity": self.severity(calls >= _LEAST_CALLS),
            "fix": Fix(
                text=f"While a build, test or watch is still running, call {tools} with "
                f"`yield_time_ms` of {_LONGEST_MS} and no input. The call returns as soon as the "
                "command ends, so do not poll with short waits.",
                basis=f"{count(calls, 'wait')} of a minute or less only led to another wait, in "
                f"{count(count_runs(group), 'run')}.",
                agents=("codex",),
            ),
        }


def _waits_in_a_row(trace: Trace) -> Iterator[list[tuple[int, ToolCall]]]:
    waits: list[tuple[int, ToolCall]] = []
    for index, event in enumerate(trace.events):
        if not isinstance(event, ToolCall):
            continue
        if _is_a_short_wait(event):
            waits.append((index, event))
            continue
        if len(waits) > 2:
            yield waits
        waits = []
    if len(waits) > 2:
        yield waits


def _is_a_short_wait(call: ToolCall) -> bool:
    if call.tool in ("write_stdin", "wait"):
        asked = call.arguments.get("yield_time_ms", 0)
        names_a_command = "session_id" in call.arguments or "cell_id" in call.arguments
        short = isinstance(asked, int) and asked <= _SHORT_MS
        return names_a_command and short and not call.arguments.get("chars")
    script = str(call.arguments.get("input", "")) if call.tool == "exec" else ""
    if script.count("tools.") != 1 or "tools.write_stdin(" not in script or _TYPES.search(script):
        return False
    return all(int(each) <= _SHORT_MS for each in _YIELD.findall(script))
