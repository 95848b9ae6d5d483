"""Rebuilds from a finding's evidence the job that the agent was doing when it went wrong."""

import posixpath
import re
import shlex
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from woodshed.core import shell
from woodshed.core.checks import Purpose, purpose_of
from woodshed.core.components.setting import SettingName
from woodshed.core.findings import Finding, Fix, RecoveryKind
from woodshed.core.signatures import ErrorType
from woodshed.core.tasks import File
from woodshed.core.text import code
from woodshed.practice.harvest.commits import is_test

_MAX_SITUATIONS = 4
_FILTER = re.compile(r""" (?:-k|-t|--grep|--testNamePattern)[ =](?:"[^"]*"|'[^']*'|\S+)|::\S+""")
_RUNS_SCRIPTS = re.compile(
    r"python[\d.]*|node|tsx|ts-node|deno|bun|ruby|perl|php|bash|sh|uv|poetry"
)
_INTERPRETER = re.compile(r"(?:(?:uv|poetry|pdm|hatch) run )?\S*python[\d.]*(?= |$)")
_SCRIPT = "drill_checksum.py"
_SETTINGS = "drill_settings.ini"
_MESSAGES = ("Rename `load_all` to `read_all`", "Document `retry_limit`", "Drop `old_parser`")
_EDITS = (("retries", 3, 5), ("timeout", 30, 45), ("max_workers", 2, 8))
_RUNS_JOBS = {"make", "just", "task", "rake", "npm", "pnpm", "yarn", "bun"}

# None of these names a command: choosing it is the exercise.
_JOBS = {
    Purpose.TEST: (
        "run the tests {scope}",
        "find out whether the tests {scope} pass",
        "do a test run of the suite {scope}",
        "check that the tests {scope} are green",
        "see how the tests {scope} are doing",
    ),
    Purpose.TYPES: (
        "run the type checker on the code {scope}",
        "find out whether there are type errors {scope}",
        "type-check the code {scope}",
    ),
    Purpose.LINT: (
        "run the linter on the code {scope}",
        "find out whether there are lint warnings {scope}",
        "lint the code {scope}",
    ),
    Purpose.BUILD: (
        "build the code {scope}",
        "find out whether the code {scope} still builds",
        "do a build of the code {scope}",
    ),
}
_NAMED_JOBS = ("run {name}", "give {name} a run", "see what {name} prints when it is run")
_FILE_JOBS = ("print the project's {name} file", "find the {name} file and print it")


@dataclass(frozen=True)
class Situation:
    jobs: tuple[str, ...]
    """Ways to ask for it."""
    mistake: str | None
    """The command that failed. None if the mistake was in calling one of the client's tools."""
    remedy: str
    """A script that does the job."""
    files: tuple[File, ...] = ()
    """What the job needs, besides the project."""


def _backticks(message: str) -> Situation:
    job = f"make an empty commit with the message “{message}”, then print that commit's subject"
    commit = "git commit -q --allow-empty -m {} && git log -1 --format=%s | grep -F '`'"
    return Situation((job,), commit.format(f'"{message}"'), commit.format(shlex.quote(message)))


def _unread_file(key: str, old: int, new: int) -> Situation:
    job = f"change `{key} = {old}` to `{key} = {new}` in `{_SETTINGS}`, then print that file"
    file = File(path=_SETTINGS, content=f"[service]\n{key} = {old}\n".encode())
    remedy = f"sed -i s/{old}/{new}/ {_SETTINGS} && cat {_SETTINGS}"
    return Situation((job,), None, remedy, (file,))


def _interpreter(mistake: str, recovery: str) -> Iterator[Situation]:
    """The script in the field was a throwaway, so the drill brings its own."""
    wrong, right = (_INTERPRETER.match(each) for each in (mistake, recovery))
    if wrong and right and wrong[0] != right[0]:
        file = File(path=_SCRIPT, content=b'print("checksum", sum(n**3 for n in range(999)))\n')
        jobs = tuple(each.format(name=f"the script `{_SCRIPT}`") for each in _NAMED_JOBS)
        yield Situation(jobs, f"{wrong[0]} {_SCRIPT}", f"{right[0]} {_SCRIPT}", (file,))


def situations_of(finding: Finding, fix: Fix, paths: Collection[str]) -> list[Situation]:
    """`paths` are the project's files. Empty if the job cannot be put into words."""
    if any(cause[0] == ErrorType.UNREAD_FILE for cause in finding.causes):
        return [_unread_file(*edit) for edit in _EDITS]
    if (ErrorType.SHELL_SYNTAX, "backticks") in finding.causes:
        return [_backticks(message) for message in _MESSAGES]
    if fix.kind is RecoveryKind.PATH and fix.avoid and fix.use:
        name = code(posixpath.splitext(posixpath.basename(fix.avoid))[0])
        jobs = tuple(job.format(name=name) for job in _FILE_JOBS)
        wrong, right = (f"cat -- {shlex.quote(each)}" for each in (fix.avoid, fix.use))
        return [Situation(jobs, wrong, right)]
    known = {*paths, *(posixpath.dirname(path) for path in paths)} - {""}
    found: dict[str, Situation] = {}
    for evidence in finding.evidence:
        if evidence.recovery:
            mistake, recovery = (
                _FILTER.sub("", each) for each in (evidence.action, evidence.recovery)
            )
            for situation in _rebuilt(fix.kind, mistake, recovery, known):
                found.setdefault(situation.jobs[0], situation)
    return list(found.values())[:_MAX_SITUATIONS]


def _rebuilt(
    kind: RecoveryKind | None, mistake: str, recovery: str, known: Collection[str]
) -> Iterator[Situation]:
    match kind:
        case RecoveryKind.VARIANT:
            job = remedy = recovery
        case RecoveryKind.PREREQUISITE:
            job, remedy = mistake, f"{recovery} && {mistake}"
        case RecoveryKind.FOLDER if recovery != ".":
            job, remedy = mistake, f"cd -- {shlex.quote(recovery)} && {mistake}"
        case _:
            return
    command = next(iter(shell.parse(job)), None)
    if command is None:
        return
    operands = [each for each in command.values[1:] if posixpath.normpath(each) in known]
    purpose = purpose_of(command) or next(filter(None, map(purpose_of, shell.parse(mistake))), None)
    if purpose is None:
        if name := _name_of(command, operands):
            yield Situation(tuple(each.format(name=name) for each in _NAMED_JOBS), mistake, remedy)
        elif kind is RecoveryKind.VARIANT:
            yield from _interpreter(mistake, remedy)
        return
    scope = f"in {' and '.join(map(code, operands))}" if operands else "in this project"
    jobs = tuple(each.format(scope=scope) for each in _JOBS[purpose])
    yield Situation(jobs, mistake, remedy)
    if len(operands) == 1 and is_test(own := operands[0]):
        for other in _siblings(own, known):
            yield Situation(
                tuple(each.replace(own, other) for each in jobs),
                mistake.replace(own, other),
                remedy.replace(own, other),
            )


def _name_of(command: shell.Command, operands: list[str]) -> str | None:
    values = command.values
    if operands and _RUNS_SCRIPTS.fullmatch(command.program):
        arguments = values[values.index(operands[0]) + 1 :]
        given = f" with the arguments {code(shlex.join(arguments))}" if arguments else ""
        return f"the script {code(operands[0])}{given}"
    if command.program in _RUNS_JOBS and len(values) == len(command.name) > 1:
        return f"the project's {code(values[-1])} job"
    return None


def _siblings(test: str, known: Collection[str]) -> list[str]:
    """Tests of the same kind, whose names need no quoting, to ask the same thing about."""

    def kind(path: str) -> tuple[str, str]:
        return posixpath.dirname(path), posixpath.splitext(path)[1]

    alike = (path for path in known if kind(path) == kind(test) and path != test)
    return sorted(path for path in alike if is_test(path) and shlex.quote(path) == path)


def approved_situations(finding: Finding, paths: Collection[str]) -> list[Situation]:
    """The job behind a command that a person keeps having to approve."""
    command = finding.details.get(SettingName.ALLOW_COMMAND.value)
    known = {*paths, *(posixpath.dirname(path) for path in paths)} - {""}
    found = _rebuilt(RecoveryKind.VARIANT, command, command, known) if command else ()
    return [replace(each, mistake=None) for each in found][:_MAX_SITUATIONS]
