"""Turns each failure in a run into an occurrence of its cause."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from woodshed.core.events import Action, ToolCall
from woodshed.core.findings import Occurrence
from woodshed.core.runs import Run
from woodshed.core.signatures import ErrorType
from woodshed.core.text import one_line
from woodshed.loop.diagnose.attempts import Attempt, Failure
from woodshed.loop.diagnose.costs import Meter
from woodshed.loop.diagnose.failures import causes
from woodshed.loop.diagnose.failures.causes import ORDINARY, relative, relative_path
from woodshed.loop.diagnose.failures.folders import drift, folder_of
from woodshed.loop.diagnose.failures.recoveries import WINDOW, Aftermath, aftermath_of

_E = ErrorType
DRIFT = (_E.WRONG_FOLDER, "drift")
UNTOUCHED = "untouched"
"""In a cause: an error in a file that the run did not edit."""
HOOK_SAYS = "hook_says"
"""In an occurrence's details: the words with which a hook refused the call."""

_HOOK_REFUSAL = re.compile(r"(?s)PreToolUse:\S+ hook error: \[(?P<script>.*)\]: (?P<said>.*)")
_MAX_HOOK_CHARS = 200
_MENDED_BY_EDITS = (*ORDINARY, _E.OTHER, _E.MISSING_MODULE, _E.UNKNOWN_TASK)
_ONLY_ASKS = ("ls", "test", "stat", "find", "rm", "du", "wc")
_SCRATCH = re.compile(r"/(?:private/)?(?:tmp|var)/|.*[\\/]Temp[\\/]|\$")


@dataclass
class Sightings:
    run: Run
    attempts: Sequence[Attempt]
    meter: Meter

    def __iter__(self) -> Iterator[Occurrence]:
        for position, attempt in enumerate(self.attempts):
            seen = set()
            for failure in attempt.failures:
                if (found := self._sighting(position, failure)) and found.cause not in seen:
                    seen.add(found.cause)
                    yield found

    @cached_property
    def _edited(self) -> set[str]:
        """The names of the files that the run changed, with a tool or a script."""
        calls = [each.call for each in self.attempts]
        paths = [path for call in calls if call.action is Action.EDIT for path in call.paths]
        scripts = (call.command or "" for call in calls)
        for script in filter(re.compile(r"sed -i|<<|> ").search, scripts):
            paths += re.findall(r"[\w.-]+\.\w+", script)
        return set(map(causes.file_name, paths))

    def _sighting(self, position: int, failure: Failure) -> Occurrence | None:
        attempt, folder = self.attempts[position], self.run.folder
        if (cause := causes.cause_of(attempt.call, failure, folder)) is None:
            return None
        subject = failure.signature.subject
        if cause[0] is _E.MISSING_PATH and (path := causes.missing_path(attempt.call, failure)):
            if drifted := drift(path, self.attempts, position, failure, folder):
                end = drifted[1].index if drifted[1] else None
                return self._occurrence(attempt, failure, DRIFT, end, subject=drifted[0])
            only_asks = failure.command and failure.command.program in _ONLY_ASKS
            if only_asks or _SCRATCH.match(relative_path(path, folder)):
                return None
            cause, subject = (cause[0], causes.portable(cause[1])), causes.portable(cause[1])
        later = self.attempts[position + 1 : position + 1 + WINDOW]
        after = aftermath_of(attempt, failure, later, folder)
        if after.edited_away and cause[0] in _MENDED_BY_EDITS:
            return None
        if cause[0] in ORDINARY and cause[0] is not _E.MISSING_PATH:
            if file := causes.untouched_file(failure, self._edited):
                cause = (_E.CODE_ERROR, UNTOUCHED, file)
            elif not after.recoveries:
                return None
        if cause[0] in (_E.TOO_LARGE, _E.UNREAD_FILE) and attempt.call.paths:
            subject = relative_path(attempt.call.paths[0], folder)
        return self._occurrence(attempt, failure, cause, after.recovered_at, after, subject)

    def _occurrence(
        self,
        attempt: Attempt,
        failure: Failure,
        cause: tuple[str, ...],
        end: int | None,
        after: Aftermath | None = None,
        subject: str | None = None,
    ) -> Occurrence:
        call, folder, after = attempt.call, self.run.folder, after or Aftermath()
        known = failure.signature.cause
        details: dict[str, Any] = {
            "retried": after.retried,
            "bypass": after.bypass,
            "hidden": failure.hidden,
            "known": known.name if known and cause != DRIFT else None,
            "subject": subject and one_line(relative(subject, folder), 200),
            "folder": folder_of(call, failure.command, folder).removesuffix("."),
            "powershell": attempt.in_powershell,
            HOOK_SAYS: _hook_says(call) if known and known.name == "hook-denial" else None,
        }
        if failure.command is None:
            message = causes.tool_message(call, failure.signature.message)
            details |= {"tool": call.tool, "message": message}
        action = failure.command.text if failure.command else _describe(attempt)
        return Occurrence(
            cause=cause,
            run=self.run.id,
            event=call.id,
            at=call.at,
            action=relative(action, folder)[:600],
            result=relative(failure.signature.message, folder),
            cost=self.meter.charge(cause, attempt.index, end),
            recoveries=tuple(after.recoveries),
            details={name: value for name, value in details.items() if value},
        )


def _hook_says(call: ToolCall) -> str | None:
    """Its message, or what its script echoes. A command or a plugin could print the same words."""
    refusal = _HOOK_REFUSAL.match(call.output or "")
    if not refusal or call.exit_code is not None or call.tool.startswith("mcp__"):
        return None
    echoed = re.findall(r"""echo ['"]([^'"$]+)['"]""", refusal["script"])
    said = refusal["said"].strip()
    if said == "No stderr output":
        said = echoed[0] if len(echoed) == 1 else ""
    said = re.sub(r"^[A-Z]{4,}: ", "", one_line(said))
    return said if len(said.split()) > 2 and len(said) <= _MAX_HOOK_CHARS else None


def _describe(attempt: Attempt) -> str:
    call = attempt.call
    short = [
        f"{name}={value}"
        for name, value in call.arguments.items()
        if str(value) in (call.output or "") and len(str(value)) > 2
    ]
    return one_line(" ".join([call.tool, *(call.paths or short)]), 200)
