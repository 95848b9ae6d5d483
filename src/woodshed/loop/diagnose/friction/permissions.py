"""What a person keeps turning down, and what they keep having to allow."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from woodshed.core.components.setting import EXACT_RULE_CLIENT, SettingName, is_plain_command
from woodshed.core.detectors import History
from woodshed.core.events import Action, Event, PermissionPrompt, Status, ToolCall
from woodshed.core.findings import Cost, Fix, Occurrence
from woodshed.core.patterns import Pattern
from woodshed.core.runs import Run
from woodshed.core.sentences import standing_rules
from woodshed.core.signals import Signal
from woodshed.core.text import code, count
from woodshed.loop.diagnose.evidence import count_runs
from woodshed.loop.diagnose.friction.base import FrictionDetector, subject_of
from woodshed.loop.diagnose.friction.lines import Role, read_line
from woodshed.loop.diagnose.friction.trace import Trace

_ASKS = re.compile(r"(?i)plan|question|ask_?user")
"""Tools that put something to the user. No is one of their ordinary answers."""
_NEAR_EVENTS = 12
_REACHES_OUT = re.compile(
    r"(?i)deploy|publish|release|push|prod|delete|clean|reset|migrat|drop|force|sudo|secret|token"
    r"|exec|output|upload|=|\.\.[/\\]|(?:^| )/"
)
_GIT_LOOKS = re.compile(r"git (?:status|diff|log|show)\b")


class DismissedSuggestions(FrictionDetector):
    name = "dismissed-suggestions"
    needs = (Signal.RESULTS, Signal.PERSON)
    pattern = Pattern(
        threshold=3,
        recommendation="Write down what you want instead, so that the agent stops offering it.",
    )

    def sightings(self, run: Run, trace: Trace) -> Iterator[Occurrence]:
        for index, call in trace.rejections:
            if not (subject := _offer(call)):
                continue
            place, said = trace.next_said(index) or (0, None)
            reason = said.text if said and place - index <= 3 else ""
            edited = (edit.paths[0] for _, edit in trace.edits if edit.paths)
            accepted = 0 if call.command else sum(path.endswith(subject) for path in edited)
            yield self.sighting(
                call,
                subject,
                call.command or " ".join((call.tool, *call.paths)),
                f"rejected: {reason}" if reason else "rejected",
                Cost(calls=1),
                action_kind=call.action.value,
                accepted=accepted,
                reason=reason[:300],
            )

    def describe(self, group: list[Occurrence], history: History) -> dict[str, Any] | None:
        if any(standing_rules(each.details["reason"]) for each in group):
            return None  # The `correction` detector has it, in the user's own words.
        subject, kind = subject_of(group), group[0].details["action_kind"]
        accepted = self._accepted(subject, kind, group, history)
        if accepted > len(group):
            return None
        what = f"edits to {code(subject)}" if kind == Action.EDIT else code(subject, 60)
        verb = {Action.EDIT: "make", Action.SHELL: "run"}.get(kind, "call")
        basis = f"It was turned down {len(group)} times in {len(group) + accepted}."
        return {
            "title": f"You keep turning down {what}",
            "fix": Fix(
                text=f"Do not {verb} {what} unless you are asked to.",
                basis=basis,
                avoid=subject if kind == Action.SHELL else None,
            ),
        }

    def _accepted(self, subject: str, kind: str, group: list[Occurrence], history: History) -> int:
        project = group[0].project
        if kind == Action.EDIT:
            return sum({each.run: each.details["accepted"] for each in group}.values())
        if kind == Action.SHELL:
            return sum(not call.rejected for _, call in history.calls([project], subject))
        tallies = (run.tally.tools.get(subject) for run in history.runs if run.project == project)
        return sum(tally.succeeded for tally in tallies if tally)


def _offer(call: ToolCall) -> str | None:
    """What was offered, in words that would be the same in another run."""
    if call.command:
        role, job, _ = read_line(call.command)
        return job if role is not Role.LOOK else None
    if call.action is Action.EDIT:
        return re.split(r"[/\\]", call.paths[0])[-1] if call.paths else None
    return call.tool if call.action is Action.OTHER and not _ASKS.search(call.tool) else None


class RepeatedApprovals(FrictionDetector):
    name = "repeated-approvals"
    needs = (Signal.PROMPTS,)
    certainty = 1
    pattern = Pattern(
        threshold=3,
        recommendation="If it is safe, allow exactly this in the client's settings.",
    )

    def sightings(self, run: Run, trace: Trace) -> Iterator[Occurrence]:
        for index, prompt in trace.prompts:
            answer = _answer(prompt, trace.events, index)
            if answer is not None:
                subject = (prompt.command or prompt.tool).strip()
                result = "approved" if answer else "refused"
                yield self.sighting(
                    prompt, subject, subject, result, Cost(calls=1), shell=bool(prompt.command)
                )

    def describe(self, group: list[Occurrence], history: History) -> dict[str, Any] | None:
        if any(each.result == "refused" for each in group):
            return None
        subject = subject_of(group)
        fields: dict[str, Any] = {
            "title": f"You keep approving {code(subject, 70)}",
            "impact": f"{count(len(group), 'prompt')} in {count(count_runs(group), 'run')}",
        }
        if not (group[0].details["shell"] and _is_narrow(subject)):
            return fields | {"no_fix": "Only a plain check or look-up is proposed for allowing."}
        if all(each.source != EXACT_RULE_CLIENT for each in group):
            return fields | {"no_fix": "This client allows by prefix only, which is too wide."}
        return fields | {"details": {SettingName.ALLOW_COMMAND.value: subject}}


def _answer(prompt: PermissionPrompt, events: Sequence[Event], index: int) -> bool | None:
    """Hooks see the question only. The nearest call that it is about shows the answer."""
    if prompt.status is not None:
        return prompt.status is Status.SUCCESS
    start = max(index - _NEAR_EVENTS, 0)
    asked = [
        (abs(place - index), event.status is not Status.REJECTED)
        for place, event in enumerate(events[start : index + _NEAR_EVENTS], start)
        if isinstance(event, ToolCall) and event.status and _is_about(prompt, event)
    ]
    return min(asked)[1] if asked else None


def _is_about(prompt: PermissionPrompt, event: ToolCall) -> bool:
    if prompt.command:
        return any(prompt.command == call.command for call in (event, *event.parts))
    return prompt.tool == event.tool


def _is_narrow(command: str) -> bool:
    if not is_plain_command(command):
        return False
    role = read_line(command)[0]
    harmless = role is Role.CHECK or _GIT_LOOKS.match(command)
    return bool(harmless and not _REACHES_OUT.search(command))
