"""Judges whether one command is another go at what a failed one tried."""

import re
from collections.abc import Sequence

from woodshed.core.checks import purpose_of
from woodshed.core.shell import Command
from woodshed.core.signatures import ErrorType, Signature

_E = ErrorType
_SELECTORS = set(
    "-k -t -g -u -x -run -short --lf --last-failed --deselect --ignore --grep --filter "
    "--skip --exclude --fix --write --update --updateSnapshot --update-snapshots --list --ui "
    "--snapshot-update --testNamePattern --testPathPattern --collect-only --co --dry-run".split()
)
_ANOTHER_WAY_IN = (_E.UNKNOWN_TASK, _E.COMMAND_NOT_FOUND, _E.WRONG_VERSION, _E.MISSING_VARIABLE)

CERTAIN, LIKELY, POSSIBLE = 1.0, 0.6, 0.3
"""How plainly a command is another go. One run's word is taken only for `CERTAIN`."""


def same(first: Command, second: Command) -> bool:
    return (first.values, first.assignments) == (second.values, second.assignments)


def same_program(first: Command, second: Command) -> bool:
    """`python3` for `python`, or `gsed` for `sed`: what one machine happens to call it."""
    old, new = (each.values[0].rstrip("0123456789.") for each in (first, second))
    return first.values[0] != second.values[0] and old in (new, new.removeprefix("g"))


def suggested(command: Command, error_output: str) -> bool:
    """The error itself says to run it."""
    name = re.escape(" ".join(command.name))
    hint = rf"(?i)\b(?:use|try|run|running|did you mean)\b[^\n]{{0,20}}\s*[\s`'\"]{name}(?![\w:-])"
    return re.search(hint, error_output) is not None


def launcher(failed: Command, other: Command) -> tuple[str, ...] | None:
    """The words that the other command has in place of the failed program, such as `uv run x`."""
    if same_program(failed, other) or (
        failed.program == other.program and failed.values[0] != other.values[0]
    ):
        return other.words[:1]
    places = [at for at, value in enumerate(other.values) if value.endswith(failed.program)]
    places = [at for at in places if re.split(r"[/\\]", other.values[at])[-1] == failed.program]
    if not places or not places[-1] or (other.looks and not failed.looks):
        return None
    end = places[-1] + 1
    same_job = other.values[end : end + 1] == failed.values[1:2]
    runs_it = not {"run", "exec", "x", "--", "-m", "npx", "bunx", "uvx"}.isdisjoint(
        other.values[:end]
    )
    return other.words[:end] if runs_it or (same_job and end == 2) else None


def affinity(failed: Command, other: Command, error: Signature, output: str, red: bool) -> float:
    """0 for an unrelated command. With `red`, the failure may be a check that found a fault."""
    if other.program == "cd" or (other.looks and not failed.looks) or _narrows(failed, other):
        return 0
    if launcher(failed, other):
        same_job = other.values[-len(failed.values) :][1:] == failed.values[1:]
        return CERTAIN if same_job or error.type is _E.COMMAND_NOT_FOUND else 0
    if _is_within(failed.values, other.values):
        added = [value for value in other.values if value not in failed.values]
        return CERTAIN if not added else 0 if red and _picks(failed, other) else LIKELY
    if not red and failed.name == other.name and failed.flags != other.flags:
        return _changed_flags(failed, other, error)
    if failed.name[: len(other.name)] != other.name and suggested(other, output):
        return CERTAIN
    return _another_way_in(failed, other, error, red)


def _changed_flags(failed: Command, other: Command, error: Signature) -> float:
    dropped = failed.flags - other.flags
    if error.type is _E.BAD_OPTION and error.subject:
        return CERTAIN if error.subject in dropped else 0
    operands = {value for value in failed.values if not value.startswith("-")}
    return LIKELY if operands <= set(other.values) else 0


def _another_way_in(failed: Command, other: Command, error: Signature, red: bool) -> float:
    """Such as `make test` for `pytest`."""
    purposes = purpose_of(failed), purpose_of(other)
    if failed.name == other.name or (all(purposes) and purposes[0] != purposes[1]):
        return 0
    if all(purposes):
        if error.type in _ANOTHER_WAY_IN:
            return LIKELY
        return 0 if _picks(failed, other) else POSSIBLE
    renamed = error.type is _E.UNKNOWN_TASK and failed.program == other.program
    return POSSIBLE if renamed and not red else 0


def _narrows(failed: Command, other: Command) -> bool:
    """It passes by checking less, or by rewriting what it checks."""
    return purpose_of(failed) is not None and bool((other.flags - failed.flags) & _SELECTORS)


def _picks(failed: Command, other: Command) -> bool:
    """It names files or tests that the failed command did not."""
    operands = set(other.values[len(other.name) :]) - set(failed.values)
    return any(not value.startswith("-") for value in operands)


def _is_within(part: Sequence[str], whole: Sequence[str]) -> bool:
    rest = iter(whole)
    return part[0] == whole[0] and all(word in rest for word in part)


def key_of(failed: Command, other: Command) -> tuple[str, ...]:
    """What is new in the other command, without the operands that differ from run to run."""
    new = sorted(
        each.partition("=")[0] + "=" for each in set(other.assignments) - set(failed.assignments)
    )
    if words := launcher(failed, other):
        return *new, *words
    new += [word for word in other.name if word not in failed.values]
    if failed.program == other.program:
        new += sorted(other.flags - failed.flags)
        new += sorted(f"no {flag}" for flag in failed.flags - other.flags) if not new else []
    return tuple(new or (value for value in other.values if value not in failed.values))
