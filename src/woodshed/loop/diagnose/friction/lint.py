"""Linters that contradict each other, or themselves."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from woodshed.core.checks import Purpose, failure_summary
from woodshed.core.detectors import History
from woodshed.core.findings import Occurrence
from woodshed.core.patterns import Pattern, span_of
from woodshed.core.runs import Run
from woodshed.core.signals import Signal
from woodshed.core.text import code
from woodshed.loop.diagnose.friction.base import FrictionDetector, subject_of
from woodshed.loop.diagnose.friction.lines import Role
from woodshed.loop.diagnose.friction.trace import Step, Trace

_DEMANDS = [
    (style, clue, re.compile(pattern))
    for style, clue, pattern in [
        ("line length", "too long", r"[Ll]ine (?:is )?too long\.? [(\[]\d+(?: > |/)(\d+)"),
        ("line length", "Maximum", r"length of \d+\. Maximum allowed is (\d+)"),
        ("quotes", "quote", r"(?:must use |found but |[Pp]refer )(single|double)[ -]?quote"),
        ("semicolons", "semicolon", r"(Missing|Extra) semicolon"),
        ("indentation", "Expected indent", r"Expected indentation of \d+ (tab|space)"),
        ("trailing commas", "trailing comma", r"(Missing|Unexpected) trailing comma"),
    ]
]
_FILE = re.compile(r"(?m)(?:^|--> )[\w./\\:-]+(\.[a-z]{1,4})(?::\d|$)")
_LINTER = re.compile(r"\b(?:eslint|ruff|flake8|pylint|biome|clippy|rubocop|golangci-lint|oxlint)\b")
_FAMILIES = {".tsx": ".ts", ".jsx": ".js", ".mjs": ".js"}
_VERDICT = "verdict"


class InconsistentLint(FrictionDetector):
    name = "inconsistent-lint"
    needs = (Signal.COMMANDS, Signal.OUTPUT)
    certainty = 0.8
    pattern = Pattern(
        window="7d",
        threshold=2,
        recommendation="Keep one lint configuration and one pinned version, and have every way "
        "of linting use them.",
    )

    def sightings(self, run: Run, trace: Trace) -> Iterator[Occurrence]:
        lints = [step for step in trace.doing if step.purpose is Purpose.LINT]
        seen: set[tuple[str, str]] = set()
        for step in lints:
            for subject, demand, said in _demands(step.call.output or ""):
                if (subject, demand) not in seen:
                    seen.add((subject, demand))
                    cost = trace.meter.charge(self.name, step.index)
                    yield self.sighting(step.call, subject, step.line, said, cost, demand=demand)
        for step, after in pairwise(lints):
            following = trace.doing_after(step.index, 1)
            unchanged = (step.changes, step.turn) == (after.changes, after.turn)
            if unchanged and following == [after] and (linter := _disagree(step, after)):
                red, green = (step, after) if step.failed else (after, step)
                verdict = failure_summary(red.call.output or "") or "failed"
                result = f"{verdict[:80]}, though {green.line} passes on the same code"
                cost = trace.meter.charge(self.name, after.index)
                yield self.sighting(red.call, f"{_VERDICT} {linter}", red.line, result, cost)

    def over_threshold(self, group: list[Occurrence]) -> list[Occurrence]:
        """The window is for contrary demands. Further apart, the rule has simply been changed."""
        if len(group) < self.pattern.threshold:
            return []
        if subject_of(group).startswith(_VERDICT):
            return group
        switches = [
            after.at - each.at if each.at and after.at else None
            for each, after in pairwise(group)
            if each.details["demand"] != after.details["demand"]
        ]
        span = span_of(self.pattern.window or "")
        close = any(gap is not None and gap <= span for gap in switches)
        # One switch that then holds for several runs is a new rule too.
        settled = len(switches) == 1 and len(group) > 2 and _agree(group[-2:])
        return group if len(switches) > 1 or (close and not settled) else []

    def describe(self, group: list[Occurrence], history: History) -> dict[str, Any]:
        subject = subject_of(group)
        if subject.startswith(_VERDICT):
            linter = code(subject.removeprefix(f"{_VERDICT} "), 60)
            return {"title": f"{linter} both passes and fails the same code"}
        demands = " and ".join(sorted({each.details["demand"] for each in group}))
        return {"title": f"Linters disagree on {subject}: {demands}"}


def _agree(group: list[Occurrence]) -> bool:
    return len({each.details["demand"] for each in group}) == 1


def _demands(output: str) -> Iterator[tuple[str, str, str]]:
    for style, clue, pattern in _DEMANDS:
        if clue in output and (match := pattern.search(output)):
            files = _FILE.findall(output, 0, match.start()) or _FILE.findall(output)[:1]
            if files:
                kind = _FAMILIES.get(files[-1], files[-1])
                yield f"{style} in {kind} files", match[1].lower(), match[0]


def _disagree(first: Step, second: Step) -> str | None:
    """The linter, if it judged the same files both ways. Part of them may well pass."""
    if Role.CHANGE in (first.role, second.role) or first.failed == second.failed:
        return None
    red, green = (first, second) if first.failed else (second, first)
    if not _FILE.search(red.call.output or "") or green.call.folder != red.call.folder:
        return None  # It never got as far as the code.
    if green.call.command == red.call.command:
        return red.job
    if red.job != green.job and red.job.startswith(green.job):
        return None  # `lint:strict` is meant to ask more than `lint`.
    words = green.line.removeprefix(green.job).split()
    narrowed = any(word != "." and word not in red.line.split() for word in words)
    named = [set(_LINTER.findall(f"{each.line} {each.call.output}")) for each in (red, green)]
    moved = (green.call.command or "").startswith("cd ")
    return None if narrowed or moved else min(named[0] & named[1], default=None)
