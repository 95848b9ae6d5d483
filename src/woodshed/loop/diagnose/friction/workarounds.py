"""Failures that are got round instead of mended."""

import re
from collections.abc import Iterator
from typing import Any

from woodshed.core import shell
from woodshed.core.detectors import History
from woodshed.core.events import Actor
from woodshed.core.findings import Occurrence, Severity
from woodshed.core.patterns import Pattern
from woodshed.core.runs import Run
from woodshed.core.signals import Signal
from woodshed.core.signatures import signature_of
from woodshed.core.text import code
from woodshed.loop.diagnose.friction.base import FrictionDetector, commonest, subject_of
from woodshed.loop.diagnose.friction.lines import job_of
from woodshed.loop.diagnose.friction.trace import Step, Trace

_LOOK_AHEAD = 4
_BYPASS = re.compile(
    r"(?<![\w-])(?:--(?:no-verify|force|legacy-peer-deps|break-system-packages|insecure|admin"
    r"|no-gpg-sign|unsafe-perm|no-check-certificate|no-sandbox|deselect|(?:ignore|skip)[\w-]*)"
    r"|-Dskip\w+|sudo|\w*(?:SKIP|NO_VERIFY|HUSKY|TLS_REJECT)\w*(?==)|commit\.gpgsign=false"
    r"|core\.hooksPath)(?![\w-])|\|\| true"
)
_WRITES_BY_HAND = re.compile(r"\s*(?:sed -i|perl -\w*i|curl (?=.*(?:-X|--data|-d) ))")
_SUBCOMMAND = re.compile(r"(?!git|sed|python|node|perl)[\w-]+(?: (?!run\b|exec\b)[a-z-]+)+")
BY_HAND = "by hand"


class Workaround(FrictionDetector):
    name = "workaround"
    version = 2
    needs = (Signal.COMMANDS, Signal.RESULTS)
    pattern = Pattern(
        threshold=2,
        severity=Severity.LOW,
        recommendation="Mend what fails, or give it a supported way through. A bypass that "
        "becomes a habit also hides real faults.",
    )

    def sightings(self, run: Run, trace: Trace) -> Iterator[Occurrence]:
        for step in trace.failures:
            for later in trace.doing_after(step.index, _LOOK_AHEAD):
                if way := _way_round(step, later):
                    yield self.sighting(
                        step.call,
                        _job_with(way, later) or step.job,
                        step.line,
                        f"{signature_of(step.call).message[:90]} → {later.line}",
                        trace.meter.charge(self.name, step.index, later.index),
                        way=way,
                    )
                if way or later.job == step.job:
                    break

    def describe(self, group: list[Occurrence], history: History) -> dict[str, Any]:
        job, way = code(subject_of(group), 50), commonest(each.details["way"] for each in group)[0]
        if way == BY_HAND:
            return {"title": f"{job} fails for the agent, and you then run it yourself"}
        return {"title": f"When {job} fails, the agent gets round it with {code(way)}"}


def _way_round(failed: Step, later: Step) -> str | None:
    if later.call.failed:
        return None
    if later.job != failed.job:
        return _improvised(failed, later)
    if later.call.actor is Actor.USER and failed.call.actor is Actor.AGENT:
        return BY_HAND
    before = set(_BYPASS.findall(failed.call.command or ""))
    added = [each for each in _BYPASS.findall(later.call.command or "") if each not in before]
    return added[0] if added else None


def _job_with(way: str, step: Step) -> str | None:
    """In `git add . && git commit --no-verify`, it is the commit that was got round."""
    commands = shell.parse(step.call.command or "")
    return next((job_of(each.words) for each in commands if way in each.words[1:]), None)


def _improvised(failed: Step, later: Step) -> str | None:
    """A tool's job done by a one-off script. Editing code that failed to run is a fix instead."""
    if failed.purpose or not _SUBCOMMAND.fullmatch(failed.job) or later.turn != failed.turn:
        return None
    if not (script := _WRITES_BY_HAND.match(later.line)):
        return None
    targets = re.findall(r"[\w./-]*(?:\w\.[a-z]{2,5}|\d{3,})\b", failed.line[len(failed.job) : 300])
    return script[0].split()[0] if any(target in later.line for target in targets) else None
