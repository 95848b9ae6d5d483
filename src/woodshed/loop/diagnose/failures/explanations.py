"""Says what a cause is and, where that follows from the cause alone, what cures it."""

import posixpath
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from woodshed.core.causes.catalogue import Catalogue, Cause
from woodshed.core.findings import Fix, Occurrence, RecoveryKind
from woodshed.core.signatures import ErrorType
from woodshed.core.text import code
from woodshed.loop.diagnose.attempts import BACKTICKS
from woodshed.loop.diagnose.evidence import count_runs, grouped
from woodshed.loop.diagnose.failures.fixes import message_of, subject_of
from woodshed.loop.diagnose.failures.sightings import DRIFT, HOOK_SAYS, UNTOUCHED
from woodshed.loop.diagnose.failures.templates import first_command

_E = ErrorType
_KNOWN = "This follows from how the shell, the client or the program works."
_OUTSIDE = re.compile(r"[/~]|[A-Za-z]:|\.\.")
_GUESSES_TO_WARN = 4
_REFUSED_READS_TO_REPORT = 40

MANIFEST = "manifest"
"""In a finding's details: a program, and the project file that it did not find."""
_MANIFESTS = {
    "go.mod": r"main module|go\.mod",
    "package.json": r"package\.json|MANIFEST",
    "Cargo.toml": r"Cargo\.toml",
    "pyproject.toml": r"pyproject\.toml",
    "pom.xml": r"no POM",
    "Gemfile": r"Gemfile",
    "pubspec.yaml": r"pubspec",
}

_FAILS = "{command} fails with {message}"
_BY_TYPE = {
    _E.COMMAND_NOT_FOUND: (
        "{subject} is not installed, but the agent keeps calling it",
        "Install {subject}, or write down what to run instead.",
    ),
    _E.MISSING_MODULE: (
        "{command} cannot import {subject}",
        "Install or build {subject} when a checkout is set up, or remove what still imports it.",
    ),
    _E.MISSING_VARIABLE: (
        _FAILS,
        "Give {subject} a value where {command} loads its settings, or write down how to get one.",
    ),
    _E.SERVICE_DOWN: (_FAILS, "Write down how to start the service."),
    _E.REFUSED: ("{command} is refused: {message}", None),
    _E.TIMEOUT: ("{command} times out", None),
    _E.SILENT: ("{command} fails without a message", None),
}


@dataclass(frozen=True)
class Explanation:
    title: str
    fix: Fix | None = None
    advice: str | None = None
    """For a person."""
    complete: bool = False
    """No cure is to be looked for in the runs."""
    minor: bool = False
    minor_without_fix: bool = False
    only: list[Occurrence] | None = None
    """Those that it speaks of, if not all. The others are not counted."""
    details: Mapping[str, object] = field(default_factory=dict)


def explain(group: Sequence[Occurrence], catalogue: Catalogue) -> Explanation:
    cause = Counter(each.cause for each in group).most_common(1)[0][0]
    if DRIFT in {each.cause for each in group}:
        return _drift(group)
    if cause == (_E.SHELL_SYNTAX, BACKTICKS):
        return _backticks()
    if cause[1:2] == (UNTOUCHED,):
        return _untouched(group)
    if cause[0] == _E.REFUSED and (by_hook := _refused_by_hook(group)):
        return by_hook
    if special := _SPECIAL.get(cause[0]):
        return special(group)
    known = catalogue.by_name.get(group[-1].details.get("known", ""))
    if known and known.title:
        return _from_catalogue(known, group)
    title, advice = _BY_TYPE.get(ErrorType(cause[0]), (_FAILS, None))
    if "subject" not in group[-1].details:
        title, advice = (_FAILS, None) if "{subject}" in f"{title}{advice}" else (title, advice)
    elif cause[0] == _E.COMMAND_NOT_FOUND and not any(cause[1] in each.action for each in group):
        title = "{command} needs {subject}, which is not installed"
    return Explanation(
        _filled(title, group),
        advice=advice and _filled(advice, group),
        details=_wanted_manifest(group) if cause[0] == _E.WRONG_FOLDER else {},
    )


def _from_catalogue(known: Cause, group: Sequence[Occurrence]) -> Explanation:
    fix = known.fix and Fix(
        text=_filled(known.fix, group),
        basis=_KNOWN,
        exact=bool(known.avoid and known.use),
        kind=RecoveryKind.VARIANT if known.avoid else None,
        avoid=known.avoid,
        use=known.use,
        personal=known.personal,
        agents=tuple(sorted({each.source for each in group})) if known.client else (),
    )
    advice = known.advice and _filled(known.advice, group)
    title = _filled(known.title or "", group)
    return Explanation(title, fix or None, advice, complete=bool(fix), minor=known.minor)


def _subjects(group: Sequence[Occurrence], least: int = 1) -> list[str]:
    """Those that at least so many runs met, the commonest first."""
    by_subject = grouped(group, lambda each: str(each.details.get("subject", "")))
    runs = Counter({name: count_runs(found) for name, found in by_subject.items() if name})
    return [name for name, number in runs.most_common() if number >= least]


def _listed(names: Sequence[str], joined_by: str = "and") -> str:
    *others, last = (code(name, 90) for name in names)
    return f"{', '.join(others)} {joined_by} {last}" if others else last


def _filled(text: str, group: Sequence[Occurrence]) -> str:
    subjects = _subjects(group) or ["it"]
    values = {
        "subject": lambda: code(min(subjects, key=lambda each: len(each) > 40), 60),
        "subjects": lambda: _listed(subjects[:3]),
        "command": lambda: code(subject_of(group), 60),
        "message": lambda: code(message_of(group), 100),
    }
    return re.sub(rf"\{{({'|'.join(values)})\}}", lambda found: values[found[1]](), text)


def _backticks() -> Explanation:
    text = (
        "Never put backticks inside a double-quoted shell argument: the shell runs them. "
        "Use single quotes, or pass the text in a file or a `<<'EOF'` heredoc."
    )
    title = "Backticks inside double quotes get run by the shell"
    return Explanation(title, Fix(text=text, basis=_KNOWN), complete=True)


def _drift(group: Sequence[Occurrence]) -> Explanation:
    drifted = [each for each in group if each.cause == DRIFT]
    folders = (_subjects(drifted, 2) or _subjects(drifted))[:2]
    text = (
        f"The shell's working directory is often not where you expect, as after a `cd` into "
        f"{_listed(folders, 'or')}. Use absolute paths, or start the command with "
        '`cd "$(git rev-parse --show-toplevel)"` and give paths from the root.'
    )
    basis = "In each run the path was there, seen from another folder."
    title = "Commands and relative paths fail, because the shell is in another working directory"
    fix = Fix(text=text, basis=basis)
    return Explanation(title, fix, complete=True, details=_wanted_manifest(group))


def _wanted_manifest(group: Sequence[Occurrence]) -> dict[str, object]:
    """The project file that the commonest program did not find. The checkout knows its places."""
    wanted = Counter(
        (first_command(each.action).program, manifest)
        for each in group
        for manifest, sign in _MANIFESTS.items()
        if each.cause != DRIFT and re.search(sign, each.result)
    )
    return {MANIFEST: list(wanted.most_common(1)[0][0])} if wanted else {}


def _untouched(group: Sequence[Occurrence]) -> Explanation:
    title = _filled("{command} fails in code that the run did not touch: {message}", group)
    advice = "Mend or silence the error, so that each run does not have to rule it out again."
    return Explanation(title, advice=advice)


def _missing_path(group: Sequence[Occurrence]) -> Explanation:
    paths = _subjects(group) or [group[0].cause[1]]
    if len(paths) > 1:
        folder = code(posixpath.commonpath(paths), 70)
        title = f"The agent looks for files under {folder} that are not there"
        advice = (
            f"Correct the instructions or skills that name paths such as {code(paths[0], 100)}."
        )
        return Explanation(title, advice=advice, complete=True)
    path = code(paths[0], 70)
    title = f"The agent looks for {path}, which is not there"
    of_a_plugin = str(group[-1].details.get("tool", "")).startswith("mcp__")
    if count_runs(group) < _GUESSES_TO_WARN or _OUTSIDE.match(paths[0]) or of_a_plugin:
        return Explanation(title, minor_without_fix=count_runs(group) < _GUESSES_TO_WARN)
    fix = Fix(
        text=f"There is no {path} in this repository: leave it out of reads and searches.",
        basis="No run found it.",
        kind=RecoveryKind.PATH,
        avoid=paths[0],
    )
    return Explanation(title, fix)


def _too_large(group: Sequence[Occurrence]) -> Explanation:
    files = [path for path in _subjects(group, 2) if not _OUTSIDE.match(path)][:3]
    if not files:
        title = "Logs and other files are too large to read whole, and the read is refused"
        return Explanation(title, complete=True, minor=True)
    verb, them = ("is", "it") if len(files) == 1 else ("are", "them")
    names = _listed([posixpath.basename(path.replace("\\", "/")) for path in files])
    fix = Fix(
        text=f"{_listed(files)} {verb} too large to read whole. Search {them} for what you need, "
        "and read that part with `offset` and `limit`.",
        basis="The client refused to read each of them whole in several runs.",
        agents=tuple(sorted({each.source for each in group})),
    )
    named = [each for each in group if each.details.get("subject") in files]
    title = f"Reads of {names} are refused as too large"
    # The error itself says what to do, so each one costs only a call.
    minor = len(named) < _REFUSED_READS_TO_REPORT
    return Explanation(title, fix, complete=True, minor=minor, only=named)


def _unread(group: Sequence[Occurrence]) -> Explanation:
    """The client's own error teaches the general rule. Only a project's sibling files are news."""
    siblings: Counter[str] = Counter()
    for in_run in grouped(group, lambda each: each.root).values():
        paths = {str(each.details.get("subject", "")) for each in in_run}
        names = Counter(posixpath.basename(path) for path in paths)
        siblings.update(name for name, number in names.items() if number > 2)
    copied = [name for name, runs in siblings.most_common(2) if runs > 1]
    if not copied:
        title = "Edits are refused because the file has not been read"
        return Explanation(title, complete=True, minor=True)
    fix = Fix(
        text=f"When one change goes into every copy of {_listed(copied, 'or')}, first read a "
        "few lines of each, with `limit`, in one batch. A search is no read, and each edit of an "
        "unread file fails.",
        basis="Whole batches of such edits were refused in several runs.",
        agents=tuple(sorted({each.source for each in group})),
    )
    title = f"Batches of edits to the copies of {code(copied[0])} are refused as unread"
    named = [e for e in group if posixpath.basename(e.details.get("subject", "")) in copied]
    return Explanation(title, fix, complete=True, only=named)


def _refused_by_hook(group: Sequence[Occurrence]) -> Explanation | None:
    """To do what the user's hook asks is no way round it."""
    said = Counter(each.details.get(HOOK_SAYS) for each in group).most_common(1)[0][0]
    same = [each for each in group if each.details.get(HOOK_SAYS) == said]
    if not said or count_runs(same) < 2:
        return None
    command = code(subject_of(same), 60)
    fix = Fix(
        text=f"Before {command}, meet the rule of the hook that otherwise refuses it: “{said}”",
        basis="These are the hook's own words.",
        agents=tuple(sorted({each.source for each in same})),
    )
    title = f"{command} is refused by a hook: “{said}”"
    return Explanation(title, fix, complete=True, only=same)


_SPECIAL = {
    _E.MISSING_PATH.value: _missing_path,
    _E.TOO_LARGE.value: _too_large,
    _E.UNREAD_FILE.value: _unread,
}
