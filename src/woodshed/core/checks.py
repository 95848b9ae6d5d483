"""Reads the verdicts of test runners, linters, type checkers and builds."""

import re
from enum import StrEnum
from functools import lru_cache

from woodshed.core import shell
from woodshed.core.clues import Clues
from woodshed.core.events import ToolCall
from woodshed.core.records import Record
from woodshed.core.text import one_line


class Purpose(StrEnum):
    TEST = "test"
    TYPES = "types"
    LINT = "lint"
    BUILD = "build"


class Check(Record, frozen=True, kw_only=True):
    purpose: Purpose
    passed: bool
    summary: str


_WORDS = {
    Purpose.TEST: "test tests pytest unittest jest vitest mocha rspec phpunit ctest tox nox bats "
    "nextest e2e runtests",
    Purpose.TYPES: "mypy pyright tsc typecheck typechecks pyre ty",
    Purpose.LINT: "lint ruff flake8 pylint eslint biome clippy rubocop shellcheck vet oxlint",
    Purpose.BUILD: "build compile gcc clang javac rustc",
}
_PURPOSES = {word: purpose for purpose, words in _WORDS.items() for word in words.split()}
_ANY_WORD = Clues([rf"(?:^|[^a-z])(?:{'|'.join(_PURPOSES)})(?:$|[^a-z])"])
_NOT_CHECKS = {"git", "gh", "mkdir", "chmod", "pip", "pip3", "brew", "apt", "apt-get"}

_FAILED = re.compile(
    r"^.{0,40}?\b[1-9]\d* (?:failed|failing|failures?|fail|errors?)\b.*"
    r"|^(?:\[\S+\] )?(?:--- FAIL:|FAIL\b|FAILED\b|not ok \d|test result: FAILED|# fail [1-9]"
    r"|BUILD FAIL|.{0,10}BUILD FAILURE|[1-9]\d* issues?:|make(?:\[\d+\])?: \*\*\*|ERROR task failed"
    r"|error(?:\[E\d+\])?: (?:could not compile|aborting)|Failed to compile).*"
    r"|^.{0,200}\berror TS\d+.*",
    re.MULTILINE,
)
_FAILED_CLUE = Clues([re.sub(r"\.\{0,\d+\}\??", ".*", _FAILED.pattern)])
_RUNNER = re.compile(r"task failed|\*\*\*")
_PASSED = re.compile(
    r"^.{0,40}?\b(?:[1-9]\d* (?:passed|passing|pass)|0 (?:issues|errors|failures))\b.*"
    r"|^(?:\[\S+\] )?(?:ok\s|OK\b|PASS\b|All checks passed|Success: no issues|test result: ok"
    r"|.{0,10}BUILD SUCCESS|\s*Finished .*target|# fail 0|.{0,5}[Cc]ompiled successfully).*",
    re.MULTILINE,
)


@lru_cache(maxsize=256)
def purpose_of(command: shell.Command) -> Purpose | None:
    if command.looks or command.edits or command.program in _NOT_CHECKS:
        return None
    if not {"install", "add", "remove"}.isdisjoint(command.name):
        return None
    script = command.values[1:2] if command.program in ("sh", "bash") else ()
    named = (*command.name, *(path.rpartition("/")[2] for path in script))
    words = (word for part in named for word in re.split(r"[:._-]", part))
    return next((_PURPOSES[word] for word in words if word in _PURPOSES), None)


def failure_summary(output: str) -> str | None:
    """The last verdict in the output; a task runner's only if the check gave none itself."""
    if not _FAILED_CLUE.found_in(output):
        return None
    verdicts = sorted(_FAILED.findall(output), key=lambda line: not _RUNNER.search(line))
    return one_line(verdicts[-1], 160) if verdicts else None


def shows_a_pass(output: str) -> bool:
    return _PASSED.search(output) is not None


def checks_of(call: ToolCall) -> list[Check]:
    """The output outranks an exit status of 0, which a pipe may have put there."""
    command = call.command or ""
    if call.status is None or call.rejected or call.running or call.collateral:
        return []
    if not _ANY_WORD.found_in(command):
        return []
    ran = {purpose: each for each in shell.parse(command) if (purpose := purpose_of(each))}
    if not ran:
        return []
    output = call.output or ""
    certain = call.exit_code == 0 and not any(each.masked for each in ran.values())
    if not certain and (summary := failure_summary(output)):
        return [Check(purpose=_blamed(list(ran), summary), passed=False, summary=summary)]
    passes = _PASSED.findall(output)
    if call.failed:
        if passes or call.exit_code in (126, 127):
            return []  # Something else in the line failed, or the check never started.
        return [
            Check(purpose=next(iter(ran)), passed=False, summary=f"exit status {call.exit_code}")
        ]
    if not certain and not passes:
        return []
    summary = one_line(passes[-1], 160) if passes else "exit status 0"
    return [Check(purpose=purpose, passed=True, summary=summary) for purpose in ran]


def _blamed(purposes: list[Purpose], summary: str) -> Purpose:
    about_tests = re.search(r"(?i)fail(?:ed|ing)?\b(?<!task failed)", summary)
    if about_tests and Purpose.TEST in purposes:
        return Purpose.TEST
    return next((each for each in purposes if each is not Purpose.TEST), purposes[0])
