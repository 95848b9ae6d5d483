"""A slow run of all the tests, in the middle of work that a few tests would have checked."""

import re
from collections.abc import Iterator
from typing import Any

from woodshed.core import wording
from woodshed.core.checks import Purpose
from woodshed.core.detectors import History
from woodshed.core.findings import Cost, Fix, Occurrence
from woodshed.core.patterns import Pattern
from woodshed.core.runs import Run
from woodshed.core.signals import Signal
from woodshed.core.text import code, count
from woodshed.loop.diagnose.evidence import count_runs
from woodshed.loop.diagnose.friction.base import FrictionDetector, commonest, subject_of
from woodshed.loop.diagnose.friction.trace import Step, Trace

_SLOW_SECONDS = 60
_TIMES_FASTER = 4
_LEAST_SECONDS = 900
_PLAIN = re.compile(r"[\w./:=@ -]{1,100}")
_ONE_FILE = re.compile(r" [\w./-]+\.[a-z]{1,4}(?:::\S+)?(?= |$)")


class SlowSuite(FrictionDetector):
    name = "slow-suite"
    needs = (Signal.COMMANDS, Signal.TIMES, Signal.EDITS)
    certainty = 0.8
    pattern = Pattern(threshold=4, min_runs=3)

    def sightings(self, run: Run, trace: Trace) -> Iterator[Occurrence]:
        latest: dict[tuple[str, int], Step] = {}
        for step in trace.doing:
            seconds = step.call.seconds or 0
            if step.purpose is not Purpose.TEST or seconds < _SLOW_SECONDS:
                continue
            if _ONE_FILE.search(step.line) or not _PLAIN.fullmatch(step.line):
                continue
            earlier = latest.get((step.line, step.turn))
            latest[step.line, step.turn] = step
            # The last run before the agent hands back is needed.
            if earlier and earlier.changes < step.changes:
                # The time of a call includes any wait for permission.
                seconds = min(seconds, earlier.call.seconds or 0)
                result = f"took {wording.duration(seconds)}, and ran again after the next edits"
                cost = Cost(seconds=seconds)
                yield self.sighting(earlier.call, step.line, step.line, result, cost, job=step.job)

    def describe(self, group: list[Occurrence], history: History) -> dict[str, Any] | None:
        times = sorted(each.cost.seconds or 0 for each in group)
        usual, job = times[len(times) // 2], group[0].details["job"]
        narrow = [
            (run.root, _ONE_FILE.sub(" <test file>", line))
            for run, call in history.calls([group[0].project], job)
            if not call.failed and call.seconds and call.seconds * _TIMES_FASTER <= usual
            if (line := (call.command or "").partition(" 2>")[0]).startswith(job)
            if _PLAIN.fullmatch(line) and len(_ONE_FILE.findall(line)) == 1
        ]
        form, runs = commonest(line for _, line in set(narrow))
        if runs < history.min_runs:
            return None
        suite = code(subject_of(group), 60)
        return {
            "title": f"{suite} takes {wording.duration(usual)}, and is run after edit upon edit",
            "severity": self.severity(sum(times) >= _LEAST_SECONDS),
            "fix": Fix(
                text=f"While you work, run {code(form)} for the tests that you touch. Run {suite} "
                "once, before you hand back.",
                basis=f"It was repeated in {count(count_runs(group), 'run')}, and the narrow form "
                f"took under a quarter of the time in {count(runs, 'run')}.",
            ),
        }
