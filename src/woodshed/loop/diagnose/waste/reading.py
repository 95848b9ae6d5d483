"""The same large file, and the same search, in run after run."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any

from woodshed.core import wording
from woodshed.core.detectors import History
from woodshed.core.events import Action, ToolCall
from woodshed.core.findings import Fix, Occurrence
from woodshed.core.patterns import Pattern
from woodshed.core.runs import Run
from woodshed.core.signals import Signal
from woodshed.core.text import code, count
from woodshed.loop.diagnose.evidence import count_runs, grouped, in_order
from woodshed.loop.diagnose.friction.base import FrictionDetector, commonest, subject_of
from woodshed.loop.diagnose.friction.trace import Trace, from_folder, is_outside

_LARGE_FILE_CHARS = 30_000
_MEANT_WHOLE = re.compile(r"(?i)(?:agents|claude|gemini|skill)\.md$")
_READS_A_RUN = 3
_FILES_NAMED = 3
_LEAST_TOKENS = 1_000_000
_FIRST_EVENTS = 40
_HEADER_CHARS = 15
_WIDE_SHARE = 0.2


def _is_wide(group: Sequence[Occurrence], history: History) -> bool:
    return count_runs(group) >= _WIDE_SHARE * history.count_runs([group[0].project])


class LargeReads(FrictionDetector):
    name = "large-reads"
    needs = (Signal.OUTPUT,)
    certainty = 0.7
    pattern = Pattern(threshold=10, min_runs=3)

    def sightings(self, run: Run, trace: Trace) -> Iterator[Occurrence]:
        # A subagent is often sent to read files whole, so that the main agent need not.
        for index, call in () if run.parent else trace.large:
            size = call.output_chars or 0
            if call.action is Action.READ and call.paths and size >= _LARGE_FILE_CHARS:
                path = from_folder(call.paths[0], run.folder)
                if not is_outside(path) and not _MEANT_WHOLE.search(path):
                    cost = trace.meter.carried(index, size)
                    yield self.sighting(call, path, f"read {path}", f"{size:,} characters", cost)

    def groups(self, occurrences: Sequence[Occurrence]) -> Iterable[list[Occurrence]]:
        """The costliest files of a project are one finding."""
        for found in grouped(occurrences, lambda each: each.project).values():
            files = [
                reads
                for reads in grouped(found, lambda each: each.cause).values()
                if len(reads) >= self.pattern.threshold
                if count_runs(reads) >= self.pattern.min_runs
            ]
            files.sort(key=lambda reads: -sum(each.cost.tokens or 0 for each in reads))
            yield in_order(each for reads in files[:_FILES_NAMED] for each in reads)

    def key(self, group: list[Occurrence]) -> object:
        return group[0].project

    def describe(self, group: list[Occurrence], history: History) -> dict[str, Any]:
        paths = sorted({each.cause[1] for each in group})
        names = ", ".join(code(path.rpartition("/")[2], 40) for path in paths)
        tokens = sum(each.cost.tokens or 0 for each in group)
        # One read in a run that changes the file is ordinary work.
        repeated = len(group) >= _READS_A_RUN * count_runs(group)
        worth_it = repeated and tokens >= _LEAST_TOKENS and _is_wide(group, history)
        return {
            "title": f"The agent reads all of {names} again and again",
            "severity": self.severity(worth_it),
            "recommendation": "Split the file, if it has parts that are needed apart.",
            "fix": Fix(
                text=f"Search for the name that you need and read the lines around it, not the "
                f"whole file, in {', '.join(map(code, paths))}.",
                basis=f"{count(len(group), 'read')} took {wording.amount(tokens)} tokens.",
            ),
        }


class RepeatedSearch(FrictionDetector):
    name = "repeated-search"
    needs = (Signal.OUTPUT,)
    pattern = Pattern(threshold=4, min_runs=4)

    def sightings(self, run: Run, trace: Trace) -> Iterator[Occurrence]:
        """What a search printed is not stored: its length, and the file read next, show it."""
        first = enumerate(trace.events[:_FIRST_EVENTS])
        calls = [(index, each) for index, each in first if isinstance(each, ToolCall)]
        for (index, search), (_, read) in pairwise(calls):
            wanted = search.arguments.get("pattern")
            searched = search.action is Action.SEARCH and isinstance(wanted, str)
            if not searched or read.action is not Action.READ or not read.paths or read.failed:
                continue
            path = from_folder(read.paths[0], run.folder)
            one_line = len(path) <= (search.output_chars or 0) <= len(read.paths[0]) + _HEADER_CHARS
            # A search for a name finds a file of that name; one for text may find any.
            name = re.sub(r".*[*/]", "", str(wanted))
            fits = path.endswith(name) or not set("*/") & set(str(wanted))
            # To search for a whole path is to ask whether it exists.
            if one_line and fits and not is_outside(path) and path not in str(wanted):
                cost = trace.meter.charge(self.name, index)
                yield self.sighting(search, str(wanted), f"{search.tool} {wanted}", path, cost)

    def describe(self, group: list[Occurrence], history: History) -> dict[str, Any] | None:
        path, times = commonest(each.result for each in group)
        if path != group[-1].result or times < self.pattern.threshold:
            return None  # It has moved.
        wanted = code(subject_of(group), 60)
        return {
            "title": f"Run after run starts by searching for {wanted}",
            "severity": self.severity(_is_wide(group, history)),
            "fix": Fix(
                text=f"To find {wanted}, go straight to {code(path)}.",
                basis=f"That was the search's only answer {times} times in {len(group)}.",
            ),
        }
