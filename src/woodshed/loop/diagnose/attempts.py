"""A run's calls one command line at a time, and which part of each one failed."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from woodshed.core import shell
from woodshed.core.checks import purpose_of, shows_a_pass
from woodshed.core.clues import Clues
from woodshed.core.events import Action, Event, ToolCall
from woodshed.core.shell import Command
from woodshed.core.signatures import ErrorType, Signature, read_output, signature_of

_E = ErrorType
_MAY_MASK = re.compile(r"[|;\n`]")
_MAY_HAVE_FAILED = Clues(
    "rror|ERR|fatal|[Ff]ail|FAIL|not found|o such|o matches|nknown|nrecogni|nvalid|llegal|denied"
    "|issing|No rule|annot|[Dd]eprecated|issues?:".split("|")
)
_PLAINLY_AN_ERROR = re.compile(
    r"(?:[\w.-]+:? )?(?:error|fatal|panic|ERR!|ERR_\w+|[\w.]+(?:Error|Exception))\b", re.IGNORECASE
)
_PRINTS_NO_FILE = {"cd", "echo", "printf", "pwd", "true", "sleep", "set", "date", "which", "exit"}

BACKTICKS = "backticks"


@dataclass(frozen=True)
class Failure:
    signature: Signature
    command: Command | None = None
    hidden: bool = False
    """The client reported success."""


@dataclass(frozen=True)
class Attempt:
    call: ToolCall
    index: int
    """Of its event in the run."""

    @cached_property
    def commands(self) -> tuple[Command, ...]:
        return shell.parse(self.call.command) if self.call.command else ()

    @cached_property
    def failure(self) -> Failure | None:
        call = self.call
        if call.status is None:
            return None
        if call.command and "`" in call.command and not call.rejected and (ran := _backticks(self)):
            return ran
        if call.failed:
            signature = signature_of(call)
            return Failure(signature, _blame(self.commands, signature, call.output or ""))
        return _hidden_failure(self)

    @property
    def worked(self) -> bool:
        return self.call.status is not None and self.failure is None

    @cached_property
    def edits(self) -> bool:
        if self.call.failed:
            return False
        return self.call.action is Action.EDIT or any(each.edits for each in self.commands)


_last: tuple[Sequence[Event], list[Attempt]] = (), []


def attempts_of(events: Sequence[Event]) -> list[Attempt]:
    """A command that is still running is left out: the call that sees it end stands for it.

    Detectors are handed the same events in turn, so the last answer is kept for the next one.
    """
    global _last
    seen, attempts = _last
    if seen is not events:
        attempts = [
            Attempt(part, index)
            for index, event in enumerate(events)
            if isinstance(event, ToolCall) and not event.running
            for part in event.parts or (event,)
        ]
        _last = events, attempts
    return attempts


def _backticks(attempt: Attempt) -> Failure | None:
    """Markdown in a double-quoted argument: the shell runs it, and often still exits 0."""
    output = attempt.call.output or ""
    for command in attempt.commands:
        if not command.backticks:
            continue
        signature = read_output(output)
        complained = signature.type in (_E.COMMAND_NOT_FOUND, _E.SHELL_SYNTAX)
        prose = any("`" in word and len(word.split()) >= 12 for word in command.words)
        if complained or prose:
            message = signature.message if complained else "the shell ran the text between them"
            signature = Signature(_E.SHELL_SYNTAX, message, BACKTICKS)
            return Failure(signature, command, hidden=not attempt.call.failed)
    return None


def _hidden_failure(attempt: Attempt) -> Failure | None:
    """A failure behind exit status 0. An error in a file that was only printed is none."""
    call, output = attempt.call, attempt.call.output
    if not call.command or not output:
        return None
    unknown = call.exit_code is None
    if not (unknown or _MAY_MASK.search(call.command)) or not _MAY_HAVE_FAILED.found_in(output):
        return None
    masked = [each for each in attempt.commands if each.masked or unknown]
    signature = read_output(output)
    if named := _named(masked, signature):
        return Failure(signature, named, hidden=True)
    workers = [each for each in masked if not each.looks and not each.edits and not each.piped]
    printing = any(
        each.looks and not each.piped and each.program not in _PRINTS_NO_FILE
        for each in attempt.commands
    )
    if not workers or printing or not _is_plain(signature, workers, output):
        return None
    return Failure(signature, _blame(workers, signature, output), hidden=True)


def _is_plain(signature: Signature, workers: Sequence[Command], output: str) -> bool:
    if signature.type in (_E.FAILED_CHECK, _E.CODE_ERROR):
        return any(map(purpose_of, workers))
    if shows_a_pass(output) or signature.type is _E.SILENT:
        return False
    return signature.type is not _E.OTHER or _PLAINLY_AN_ERROR.match(signature.message) is not None


def _named(commands: Sequence[Command], signature: Signature) -> Command | None:
    """The command that the error itself names."""
    subject = signature.subject
    for command in commands:
        if signature.type is _E.COMMAND_NOT_FOUND:
            if subject == command.program:
                return command
            if subject in command.wrappers:
                return replace(command, words=command.wrappers + command.words, wrappers=())
        elif signature.type is _E.MISSING_PATH:
            if subject in command.values:
                return command
        elif signature.type is _E.BAD_OPTION and signature.message.startswith(
            f"{command.program}:"
        ):
            return command
    return None


def _blame(commands: Sequence[Command], signature: Signature, output: str) -> Command | None:
    if named := _named(commands, signature):
        return named
    outer = [each for each in commands if not each.nested] or list(commands)
    speaking = [
        each for each in outer if re.match(rf"{re.escape(each.program)}\b", signature.message)
    ]
    doing = [each for each in speaking or outer if not each.looks and not each.piped]
    suspects = doing or speaking or [each for each in outer if not each.piped] or outer
    suspects = [each for each in suspects if not each.masked] or suspects
    if len(suspects) < 2:
        return suspects[0] if suspects else None
    # In `a && b && c`, the last one that left a trace is the one that stopped the line.
    for text in (signature.message, output):
        words = set(re.findall(r"[\w:.-]*\w", text)) | set(re.findall(r"\w+", text))
        for command in reversed(suspects):
            others = {word for each in suspects if each is not command for word in each.values}
            if words & ({*command.values, command.program} - others):
                return command
    return suspects[-1]
