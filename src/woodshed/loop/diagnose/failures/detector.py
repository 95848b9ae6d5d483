"""Finds calls that fail for the same cause in several runs."""

from collections.abc import Iterator, Sequence
from typing import Any

from woodshed.core.detectors import History
from woodshed.core.events import Event
from woodshed.core.findings import Finding, FindingKind, Occurrence, RecoveryKind
from woodshed.core.records import fingerprint
from woodshed.core.runs import Run
from woodshed.core.signatures import ErrorType, tells_of_error
from woodshed.core.text import code, count, one_line
from woodshed.loop.diagnose.attempts import Attempt, attempts_of
from woodshed.loop.diagnose.costs import Meter
from woodshed.loop.diagnose.evidence import count_runs, finding_of, grouped
from woodshed.loop.diagnose.failures import fixes
from woodshed.loop.diagnose.failures.causes import ORDINARY, cause_of, relative, tool_message
from woodshed.loop.diagnose.failures.recoveries import WINDOW, aftermath_of
from woodshed.loop.diagnose.failures.templates import first_command, fixed_words
from woodshed.loop.diagnose.failures.votes import agreed_recovery

_E = ErrorType
_TITLES = {
    _E.COMMAND_NOT_FOUND: "{cause} is not installed, but the agent keeps calling it",
    _E.MISSING_MODULE: "{subject} cannot import {cause}",
    _E.MISSING_PATH: "The agent looks for {cause}, which is not there",
    _E.UNREAD_FILE: "Files are edited before they are read",
    _E.TIMEOUT: "{subject} times out",
    _E.SILENT: "{subject} fails without a message",
}


class FailureDetector:
    name = "failure"
    version = 1

    def scan(self, run: Run, events: Sequence[Event]) -> Iterator[Occurrence]:
        attempts, meter = attempts_of(events), Meter(events)
        for position, attempt in enumerate(attempts):
            call, failure = attempt.call, attempt.failure
            if failure is None or (cause := cause_of(call, failure, run.folder)) is None:
                continue
            later = attempts[position + 1 : position + 1 + WINDOW]
            after = aftermath_of(attempt, failure, later, run.folder)
            if after.edited_away and cause[0] in (*ORDINARY, _E.OTHER, _E.MISSING_MODULE):
                continue
            if cause[0] in ORDINARY and cause[0] != _E.MISSING_PATH and not after.recoveries:
                continue
            details = {"retried": after.retried, "bypass": after.bypass, "hidden": failure.hidden}
            if failure.command is None:
                details |= {
                    "tool": call.tool,
                    "message": tool_message(call, failure.signature.message),
                }
            yield Occurrence(
                cause=cause,
                run=run.id,
                event=call.id,
                at=call.at,
                action=relative(
                    failure.command.text if failure.command else _describe(attempt), run.folder
                ),
                result=relative(failure.signature.message, run.folder),
                cost=meter.charge(cause, attempt.index, after.recovered_at),
                recoveries=tuple(after.recoveries),
                details={name: value for name, value in details.items() if value},
            )

    def conclude(self, occurrences: Sequence[Occurrence], history: History) -> Iterator[Finding]:
        for cause, group in grouped(occurrences, lambda each: each.cause).items():
            if count_runs(group) < history.min_runs:
                continue
            if _holds_everywhere(group):
                scopes = {"": group}
            else:
                scopes = grouped(group, lambda each: each.project)
            for project, members in scopes.items():
                if finding := self._finding(
                    fingerprint(self.name, project, cause), members, history
                ):
                    yield finding

    def _finding(self, key: str, group: Sequence[Occurrence], history: History) -> Finding | None:
        cause, runs = group[0].cause, count_runs(group)
        flaky = count_runs(each for each in group if "retried" in each.details) * 2 >= runs
        if runs < history.min_runs:
            return None
        fields: dict[str, Any] = {"id": key, "kind": FindingKind.FAILURE, "detector": self.name}
        if rule := fixes.shell_rule(cause):
            return finding_of(group, history, title=rule[0], fix=rule[1], **fields)
        if flaky:
            return None
        agreement = agreed_recovery(group)
        fix = fixes.fix_of(group, agreement) if agreement else None
        if fix is None and not _stands_without_fix(group, history.min_runs):
            return None
        no_fix = None if fix else _why_no_fix(group)
        if fix is None or fix.kind is RecoveryKind.VARIANT:
            worked, worked_since = _runs_where_it_worked(group, history)
            if worked_since or (worked > runs and fix is None):
                return None
            if worked > runs:
                agreement = fix = None
                no_fix = f"The same command worked in {count(worked, 'other run')}."
        recovered = (
            {each.event: recovery for each, recovery in agreement.pairs} if agreement else {}
        )
        title = _TITLES.get(ErrorType(cause[0]), "{subject} fails with {message}").format(
            cause=code(cause[1], 60),
            subject=code(fixes.subject_of(group), 60),
            message=code(fixes.message_of(group), 90),
        )
        return finding_of(group, history, recovered, title=title, fix=fix, no_fix=no_fix, **fields)


def _describe(attempt: Attempt) -> str:
    call = attempt.call
    short = [
        f"{name}={value}"
        for name, value in call.arguments.items()
        if str(value) in (call.output or "") and len(str(value)) > 2
    ]
    return one_line(" ".join([call.tool, *(call.paths or short)]), 200)


def _holds_everywhere(group: Sequence[Occurrence]) -> bool:
    """Whether the cause lies in the shell, the client or the machine, and not in one project."""
    cause = group[0].cause
    if fixes.shell_rule(cause) or ("tool" in group[-1].details and cause[0] != _E.MISSING_PATH):
        return True
    agreement = agreed_recovery(group)
    return agreement is not None and fixes.fix_of(group, agreement).personal


def _stands_without_fix(group: Sequence[Occurrence], min_runs: int) -> bool:
    kind = group[0].cause[0]
    if kind in ORDINARY:
        return False
    if kind == _E.OTHER:
        return tells_of_error(group[-1].result) or count_runs(group) > min_runs
    return True


def _why_no_fix(group: Sequence[Occurrence]) -> str:
    if bypass := next((each.details["bypass"] for each in group if "bypass" in each.details), None):
        return f"Only {code(bypass, 60)} got past it, and that is too blunt to teach."
    if any(recovery.affinity >= 0.3 for each in group for recovery in each.recoveries):
        return "The runs do not agree on what works instead."
    return "No run shows anything that worked instead."


def _runs_where_it_worked(group: Sequence[Occurrence], history: History) -> tuple[int, bool]:
    """In how many other runs the command worked, and whether it has since it last failed."""
    failed = [first_command(each.action) for each in group[-20:] if "tool" not in each.details]
    if not failed:
        return 0, False
    words, last = fixed_words(failed) | {failed[-1].values[0]}, group[-1].at
    exact = {(each.values, each.assignments) for each in failed}
    # Without a subcommand or a missing program, only the very same line says anything.
    broad = group[0].cause[0] == _E.COMMAND_NOT_FOUND or (
        len(failed[-1].name) > 1 and len(words) > 1
    )
    flags = frozenset().union(*(each.flags for each in failed))
    affected, worked, since = {each.root for each in group}, set(), False
    for run, call in history.calls({each.project for each in group}, " ".join(failed[-1].name[:2])):
        attempt = Attempt(call, 0)
        if run.root in affected or call.failed or call.running or not attempt.worked:
            continue
        for command in attempt.commands:
            alike = broad and words <= set(command.values) and command.flags <= flags
            alike = alike and command.values[0] == failed[-1].values[0] and not command.assignments
            if (alike or (command.values, command.assignments) in exact) and not command.masked:
                worked.add(run.root)
                since = since or bool(last and call.at and call.at > last)
    return len(worked), since
