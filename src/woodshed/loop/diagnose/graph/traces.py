"""Traces each failure of a run to the code that it names, and notes what mended it.

Runs are read when the graph is used, each one once, so `improve` pays nothing for it.
"""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from woodshed.core.events import Action, Event
from woodshed.core.findings import Occurrence, RecoveryKind
from woodshed.core.runs import Run
from woodshed.core.signatures import ErrorType, normalise
from woodshed.core.text import code, one_line
from woodshed.loop.diagnose.attempts import Attempt, attempts_of
from woodshed.loop.diagnose.failures.causes import NEVER_A_MISTAKE, relative, relative_path
from woodshed.loop.diagnose.failures.recoveries import WINDOW, aftermath_of
from woodshed.store import events, runs, scans
from woodshed.store.database import Store, Transaction
from woodshed.store.schema import chunks

_NAME, _VERSION = "graph", "2"
_SOURCE_PATH = re.compile(
    r"(?<![\w@~./\\-])((?:[A-Za-z]:)?[\w@~./\\-]+\.(?:pyi?|[cm]?[jt]sx?|go|rs))\b"
    r'(?:(?::|\(|", line )(\d+))?'
)
_DIAGNOSTIC = re.compile(r"(?m)^(?:\[\S+\] )?\s*(\S+\.\w+[:(]\d+)(?:[:,]\d+)?\)?: (.+)")
_NOT_OURS = re.compile(r"site-packages|node_modules|/lib/python\d|/pkg/mod/|\.cargo/|/rustc/")
_MAX_PLACES = 6
_MAX_ERRORS = 20
_CALLS_TO_MEND = 30
_RECOVERED = {
    RecoveryKind.VARIANT: "using {} instead",
    RecoveryKind.PREREQUISITE: "running {} first",
    RecoveryKind.FOLDER: "running it from {}",
    RecoveryKind.PATH: "using the path {}",
    RecoveryKind.ARGUMENT: "giving the argument {}",
}
_NOT_ABOUT_CODE = {
    *NEVER_A_MISTAKE - {ErrorType.STALE_EDIT},
    ErrorType.SILENT,
    ErrorType.UNREAD_FILE,
}


def catch_up(store: Store, projects: tuple[str, ...]) -> None:
    with store.read() as db:
        seen, revisions = scans.revisions(db, _NAME, _VERSION), runs.revisions(db)
        due = [run for run in runs.field(db, projects) if seen.get(run.id) != revisions[run.id]]
    for chunk in chunks(due, 100):
        with store.read() as db:
            done = [
                scans.Scan(
                    detector=_NAME,
                    version=_VERSION,
                    run=run.id,
                    revision=revisions[run.id],
                    occurrences=list(trace(run, list(events.of_run(db, run.id)))),
                )
                for run in chunk
            ]
        with store.write() as db:
            scans.put(db, list(map(scans.row_of, done)))


def traces(db: Transaction, projects: tuple[str, ...]) -> list[Occurrence]:
    known = {run.id: run for run in runs.field(db, projects)}
    found = scans.occurrences(db, _NAME)
    return [replace(each, root=known[each.run].root) for each in found if each.run in known]


def traces_in(db: Transaction, run_ids: set[str]) -> list[Occurrence]:
    """Read afresh, for a question about a few runs that must not wait for all the others."""
    found = filter(None, (runs.get(db, each) for each in sorted(run_ids)))
    return [
        replace(each, root=run.root)
        for run in found
        for each in trace(run, list(events.of_run(db, run.id)))
    ]


def mentions(text: str, folder: str | None) -> list[tuple[str, int | None]]:
    """The source files in a message, with their lines. Those with a line tell more."""
    found = [
        (relative_path(path, folder).replace("\\", "/"), int(line) if line else None)
        for path, line in _SOURCE_PATH.findall(relative(text, folder))
        if not _NOT_OURS.search(path)
    ]
    return list(dict.fromkeys([each for each in found if each[1]] or found))[-_MAX_PLACES:]


def trace(run: Run, happened: Sequence[Event]) -> Iterator[Occurrence]:
    attempts = attempts_of(happened)
    for position, attempt in enumerate(attempts):
        call, failure = attempt.call, attempt.failure
        if failure is None or failure.signature.type in _NOT_ABOUT_CODE:
            continue
        action = failure.command.text if failure.command else call.tool
        errors = _errors(failure.signature.message, call.output or "", run.folder)
        named = mentions(" ".join((action, *call.paths)), run.folder)
        errors = {message: places or named for message, places in errors.items() if places or named}
        later = attempts[position + 1 : position + 1 + _CALLS_TO_MEND]
        worked = _what_worked(attempt, later, run.folder) if errors else None
        for message, places in errors.items():
            yield Occurrence(
                cause=(failure.signature.type, normalise(message)),
                run=run.id,
                event=call.id,
                at=call.at,
                action=one_line(relative(action, run.folder), 200),
                result=one_line(message, 300),
                details={"places": places, "worked": worked},
            )


def _errors(
    message: str, output: str, folder: str | None
) -> dict[str, list[tuple[str, int | None]]]:
    """A compiler or a linter reports several errors, each at its own place."""
    if not _DIAGNOSTIC.match(message):
        return {relative(message, folder): mentions(output, folder)}
    errors: dict[str, list[tuple[str, int | None]]] = {}
    for place, text in _DIAGNOSTIC.findall(output)[:_MAX_ERRORS]:
        errors.setdefault(relative(text, folder), []).extend(mentions(place, folder))
    return errors


def _what_worked(failed: Attempt, later: Sequence[Attempt], folder: str | None) -> str | None:
    assert failed.failure is not None
    after = aftermath_of(failed, failed.failure, later[:WINDOW], folder)
    best = max(after.recoveries, key=lambda each: each.affinity, default=None)
    # A check that passes in another form has not mended the code.
    if best and best.affinity >= 0.5 and failed.failure.signature.type is not ErrorType.CODE_ERROR:
        return _RECOVERED[best.kind].format(code(best.text, 120))
    broken, edited = failed.failure.command, dict[str, None]()
    for attempt in later if broken else ():
        if attempt.call.action is Action.EDIT and attempt.edits:
            edited |= dict.fromkeys(relative_path(path, folder) for path in attempt.call.paths)
        elif broken and attempt.worked and broken.name in (each.name for each in attempt.commands):
            return f"an edit to {', '.join(map(code, list(edited)[:3]))}" if edited else None
    return None
