"""Files that a person changed just after the agent wrote them."""

import re
from collections.abc import Iterator
from typing import Any

from woodshed.core import wording
from woodshed.core.detectors import History
from woodshed.core.findings import Cost, Occurrence
from woodshed.core.patterns import Pattern, span_of
from woodshed.core.runs import Run
from woodshed.core.signals import Signal
from woodshed.core.text import code, count, excerpt
from woodshed.core.threads import hand_edits
from woodshed.loop.diagnose.friction.base import FrictionDetector
from woodshed.loop.diagnose.friction.trace import Trace

_DIFF_CHARS = 1200


class ManualFix(FrictionDetector):
    name = "manual-fix"
    needs = (Signal.HAND_EDITS, Signal.TIMES)
    certainty = 0.8
    pattern = Pattern(
        window="30m",
        threshold=2,
        recommendation="Read the diffs. If they share a preference, write it down as a lesson.",
    )

    def sightings(self, run: Run, trace: Trace) -> Iterator[Occurrence]:
        for edit in hand_edits(trace.events) if trace.hand_edits else ():
            if edit.delay_seconds is None:
                continue
            change = edit.change
            yield self.sighting(
                change,
                "",
                f"wrote {change.path}",
                f"the user changed it {wording.duration(edit.delay_seconds)} later",
                Cost(),
                file=re.split(r"[/\\]", change.path)[-1],
                delay_seconds=edit.delay_seconds,
                diff=change.diff and excerpt(change.diff, _DIFF_CHARS),
            )

    def over_threshold(self, group: list[Occurrence]) -> list[Occurrence]:
        """The window runs from the agent's edit to the person's."""
        longest = span_of(self.pattern.window or "").total_seconds()
        soon = [each for each in group if each.details["delay_seconds"] <= longest]
        return soon if len(soon) >= self.pattern.threshold else []

    def describe(self, group: list[Occurrence], history: History) -> dict[str, Any]:
        files = {each.details["file"] for each in group}
        delay = sorted(each.details["delay_seconds"] for each in group)[len(group) // 2]
        what = code(*files) if len(files) == 1 else "files"
        return {
            "title": f"You change {what} by hand just after the agent's edits",
            "impact": f"{count(len(group), 'hand edit')} in {count(len(files), 'file')}, "
            f"typically {wording.duration(delay)} after the agent's",
            "details": {"delay_seconds": delay},
        }
