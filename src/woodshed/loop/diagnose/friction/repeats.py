"""Commands that run again for nothing, and commands that only ever run together."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from woodshed.core.detectors import History
from woodshed.core.events import Actor
from woodshed.core.findings import Cost, Fix, Occurrence, Severity
from woodshed.core.patterns import Pattern
from woodshed.core.runs import Run
from woodshed.core.signals import Signal
from woodshed.core.text import code, count
from woodshed.loop.diagnose.evidence import count_runs
from woodshed.loop.diagnose.friction import waiting
from woodshed.loop.diagnose.friction.base import SERIES, FrictionDetector, commonest, subject_of
from woodshed.loop.diagnose.friction.lines import Role
from woodshed.loop.diagnose.friction.trace import Step, Trace

_MAX_IN_SERIES = 50
_AT_ONCE_SECONDS = 60
_SLOW_SECONDS = 15
_LEAST_RERUN_SECONDS = 1200
_LEAST_POLLS = 20
_OWN, _POLLED, _FILTERS = "own", "polled", "filters"
_HABIT_DAYS = 3
_CHORE = re.compile(
    r"(?!(?:git|n?vim?|nano|emacs|code|open|ssh|tmux|python\S*|node|claude|codex|woodshed)\b"
    r"|\S+ (?:run|start)$)\S*[ /]"
)
_NUMBERS = re.compile(r"\d+")


def _is_rerun(series: list[Step]) -> bool:
    """A failure tried again, or a check started again as soon as it ended."""
    if any(step.failed for step in series):
        return series[0].role is not Role.POLL
    pauses = [
        (after.call.at - step.call.at).total_seconds() - (step.call.seconds or 0)
        for step, after in pairwise(series)
        if step.call.at and after.call.at
    ]
    return bool(series[0].purpose and pauses and min(pauses) <= _AT_ONCE_SECONDS)


class _Repeats(FrictionDetector):
    needs = (Signal.COMMANDS, Signal.RESULTS, Signal.TIMES)
    version = 2

    def of_series(
        self, trace: Trace, series: list[Step], why: str, subject: str = ""
    ) -> Iterator[Occurrence]:
        polled = why == _POLLED
        for place, step in enumerate(series[:_MAX_IN_SERIES]):
            cost = trace.meter.charge((self.name, step.line), step.index, timed=not polled)
            yield self.sighting(
                step.call,
                subject or step.job,
                step.call.command or "",
                f"look {place + 1} of {len(series)} for one request"
                if polled
                else f"run {place + 1} of {len(series)}, with no edit in between",
                cost if place else None,
                **{SERIES: series[0].call.id, "why": why, "job": step.job},
            )


class RepeatedCommand(_Repeats):
    name = "repeated-command"
    pattern = Pattern(
        window="2h",
        threshold=4,
        recommendation="Use a watch or wait mode, or automate the step and show its result.",
    )

    def sightings(self, run: Run, trace: Trace) -> Iterator[Occurrence]:
        for status, series in waiting.asked_too_early(trace):
            if len(series) > 1:
                yield from self.of_series(trace, series, _POLLED, status.name)
        for series in trace.series:
            first = series[0]
            if first.call.actor is Actor.USER or waiting.is_known(first) or _is_rerun(series):
                continue
            if first.role is Role.POLL or waiting.sleeps_between(trace, series):
                yield from self.of_series(trace, series, _POLLED)
            elif len({_NUMBERS.sub("", step.call.output or "") for step in series}) <= 2:
                yield from self.of_series(trace, series, "same result")
        own = [step for step in trace.doing if step.call.actor is Actor.USER and _is_chore(step)]
        times = Counter(step.line for step in own)
        for step in own:
            if times[step.line] > 1:
                cost = Cost(calls=1, seconds=step.call.seconds)
                yield self.sighting(step.call, step.line, step.line, "run by hand", cost, why=_OWN)

    def is_enough(self, group: Sequence[Occurrence], history: History) -> bool:
        """A person's commands are filed by the day, or all in one run."""
        own = any(each.details["why"] == _OWN for each in group)
        return own or super().is_enough(group, history)

    def describe(self, group: list[Occurrence], history: History) -> dict[str, Any]:
        job = code(subject_of(group), 60)
        why = commonest(each.details["why"] for each in group)[0]
        if why == _POLLED:
            return self._polling(group)
        if why != _OWN:
            title = f"{job} is run again and again for the same result"
            return {"title": title, "severity": self.severity(False)}
        habit = len({each.at.date() for each in group if each.at}) >= _HABIT_DAYS
        return {
            "title": f"You run {job} by hand again and again",
            "severity": self.severity(habit),
        }

    def _polling(self, group: list[Occurrence]) -> dict[str, Any]:
        job = code(commonest(each.details["job"] for each in group)[0], 60)
        status = waiting.STATUSES.get(subject_of(group))
        advice = (
            status.advice
            if status
            else f"Wait for {job} in one call: a shell loop that sleeps until its answer is final"
        )
        calls = sum(each.cost.calls for each in group)
        return {
            "title": f"The agent polls {job} call by call",
            "severity": self.severity(calls >= _LEAST_POLLS * (1 if status else 3)),
            "fix": Fix(
                text=f"{advice}. Run it in the background if it may outlast a call's time limit.",
                basis=f"{count(calls, 'call')} only asked again, in "
                f"{count(count_runs(group), 'run')}.",
            ),
        }


def _is_chore(step: Step) -> bool:
    """A person's edits are not in the run, so their tests, programs and git use prove nothing."""
    return not step.purpose and _CHORE.match(step.job) is not None


class FrequentReruns(_Repeats):
    name = "frequent-reruns"
    pattern = Pattern(
        window="30m",
        threshold=3,
        recommendation="Find out why one run is not believed: flakiness, or output that hides "
        "the result.",
    )

    def sightings(self, run: Run, trace: Trace) -> Iterator[Occurrence]:
        for series in trace.series:
            if series[0].call.actor is Actor.USER or not _is_rerun(series):
                continue
            if len({step.call.command for step in series}) == 1:
                flaky = len({step.failed for step in series}) > 1
                yield from self.of_series(trace, series, "flaky" if flaky else "same")
            elif series[0].purpose and any("|" in (step.call.command or "") for step in series):
                # One habit, whichever checks show it.
                yield from self.of_series(trace, series, _FILTERS, _FILTERS)

    def over_threshold(self, group: list[Occurrence]) -> list[Occurrence]:
        """To see other lines of a check that took a while, even one rerun is too many."""
        kept = super().over_threshold(group)
        if subject_of(group) != _FILTERS:
            return kept
        slow = (each for each in group if (each.cost.seconds or 0) >= _SLOW_SECONDS)
        series = {each.details[SERIES] for each in (*kept, *slow)}
        return [each for each in group if each.details[SERIES] in series]

    def describe(self, group: list[Occurrence], history: History) -> dict[str, Any]:
        why = commonest(each.details["why"] for each in group)[0]
        seconds: Counter[str] = Counter()
        for each in group:
            seconds[each.details["job"]] += round(each.cost.seconds or 0)
        job = seconds.most_common(1)[0][0]
        if why != _FILTERS:
            how = "until it passes" if why == "flaky" else "at once"
            title = f"{code(job, 60)} is run again {how}, with nothing changed"
            return {"title": title, "severity": self.severity(False)}
        others = ", like other checks," if len(seconds) > 1 else ""
        worth_it = seconds.total() >= _LEAST_RERUN_SECONDS
        return {
            "title": f"{code(job, 60)}{others} is run again only to see other lines of its output",
            "severity": self.severity(worth_it),
            "fix": Fix(
                text=f"Run a test or build once, as in {code(f'{job} > /tmp/check.log 2>&1')}, "
                "and search that file. Do not run it again with another `grep`, `head` or `tail`.",
                basis=f"Only the filter changed, in {count(count_runs(group), 'run')}.",
            ),
        }


class CorrelatedCommands(FrictionDetector):
    name = "correlated-commands"
    version = 2
    needs = (Signal.COMMANDS, Signal.RESULTS)
    certainty = 0.7
    pattern = Pattern(
        threshold=3,
        min_runs=3,
        severity=Severity.LOW,
        recommendation="Join the two in one task or script, so that neither can be forgotten.",
    )

    _SHARE = 0.8
    _ROUTINE = re.compile(r"(?:git|gh|glab|mkdir|rm|mv|cp|touch|chmod|cat|sed|echo|printf)\b")
    _FORMATS = re.compile(r"fmt|format|prettier|black")
    _INSTALLS = re.compile(r"\b(?:install|add|sync|ci)\b")

    def sightings(self, run: Run, trace: Trace) -> Iterator[Occurrence]:
        """One for each job, with what came after it each time: the others are the denominator."""
        followers: dict[str, list[tuple[Step, Step | None]]] = defaultdict(list)
        for step, after in pairwise([*trace.doing, None]):
            if step and self._could_lead(step):
                follows = after and self._follows(step, after)
                followers[step.job].append((step, after if follows else None))
        for job, pairs in followers.items():
            then = Counter(after.job for _, after in pairs if after)
            usual = commonest(then.elements())[0]
            seen = [(step, after) for step, after in pairs if after and after.job == usual]
            step, after = seen[0] if seen else (pairs[0][0], None)
            cost = trace.meter.charge((self.name, job), after.index) if after else None
            result = f"then {after.line}" if after else ""
            yield self.sighting(
                step.call, job, step.line, result, cost, times=len(pairs), then=dict(then)
            )

    def _could_lead(self, step: Step) -> bool:
        """What follows a check, a formatter, git or a file operation is everyone's routine."""
        ordinary = (
            step.purpose
            or self._FORMATS.search(step.job)
            or step.role < Role.WORK
            or self._ROUTINE.match(step.job)
        )
        named = " " in step.job or "/" in step.job
        return bool(named and not ordinary and not step.call.failed)

    def _follows(self, step: Step, after: Step) -> bool:
        edited = after.changes - step.changes > (after.role is Role.CHANGE)
        routine = self._ROUTINE.match(after.job) or (
            after.purpose and self._INSTALLS.search(step.job)
        )
        # `tool sync` before `tool` is how that tool is used, and the same script again is a retry.
        same = step.job.startswith(after.job) or step.job.split()[-1] == after.job.split()[-1]
        return after.turn == step.turn and not (same or edited or routine)

    def describe(self, group: list[Occurrence], history: History) -> dict[str, Any] | None:
        then: Counter[str] = sum((Counter(each.details["then"]) for each in group), Counter())
        follower, together = commonest(then.elements())
        times = sum(each.details["times"] for each in group)
        agreeing = [each for each in group if follower in each.details["then"]]
        if together < self._SHARE * times or not self.is_enough(agreeing, history):
            return None
        group[:] = agreeing
        return {
            "title": f"{code(subject_of(group), 50)} is followed by {code(follower, 50)} "
            f"{together} times in {times}"
        }
