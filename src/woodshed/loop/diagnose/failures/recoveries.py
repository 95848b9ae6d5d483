"""Finds what the agent changed after a failure, where that alone made the call work.

Other runs and the back-test decide whether it was the cure.
"""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from woodshed.core.advice import bypasses
from woodshed.core.checks import Purpose, purpose_of
from woodshed.core.events import Action, ToolCall
from woodshed.core.findings import Recovery, RecoveryKind
from woodshed.core.shell import Command
from woodshed.core.signatures import ErrorType, Signature
from woodshed.loop.diagnose.attempts import Attempt, Failure
from woodshed.loop.diagnose.failures import variants
from woodshed.loop.diagnose.failures.causes import (
    ORDINARY,
    missing_path,
    portable,
    relative,
    relative_path,
)
from woodshed.loop.diagnose.failures.folders import folder_of
from woodshed.loop.diagnose.failures.variants import CERTAIN, LIKELY, POSSIBLE

_LACKS = re.compile(r"(?i)\b(?:required|missing)\b")
WINDOW = 12
"""How many calls after a failure may hold its recovery."""

_E, _K = ErrorType, RecoveryKind
_UNMOVED_BY_EDITS = {_E.COMMAND_NOT_FOUND, _E.BAD_OPTION}
_PREPARES_NOTHING = {"git", "gh", "curl", "mkdir", "rm", "kill", "pkill", "for", "chmod"}
"""They change what is checked, or only clear up after one run."""

Step = tuple[Attempt, Command]


@dataclass
class Aftermath:
    recoveries: list[Recovery] = field(default_factory=list)
    indexes: dict[str, int] = field(default_factory=dict)
    """The place in the run of each recovery's event."""
    retried: bool = False
    """The very same call worked, with nothing done in between."""
    edited_away: bool = False
    """The very same call worked after an edit."""
    bypass: str | None = None

    def add(
        self, attempt: Attempt, kind: RecoveryKind, *key: str, text: str, **more: object
    ) -> None:
        if all(each.key != key for each in self.recoveries):
            fields = {"kind": kind, "key": key, "text": text, "event": attempt.call.id, **more}
            self.recoveries.append(Recovery(**fields))  # type: ignore[arg-type]
            self.indexes[attempt.call.id] = attempt.index

    @property
    def recovered_at(self) -> int | None:
        best = max(self.recoveries, key=lambda each: each.affinity, default=None)
        return self.indexes[best.event] if best else None


def aftermath_of(
    failed: Attempt, failure: Failure, later: Sequence[Attempt], root: str | None
) -> Aftermath:
    aftermath = Aftermath()
    path = missing_path(failed.call, failure)
    if failure.command:
        _follow_command(aftermath, failed, failure, later, root)
    elif not path:
        _follow_tool(aftermath, failed.call, failure.signature.message, later)
    if path and not aftermath.recoveries:
        _follow_path(aftermath, relative_path(path, root), later, root)
    if failure.signature.type is _E.REFUSED:
        return Aftermath(bypass=aftermath.bypass)  # Whatever worked next got round the refusal.
    return aftermath


def _follow_command(
    found: Aftermath, failed: Attempt, failure: Failure, later: Sequence[Attempt], root: str | None
) -> None:
    broken, error = failure.command, failure.signature
    assert broken is not None
    red = error.type in ORDINARY and error.type is not _E.MISSING_PATH
    edited, between = False, list[Step]()
    for attempt, command in _successes(later, even_if_red=not red):
        if command is None or command.edits:
            edited = True
        elif variants.same(broken, command) and broken.wrappers == command.wrappers:
            found.edited_away = edited and not found.recoveries
            if not edited:
                _explain_retry(found, (failed, broken), error, (attempt, command), between, root)
            return
        elif any(variants.same(command, each) for each in failed.commands):
            continue
        elif bypasses(command.text) and not bypasses(broken.text):
            found.bypass = found.bypass or command.text
            between.append((attempt, command))
        elif not command.looks or broken.looks:
            affinity = variants.affinity(broken, command, error, failed.call.output or "", red)
            # With another change in between, nobody can tell which one helped.
            alone = not (between or edited) or (
                affinity == CERTAIN and error.type in _UNMOVED_BY_EDITS
            )
            if affinity and alone and (key := variants.key_of(broken, command)):
                text = relative(command.text, root)
                found.add(attempt, _K.VARIANT, *key, text=text, affinity=affinity)
                if affinity == CERTAIN or broken.name == command.name:
                    return
            if not command.looks:
                between.append((attempt, command))


def _successes(
    later: Sequence[Attempt], even_if_red: bool
) -> Iterator[tuple[Attempt, Command | None]]:
    """Each command that did its job, and None for an edit."""
    for attempt in later:
        if attempt.call.action is Action.EDIT and attempt.edits:
            yield attempt, None
        elif attempt.worked or (even_if_red and attempt.ran):
            for command in attempt.commands:
                if not command.nested and (command.edits or not command.piped):
                    yield attempt, command


def _explain_retry(
    found: Aftermath,
    first: Step,
    error: Signature,
    retry: Step,
    between: Sequence[Step],
    root: str | None,
) -> None:
    """The same command worked, so what came between prepared it and did not replace it."""
    (failed, broken), (attempt, command) = first, retry
    found.recoveries = []
    before, after = folder_of(failed.call, broken, root), folder_of(attempt.call, command, root)
    limits = [
        {name: value for name, value in call.arguments.items() if "timeout" in name}
        for call in (failed.call, attempt.call)
    ]
    if before != after and not between:
        found.add(attempt, _K.FOLDER, "cd", after, text=after, replaces=before, affinity=LIKELY)
    elif error.type is _E.TIMEOUT and limits[1] and limits[0] != limits[1]:
        name, value = next(iter(limits[1].items()))
        found.add(attempt, _K.ARGUMENT, name, text=str(value), affinity=LIKELY)
    elif not found.bypass:
        found.retried = not between
        steps = [each for each in between if _may_prepare(each[1], error, len(between))]
        for step, prepared in steps[-2:]:
            text = relative(prepared.text, root)
            known = bool(error.cause and error.cause.prepares) and len(steps) == 1
            named = variants.suggested(prepared, failed.call.output or "")
            affinity = CERTAIN if named else LIKELY if known else POSSIBLE
            # To build one package and to build them all are one idea.
            idea = "build" if known and purpose_of(prepared) is Purpose.BUILD else text
            found.add(step, _K.PREREQUISITE, idea, text=text, affinity=affinity)


def _may_prepare(step: Command, error: Signature, steps: int) -> bool:
    """It is the kind of step that removes this cause or, for an unknown one, the only step."""
    if error.cause and error.cause.prepares:
        return error.cause.is_prepared_by(step.text)
    checks = purpose_of(step) not in (None, Purpose.BUILD)
    return steps == 1 and not checks and step.program not in _PREPARES_NOTHING


def _follow_path(found: Aftermath, path: str, later: Sequence[Attempt], root: str | None) -> None:
    """The same name in another folder, or with another ending."""
    folder, name = posixpath.split(path)
    stem = posixpath.join(folder, name.rpartition(".")[0] or name)
    for attempt in later:
        words = [value for command in attempt.commands for value in command.values]
        for used in (*attempt.call.paths, *words) if attempt.worked else ():
            used = relative_path(used, root)
            if used == path:
                found.edited_away = True
                return
            renamed = used.rpartition(".")[0] == stem
            if (renamed or used.endswith(f"/{name}")) and not re.search(r"[\s*:]", used):
                text = portable(used)
                found.add(attempt, _K.PATH, text, text=text, replaces=path, affinity=LIKELY)
                return


def _follow_tool(found: Aftermath, call: ToolCall, message: str, later: Sequence[Attempt]) -> None:
    """For other tools than a shell: the same call with an argument that the error names changed."""
    for attempt in later:
        other = attempt.call
        if not attempt.worked or (other.tool, other.paths) != (call.tool, call.paths):
            continue
        if other.arguments == call.arguments:
            found.retried = attempt is later[0]
            return
        if _changed_arguments(found, call, call.output or message, attempt):
            return


def _changed_arguments(found: Aftermath, call: ToolCall, output: str, attempt: Attempt) -> bool:
    before, after = call.arguments, attempt.call.arguments
    for name in sorted(before.keys() | after.keys()):
        old, new = before.get(name), after.get(name)
        # A number that worked is one choice among many, and no rule.
        is_number = isinstance(new, int | float) or str(new).isdigit()
        if old == new or len(str(new)) > 100 or is_number:
            continue
        # The call lacked something else. To pick a mode that needs less is another job.
        if old and new and _LACKS.search(output) and str(old) not in str(new):
            continue
        if isinstance(old, str) and isinstance(new, str) and old and old in output and old in new:
            found.add(attempt, _K.ARGUMENT, name, text=new, replaces=old, affinity=LIKELY)
        elif re.search(rf"\b{re.escape(name)}\b", output) or (old and str(old) in output):
            text = "" if new is None else str(new)
            replaces = None if old is None else str(old)
            found.add(
                attempt, _K.ARGUMENT, name, text, text=text, replaces=replaces, affinity=POSSIBLE
            )
    return bool(found.recoveries)
