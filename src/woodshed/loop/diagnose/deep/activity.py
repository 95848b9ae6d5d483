"""The part of the brief that says where calls, time and context went."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field

from woodshed.core import wording
from woodshed.core.events import Action
from woodshed.loop.diagnose.deep.lines import quoted, size, within
from woodshed.loop.diagnose.deep.steps import Step, Story

_OPENING_CALLS = 8
_LONGEST_SECONDS = 1800
"""Past this, a call was waiting for a person."""
_PLUMBING = {"cd", "echo", "printf", "true", "set", "export", "pwd", "[", "test", "exit"}


@dataclass
class _Use:
    by_root: Counter[str] = field(default_factory=Counter)
    failed: int = 0
    seconds: float = 0
    chars: int = 0
    example: str = ""
    new: bool = False

    def add(self, story: Story, step: Step, new: bool) -> None:
        call = step.call
        assert call
        self.by_root[story.run.root] += 1
        self.failed += step.failed
        self.seconds += min(call.seconds or 0, _LONGEST_SECONDS)
        self.chars += call.output_chars or len(call.output or "")
        self.new |= new
        if call.command and not (step.failed and self.example):
            self.example = f"{story.address(step)} {quoted(step.text[:400], 110)}"

    def figures(self) -> str:
        return (
            f"{self.by_root.total()} calls in {len(self.by_root)} runs, "
            f"most {max(self.by_root.values())}, {self.failed} failed, "
            f"{wording.duration(self.seconds)}, {wording.amount(self.chars)} chars"
        )


class Activity:
    def __init__(self) -> None:
        self._commands: dict[str, _Use] = defaultdict(_Use)
        self._files: dict[str, _Use] = defaultdict(_Use)
        self._openings: dict[str, _Use] = defaultdict(_Use)

    def add(self, story: Story, new: bool) -> None:
        calls = (step for step in story.steps if step.attempt)
        for number, step in enumerate(calls):
            assert step.attempt
            call = step.attempt.call
            names = {
                " ".join(each.name): each
                for each in step.attempt.commands
                if not each.piped and not each.nested and each.program not in _PLUMBING
            }
            for name in names or [call.tool]:
                self._commands[name].add(story, step, new)
            read = call.paths if call.action is Action.READ else ()
            printed = [e.values[-1] for e in names.values() if e.program in ("cat", "sed", "nl")]
            for path in {*read, *printed}:
                self._files[step.plain(path).removeprefix("./")].add(story, step, new)
            if number < _OPENING_CALLS and step.only_looks and not read and not printed:
                self._openings[step.text[:100]].add(story, step, new)

    def lines(self, room: int) -> list[str]:
        def spent(use: _Use) -> float:
            return use.by_root.total() + use.seconds / 30 + use.chars / 20_000

        tables: list[tuple[str, dict[str, _Use], Callable[[_Use], float], bool, int]] = [
            ("Files that were read most", self._files, lambda use: use.chars, False, 8),
            ("Searches that open runs", self._openings, lambda use: len(use.by_root), False, 12),
            ("Commands and tools", self._commands, spent, True, 1),
        ]
        lines = [
            "`most` is in one run. A call with several commands counts for each of them, and its "
            "time includes any wait for the user's permission."
        ]
        for title, uses, worth, examples, share in tables:
            entries = [
                f"* {quoted(name, 100)} {use.figures()}" + f" {use.example}" * examples
                for name, use in sorted(uses.items(), key=lambda pair: -worth(pair[1]))
                if use.new and len(use.by_root) > 1
            ]
            left = room - sum(map(size, lines))
            lines += [f"### {title}", *within(left // share, entries, "of them")]
        return lines
