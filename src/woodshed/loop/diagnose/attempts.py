"""A run's calls one command line at a time, and which part of each one failed."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from woodshed.core import shell
from woodshed.core.causes.catalogue import Catalogue, built_in
from woodshed.core.checks import purpose_of, shows_a_pass
from woodshed.core.clues import Clues
from woodshed.core.events import Action, Event, Status, ToolCall
from woodshed.core.shell import Command
from woodshed.core.signatures import ErrorType, Signature, signature_of, signatures_in

_E = ErrorType
_MAY_MASK = re.compile(r"[|;\n`]|\$\(")
_MAY_HAVE_FAILED = Clues([r"(?i:error|fatal|panic|exception|fail)|ERR|issues?:"])
_PLAINLY_AN_ERROR = re.compile(
    r"(?:[\w.-]+:? )?(?:error|fatal|panic|ERR!|ERR_\w+|[\w.]+(?:Error|Exception))\b", re.IGNORECASE
)
_PRINTS_FILES = frozenset(
    "cat head tail less more grep egrep rg ag awk sed nl jq yq diff bat Get-Content "
    "Select-String".split()
)
_PRINTS_LOGS = frozenset("diff log logs show view blame grep".split())
_HOUSEKEEPING = {("git", "add"), ("git", "fetch"), ("export",), ("source",), ("mkdir",)}
_RED = (_E.FAILED_CHECK, _E.CODE_ERROR)
_WINDOWS_FOLDER = re.compile(r"[A-Za-z]:[\\/]")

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
    catalogue: Catalogue | None = None
    """The built-in one, unless the repository adds causes."""

    @property
    def in_powershell(self) -> bool:
        tool = self.call.tool.lower()
        on_windows = _WINDOWS_FOLDER.match(self.call.folder or "")
        return tool == "powershell" or bool(on_windows and tool != "bash")

    @cached_property
    def commands(self) -> tuple[Command, ...]:
        line = self.call.command or ""
        if "`" in line and self.in_powershell:
            line = re.sub(r"`\r?\n\s*|`[nrt]", " ", line).replace('`"', "'").replace("`", "")
        return shell.parse(line) if line else ()

    @cached_property
    def failures(self) -> tuple[Failure, ...]:
        """One line can hold several commands that fail apart. The most telling is first."""
        call = self.call
        if call.status is None:
            return ()
        if call.rejected or call.collateral or call.status is Status.TIMEOUT:
            signature = signature_of(call)
            return (Failure(signature, _blame(self.commands, signature, call.output or "")),)
        if not call.failed and not _may_hide_a_failure(self):
            return ()
        signatures = signatures_in(call.output or "", call.command, self.catalogue)
        if call.command and "`" in call.command and (ran := _backticks(self, signatures[0])):
            return (ran,)
        believed = [each for each in signatures if _is_believed(self, each)]
        if not believed:
            answer = Signature(_E.SILENT, "no message")
            return (Failure(answer, _blame(self.commands, answer, "")),) if call.failed else ()
        apart = [each for each in believed[1:] if each.cause and each.cause.trusted]
        return tuple(
            Failure(each, _blame(self.commands, each, call.output or ""), hidden=not call.failed)
            for each in (believed[0], *apart)
        )

    @property
    def failure(self) -> Failure | None:
        return self.failures[0] if self.failures else None

    @property
    def worked(self) -> bool:
        return self.call.status is not None and not self.failures

    @property
    def ran(self) -> bool:
        """It got as far as its job. A test run that reports red tests has."""
        failure = self.failure
        if failure and failure.command and failure.signature.type in _RED:
            return purpose_of(failure.command) is not None
        return self.worked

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


def _may_hide_a_failure(attempt: Attempt) -> bool:
    call = attempt.call
    if not call.command or not call.output:
        return False
    if call.exit_code is not None and not _MAY_MASK.search(call.command):
        return False
    catalogue = attempt.catalogue or built_in()
    return bool(_MAY_HAVE_FAILED.found_in(call.output) or catalogue.suspects(call.output))


def _backticks(attempt: Attempt, signature: Signature) -> Failure | None:
    """Markdown in a double-quoted argument: the shell runs it, and often still exits 0."""
    command = next((each for each in attempt.commands if each.backticks), None)
    complained = signature.type in (_E.COMMAND_NOT_FOUND, _E.SHELL_SYNTAX)
    if not command or not complained:
        return None
    if any(each.program == signature.subject and not each.nested for each in attempt.commands):
        return None
    signature = Signature(_E.SHELL_SYNTAX, signature.message, BACKTICKS)
    return Failure(signature, command, hidden=not attempt.call.failed)


def _is_believed(attempt: Attempt, signature: Signature) -> bool:
    """An error in a file or a log that was only printed is none."""
    call, cause, commands = attempt.call, signature.cause, attempt.commands
    if not call.command:
        return True
    if cause and cause.failed_only:
        return call.failed
    if (cause and cause.trusted) or _named(commands, signature):
        return True
    workers = [each for each in commands if not (each.looks or each.edits or each.piped)]
    if call.failed:
        speaks = re.match(r"(?i)(?:error|fatal)\b|[\w-]+: ", signature.message)
        return bool(workers or speaks or not any(map(_prints, commands)))
    workers = [each for each in workers if each.masked or call.exit_code is None]
    if not workers or any(map(_prints, commands)):
        return False
    if signature.type in _RED:
        return any(map(purpose_of, workers))
    if cause and (cause.title or cause.prepares):
        return True
    if shows_a_pass(call.output or "") or signature.type is _E.SILENT:
        return False
    return cause is not None or _PLAINLY_AN_ERROR.match(signature.message) is not None


def _prints(command: Command) -> bool:
    if command.piped or command.edits or command.nested:
        return False
    return command.program in _PRINTS_FILES or not _PRINTS_LOGS.isdisjoint(command.name[1:])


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
        elif signature.type is _E.BAD_OPTION and (
            signature.message.startswith(f"{command.program}:") or subject in command.flags
        ):
            return command
    return None


def _blame(commands: Sequence[Command], signature: Signature, output: str) -> Command | None:
    if named := _named(commands, signature):
        return named
    if (cause := signature.cause) and cause.command:
        commands = [each for each in commands if cause.fits(each.text)] or commands
    outer = [each for each in commands if not each.nested] or list(commands)
    speaking = [
        each for each in outer if re.match(rf"{re.escape(each.program)}\b", signature.message)
    ]
    doing = [each for each in speaking or outer if not each.looks and not each.piped]
    doing = [each for each in doing if each.name[:2] not in _HOUSEKEEPING] or doing
    suspects = doing or speaking or [each for each in outer if not each.piped] or outer
    if len(suspects) < 2:
        return suspects[0] if suspects else None
    # In `a && b && c`, the last one that left a trace is the one that stopped the line.
    for text in (signature.message, output):
        words = set(re.findall(r"[\w:.-]*\w", text)) | set(re.findall(r"\w+", text))
        for command in reversed(suspects):
            others = {word for each in suspects if each is not command for word in each.name}
            if words & (set(command.name) - others):
                return command
    return ([each for each in suspects if not each.masked] or suspects)[-1]
