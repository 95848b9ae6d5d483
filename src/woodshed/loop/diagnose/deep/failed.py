"""The part of the brief that holds the failed calls, and what the agent did next."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from woodshed.core.signatures import ErrorType, normalise
from woodshed.core.text import count
from woodshed.loop.diagnose.deep.lines import period, quoted, size, within
from woodshed.loop.diagnose.deep.steps import Step, Story

_E = ErrorType
_LOOK_AHEAD = 12
_KEPT_CHARS = 600
_ORDINARY = (_E.FAILED_CHECK, _E.CODE_ERROR)


@dataclass(frozen=True)
class _Failure:
    address: str
    root: str
    at: datetime | None
    new: bool
    kind: ErrorType
    name: str
    call: str
    error: str
    remark: str
    """What the agent said of it."""
    next_call: str


class Failed:
    def __init__(self) -> None:
        self._groups: dict[tuple[str, ...], list[_Failure]] = defaultdict(list)

    def add(self, story: Story, new: bool) -> None:
        for step in story.steps:
            if not (step.attempt and (failure := step.attempt.failure)):
                continue
            signature, command = failure.signature, failure.command
            silent_look = signature.type is _E.SILENT and command and command.looks
            if signature.type is _E.COLLATERAL or silent_look:
                continue
            name = " ".join(command.name) if command else step.attempt.call.tool
            later = story.steps[step.number : step.number + _LOOK_AHEAD]
            recovery, error = recovery_of(step, later), step.plain(signature.message)
            remarks = (each.text for each in later[:2] if each.who == "agent")
            self._groups[_cause(signature.type, name, error, signature.subject, step)].append(
                _Failure(
                    address=story.address(step),
                    root=story.run.root,
                    at=step.event.at,
                    new=new,
                    kind=signature.type,
                    name=name,
                    call=step.text[:_KEPT_CHARS],
                    error=error,
                    remark=next(remarks, ""),
                    next_call=recovery.text[:_KEPT_CHARS] if recovery else "",
                )
            )

    def lines(self, room: int) -> list[str]:
        groups = [each for each in self._groups.values() if any(one.new for one in each)]
        groups.sort(key=lambda each: (-_runs(each), -len(each)))
        recurring = [each for each in groups if _runs(each) > 1]
        alone: dict[str, list[_Failure]] = defaultdict(list)
        for group in groups[len(recurring) :]:
            alone[group[0].name].append(group[-1])
        for examples in (3, 2, 1):
            entries = [_entry(each, min(examples, 1 + _runs(each) // 3)) for each in recurring]
            if sum(map(size, entries)) <= room * 3 // 4:
                break
        lines = [
            f"{count(sum(map(len, groups)), 'failed call')}, grouped by their error. One cause may "
            "lie behind several groups. `next` is the next call that worked, and often no cure.",
            "### In several runs",
            *within(room * 3 // 4, entries, "groups"),
            "### Errors seen in one run each, by command",
        ]
        rare = [
            _rare(name, each) for name, each in sorted(alone.items(), key=lambda p: -_runs(p[1]))
        ]
        return lines + within(room - sum(map(size, lines)), rare, "commands")


def recovery_of(failed: Step, later: Sequence[Step]) -> Step | None:
    """The next call that worked: with the same program, if there is one."""
    worked = []
    for step in later:
        if step.who == "user":
            break
        if step.attempt and step.attempt.worked:
            worked.append(step)
    failure = failed.attempt and failed.attempt.failure
    if not (failure and failure.command):
        return next(iter(worked), None)
    commands = [each for each in worked if each.call and each.call.command]
    same = (each for each in commands if failure.command.program in each.text)
    return next(same, None) or next((each for each in commands if not each.only_looks), None)


def _cause(
    kind: ErrorType, name: str, error: str, about: str | None, step: Step
) -> tuple[str, ...]:
    if kind in (_E.REJECTED, _E.TIMEOUT, _E.SILENT):
        return kind, name
    if kind in (_E.COMMAND_NOT_FOUND, _E.MISSING_MODULE, _E.MISSING_PATH):
        paths = step.call.paths if step.call else ()
        return kind, step.plain(about or next(iter(paths), ""))
    if kind in (_E.STALE_EDIT, _E.UNREAD_FILE):
        return kind, normalise(error)[:30]
    pattern = re.sub(r"no matches found.*", "no matches found", normalise(error))[:80]
    return (kind, name, pattern) if kind in _ORDINARY else (kind, pattern)


def _runs(group: Sequence[_Failure]) -> int:
    return len({each.root for each in group})


def _entry(group: list[_Failure], examples: int) -> str:
    names = Counter(each.name for each in group).most_common(4)
    lines = [
        f"* {_runs(group)} runs, {len(group)}x, {period(each.at for each in group)}, "
        f"{group[0].kind}, in {quoted(', '.join(f'{name} {n}' for name, n in names), 120)}"
    ]
    latest = list({each.root: each for each in group if each.new}.values())[::-1]
    for each in latest[:: max(len(latest) // examples, 1)][:examples]:
        error = (
            "the same" if lines[1:] and each.error == latest[0].error else quoted(each.error, 200)
        )
        line = f"  {each.address} {quoted(each.call, 150)} -> {error}"
        line += f" agent {quoted(each.remark, 170)}" if each.remark and len(lines) < 3 else ""
        line += f" next {quoted(each.next_call, 130)}" if each.next_call else ""
        lines.append(line)
    return "\n".join(lines)


def _rare(name: str, failures: list[_Failure]) -> str:
    spread = list({each.root: each for each in failures}.values())
    shown = spread[:: -max(len(spread) // 6, 1)][:6]
    errors = " ".join(f"{each.address} {quoted(each.error, 120)}" for each in shown)
    return f"* {quoted(name, 60)} in {count(len(spread), 'run')}: {errors}"
