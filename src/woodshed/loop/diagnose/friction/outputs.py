"""Results that nobody was told, and results that nobody heeded."""

import re
from bisect import bisect
from collections.abc import Iterator
from typing import Any

from woodshed.core.checks import Purpose, failure_summary
from woodshed.core.detectors import History
from woodshed.core.events import Actor, Message, ToolCall
from woodshed.core.findings import Cost, Fix, Occurrence, Severity
from woodshed.core.patterns import Pattern
from woodshed.core.runs import Run
from woodshed.core.signals import Signal
from woodshed.core.signatures import normalise
from woodshed.core.text import code, count
from woodshed.loop.diagnose.evidence import count_runs
from woodshed.loop.diagnose.friction.base import FrictionDetector, commonest, subject_of
from woodshed.loop.diagnose.friction.lines import Role
from woodshed.loop.diagnose.friction.trace import Step, Trace

_ASKS_FOR_OUTCOME = re.compile(
    r"\b(?:did (?:it|that|this|you|anything|the [\w ]{1,30}?) (?:actually |even )?"
    r"(?:work|finish|succeed|complete|run|pass|happen|go through|do anything)"
    r"|(?:is (?:it|that)|are you|are we) (?:done|finished|still (?:running|working))"
    r"|what (?:happened|did you (?:do|change))|nothing happened|any (?:update|progress))"
    r"|^(?:done|finished|status|and|well|hello)?\?+$"
)
_NO_WORD = "no word"


class SilentCompletion(FrictionDetector):
    name = "silent-completion"
    needs = (Signal.RESULTS, Signal.PERSON)
    certainty = 0.8
    pattern = Pattern(
        threshold=2,
        recommendation="Have the work end with one line that says what was done and how it went.",
    )

    def sightings(self, run: Run, trace: Trace) -> Iterator[Occurrence]:
        for index, said in trace.said:
            if len(said.text) > 120 or not _ASKS_FOR_OUTCOME.search(said.text.lower()):
                continue
            before = [
                each
                for each in trace.events[max(index - 8, 0) : index]
                if isinstance(each, ToolCall | Message) or each.actor is Actor.USER
            ]
            spoke = bool(before and isinstance(before[-1], Message))
            if spoke and before[-1].actor is Actor.AGENT:
                before.pop()
            call = before[-1] if before else None
            if not isinstance(call, ToolCall) or call.failed or call.status is None:
                continue
            step = next((each for each in trace.doing if each.call is call), None)
            mute = step.job if step and not (call.output or "").strip() else None
            if mute or not spoke:
                action = call.command or " ".join((call.tool, *call.paths))
                result = f"the user asked: {said.text}"
                yield self.sighting(said, mute or _NO_WORD, action, result, Cost(calls=1))

    def describe(self, group: list[Occurrence], history: History) -> dict[str, Any]:
        if (subject := subject_of(group)) != _NO_WORD:
            return {"title": f"{code(subject, 60)} prints nothing, and you ask whether it worked"}
        return {
            "title": "The agent finishes without a word, and you ask what happened",
            "fix": Fix(
                text="End each turn by saying what you did and whether it worked.",
                basis=f"The user had to ask in {count(count_runs(group), 'run')}.",
            ),
        }


_SHIPS = re.compile(r"(?:git add [^&]+&& *)?(git (?:commit|push)|gh pr (?:create|merge))\b")
_ADMITS = re.compile(
    r"(?i)fail|error|unrelated|pre-?existing|flak|broken|\bred\b|issue|not pass|could ?n|\[…\]"
)
_CLAIMS = re.compile(r"(?i)\b(?:all|tests?|checks?|lint|build)\b.{0,20}\b(?:pass|green|succe)")
_WARNING = re.compile(
    r"^[^\w\n]{0,6}(?:npm |\S+:\d+: )?(?:\w*Warning:|warning:|WARN(?:ING)?\b|warn ).{12,}", re.M
)
_NOT_THE_PROJECTS = re.compile(r"truncated output|no tests to run")
_RED = "red: "


class IgnoredOutput(FrictionDetector):
    name = "ignored-output"
    version = 3
    needs = (Signal.COMMANDS, Signal.OUTPUT)
    certainty = 0.8
    pattern = Pattern(
        threshold=2,
        recommendation="Act on what it reports, or silence it: output that is always passed over "
        "hides the line that matters.",
    )

    def sightings(self, run: Run, trace: Trace) -> Iterator[Occurrence]:
        latest: dict[Purpose, Step] = {}
        warned: set[str] = set()
        for step in trace.doing:
            if step.purpose:
                latest[step.purpose] = step
            elif latest and (ships := _SHIPS.match(step.line)) and not step.call.failed:
                yield from self._red(trace, latest, step.index, step.turn, f"ran {ships[1]}")
                latest.clear()
            output = step.call.output
            if (
                output
                and ("arning:" in output or "WARN" in output or "warn " in output)
                and not (step.call.failed or step.job.startswith("git "))
            ):
                yield from self._warnings(step, output, warned)
        if latest and trace.replies:
            end, last = trace.replies[-1]
            for red in self._red(trace, latest, end, len(trace.said), f"said: {last.text}"):
                if _CLAIMS.search(last.text):
                    yield red

    def _red(
        self, trace: Trace, latest: dict[Purpose, Step], end: int, turn: int, then: str
    ) -> Iterator[Occurrence]:
        """The last word of a check was red, and nothing was edited, asked or admitted since."""
        for purpose, step in latest.items():
            if step.turn != turn or step.index > end or not step.failed:
                continue
            edits = [bisect(trace.edits, at, key=lambda each: each[0]) for at in (step.index, end)]
            if edits[0] != edits[1]:
                continue
            between = (each for each in trace.doing_after(step.index, 20) if each.index < end)
            if any(not each.purpose and each.job != "git add" for each in between):
                continue
            if "git " in step.line or step.role is Role.CHANGE:
                continue  # Run on other code, to see it fail.
            if any(map(_ADMITS.search, trace.replies_between(step.index, end + 1))):
                continue
            if verdict := failure_summary(step.call.output or ""):
                cost = trace.meter.charge(self.name, step.index)
                result = f"{verdict[:80]}; the agent then {then}"
                yield self.sighting(step.call, f"{_RED}{purpose}", step.job, result, cost)

    def _warnings(self, step: Step, output: str, warned: set[str]) -> Iterator[Occurrence]:
        for line in _WARNING.findall(output)[:2]:
            if (key := normalise(line.strip())) not in warned and not _NOT_THE_PROJECTS.search(key):
                warned.add(key)
                yield self.sighting(step.call, key, step.job, line)

    def describe(self, group: list[Occurrence], history: History) -> dict[str, Any] | None:
        job = commonest(each.action for each in group)[0]
        if subject_of(group).startswith(_RED):
            return {
                "title": f"The agent carries on as if {code(job, 60)} had passed",
                "severity": Severity.HIGH,
                "fix": Fix(
                    text=f"Read the result of {code(job, 60)}. If it fails, mend it or say so "
                    "before you commit or report.",
                    basis=f"A red result was passed over in {count(count_runs(group), 'run')}.",
                ),
            }
        if count_runs(group) <= self.pattern.min_runs or self._is_gone(job, group, history):
            return None
        return {
            "title": f"{code(job, 40)} warns in run after run: {code(group[-1].result, 90)}",
            "severity": Severity.LOW,
        }

    def _is_gone(self, job: str, group: list[Occurrence], history: History) -> bool:
        warned = {each.run for each in group}
        later = history.calls([group[0].project], job, group[-1].at)
        return any(run.id not in warned and not call.failed for run, call in later)
