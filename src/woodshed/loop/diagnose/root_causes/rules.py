"""Root causes that follow from the kind of error and the actions before it."""

import posixpath
from collections.abc import Sequence

from msgspec.structs import replace

from woodshed.core.events import Action, ToolCall
from woodshed.core.findings import Recovery, RecoveryKind
from woodshed.core.plans.refinement import REMEDIES
from woodshed.core.records import fingerprint, now
from woodshed.core.root_causes import RULES, Remedy, RootCause
from woodshed.core.runs import Run
from woodshed.core.signatures import ErrorType
from woodshed.core.text import code, one_line
from woodshed.loop.diagnose.attempts import Attempt
from woodshed.loop.diagnose.failures.causes import missing_path, relative, relative_path
from woodshed.loop.diagnose.failures.recoveries import WINDOW, aftermath_of
from woodshed.loop.diagnose.graph.traces import mentions

_E, _R = ErrorType, Remedy
_NO_FAULT = {_E.REJECTED, _E.COLLATERAL}
_ABOUT_CODE = {_E.CODE_ERROR, _E.FAILED_CHECK}
KNOWN = 0.5
"""Below this confidence the rules have only a guess."""

_RULES: dict[ErrorType, tuple[str, Remedy, str, float]] = {
    _E.COMMAND_NOT_FOUND: (
        "{subject} is not installed, or not on the PATH.",
        _R.PREPARE,
        "Install it first, or call it through the project's runner.",
        0.8,
    ),
    _E.MISSING_MODULE: (
        "The module {subject} is not installed where the command ran.",
        _R.PREPARE,
        "Install the dependencies first, or use the project's environment.",
        0.8,
    ),
    _E.MISSING_PATH: (
        "{subject} is not where the agent looked.",
        _R.FIX_ARGUMENT,
        "Find the file first, and correct the path.",
        0.7,
    ),
    _E.UNKNOWN_TASK: (
        "The project has no such task or subcommand.",
        _R.REPLACE,
        "List the tasks that exist, and run one of them.",
        0.8,
    ),
    _E.BAD_OPTION: (
        "The program does not take that option.",
        _R.FIX_ARGUMENT,
        "Read its help, and correct the option.",
        0.8,
    ),
    _E.SHELL_SYNTAX: (
        "The shell read the line in another way than was meant.",
        _R.FIX_ARGUMENT,
        "Quote the argument.",
        0.8,
    ),
    _E.SERVICE_DOWN: ("A local service was not running.", _R.PREPARE, "Start it first.", 0.7),
    _E.OUTAGE: (
        "A service was down, or limited the rate of requests.",
        _R.RETRY,
        "Retry, with growing waits.",
        0.7,
    ),
    _E.TIMEOUT: (
        "The command ran past its time limit.",
        _R.OTHER,
        "Narrow it, or allow it more time.",
        0.5,
    ),
    _E.PERMISSION: (
        "The agent may not do that here.",
        _R.OTHER,
        "Use a place or a command that it may.",
        0.6,
    ),
    _E.CONFLICT: (
        "The branch and its upstream have both changed.",
        _R.PREPARE,
        "Merge or rebase, and resolve the conflicts.",
        0.7,
    ),
    _E.UNREAD_FILE: ("The file was edited before it was read.", _R.PREPARE, "Read it first.", 0.9),
    _E.STALE_EDIT: (
        "The file no longer holds the text that the edit expected.",
        _R.PREPARE,
        "Read it again first.",
        0.8,
    ),
    _E.CODE_ERROR: ("The code has an error.", _R.EDIT, "Correct it where the message points.", 0.4),
    _E.FAILED_CHECK: (
        "The code does not pass its check.",
        _R.EDIT,
        "Correct what the check reports.",
        0.4,
    ),
}
_UNKNOWN = ("No rule knows this error.", _R.OTHER, "Read the error, and what came before it.", 0.2)
_WORKED = {
    _R.PREPARE: "Use {use} first.",
    _R.REPLACE: "Run {use} instead.",
    _R.FOLDER: "Run it from {use}.",
    _R.FIX_ARGUMENT: "Use the path {use}.",
    _R.OTHER: "Give it the argument {use}.",
}


def decisive_failure(attempts: Sequence[Attempt]) -> Attempt | None:
    """The first failure that the run never got past: later ones are often its symptoms.

    If it got past them all, the last.
    """
    failed = [(place, each) for place, each in enumerate(attempts) if _is_fault(each)]
    last_worked = {
        job: place for place, each in enumerate(attempts) if each.worked for job in _jobs(each)
    }
    for place, attempt in failed:
        if last_worked.get(_failed_job(attempt), -1) < place:
            later = attempts[place + 1 : place + 1 + WINDOW]
            if _recovery(attempt, later, None)[0] is None:
                return attempt
    return failed[-1][1] if failed else None


def explain(run: Run, attempts: Sequence[Attempt], failed: Attempt) -> RootCause:
    call, failure = failed.call, failed.failure
    assert failure is not None
    place = next(index for index, each in enumerate(attempts) if each is failed)
    signature = failure.signature
    cause, kind, remedy, confidence = _RULES.get(signature.type, _UNKNOWN)
    subject = missing_path(call, failure) or signature.subject
    action = relative(failure.command.text if failure.command else describe(call), run.folder)
    report = RootCause(
        id=fingerprint(run.id, call.id, RULES),
        run=run.id,
        project=run.project,
        at=now(),
        by=RULES,
        failure_event=call.id,
        failed_action=action,
        error_type=signature.type,
        error=relative(signature.message, run.folder),
        root_cause=cause.format(subject=code(relative(subject, run.folder)) if subject else "It"),
        culprit_event=call.id,
        culprit_action=one_line(action, 300),
        remedy_kind=kind,
        remedy=remedy,
        confidence=confidence,
    )
    if blamed := _earlier_culprit(failed, attempts[:place], run.folder):
        culprit, why, confidence = blamed
        report = replace(
            report,
            root_cause=why,
            culprit_event=culprit.id,
            culprit_action=one_line(relative(describe(culprit), run.folder), 300),
            confidence=confidence,
        )
    return _with_remedy(report, failed, attempts[place + 1 : place + 1 + WINDOW], run.folder)


def describe(call: ToolCall) -> str:
    return call.command or " ".join((call.tool, *call.paths))


def _with_remedy(
    report: RootCause, failed: Attempt, later: Sequence[Attempt], folder: str | None
) -> RootCause:
    """What the run itself shows to work outranks general advice."""
    recovery, retried = _recovery(failed, later, folder)
    if recovery:
        kind = REMEDIES[recovery.kind]
        report = replace(report, remedy_kind=kind, use=recovery.text, replaces=recovery.replaces)
        remedy = _WORKED[kind].format(use=code(recovery.text)) + " That worked in this run."
    elif retried:
        report = replace(report, remedy_kind=_R.RETRY)
        remedy = "Retry: the same call worked a moment later."
    elif failed.failure and failed.failure.hidden and report.remedy_kind is not _R.RETRY:
        remedy = f"{report.remedy} Check the output too: the exit status hid this failure."
        return replace(report, remedy_kind=_R.CHECK_OUTPUT, remedy=remedy)
    else:
        return report
    if report.root_cause == _UNKNOWN[0]:
        report = replace(report, root_cause=f"It failed with {code(report.error, 120)}.")
    return replace(report, remedy=remedy, confidence=max(report.confidence, 0.6))


def _recovery(
    failed: Attempt, later: Sequence[Attempt], folder: str | None
) -> tuple[Recovery | None, bool]:
    assert failed.failure is not None
    after = aftermath_of(failed, failed.failure, later, folder)
    plain = [
        each
        for each in after.recoveries
        if each.affinity >= 0.5 or each.kind is RecoveryKind.PREREQUISITE
    ]
    return max(plain, key=lambda each: each.affinity, default=None), after.retried


def _earlier_culprit(
    failed: Attempt, before: Sequence[Attempt], folder: str | None
) -> tuple[ToolCall, str, float] | None:
    failure, output = failed.failure, failed.call.output or ""
    assert failure is not None
    kind, job = failure.signature.type, _failed_job(failed)
    if path := missing_path(failed.call, failure):
        for each in reversed(before):
            removers = (one for one in each.commands if one.program in ("rm", "mv"))
            gone = (one.values[1 : -1 if one.program == "mv" else None] for one in removers)
            names = {relative_path(name, folder) for values in gone for name in values}
            if each.worked and relative_path(path, folder) in names:
                return each.call, f"An earlier command removed {code(path)}.", 0.9
    if kind not in _ABOUT_CODE:
        return None
    passed = [place for place, each in enumerate(before) if each.worked and job in _jobs(each)]
    edits = [each.call for each in before[passed[-1] if passed else 0 :] if each.edits]
    named = {posixpath.basename(path) for path, _ in mentions(output, folder)}
    error = code(failure.signature.message, 120)
    for edit in reversed(edits):
        touched = edit.paths if edit.action is Action.EDIT else (edit.command or "").split()
        if files := named & set(map(posixpath.basename, touched)):
            return edit, f"An edit to {code(min(files))} led to {error}.", 0.8
    if edits and passed:
        return edits[-1], f"The check passed before the latest edits, and now gives {error}.", 0.6
    return None


def _is_fault(attempt: Attempt) -> bool:
    """For a search or a status check, failing is a way of answering."""
    failure = attempt.failure
    if failure is None or failure.signature.type in _NO_FAULT:
        return False
    vague = failure.signature.type in (_E.SILENT, _E.OTHER, _E.MISSING_PATH)
    looks = attempt.call.action in (Action.READ, Action.SEARCH)
    return not (vague and (failure.command.looks if failure.command else looks))


def _jobs(attempt: Attempt) -> list[tuple[str, ...]]:
    return [each.name for each in attempt.commands] or [(attempt.call.tool,)]


def _failed_job(attempt: Attempt) -> tuple[str, ...]:
    command = attempt.failure.command if attempt.failure else None
    return command.name if command else (attempt.call.tool,)
