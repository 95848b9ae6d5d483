"""Judges whether one command is another go at what a failed one tried."""

import re

from woodshed.core.checks import purpose_of
from woodshed.core.shell import Command

_BYPASS = re.compile(
    r"(?:^|\s)(?:sudo|doas|--no-verify|--force(?:-\S+)?|--insecure|--no-gpg-sign|--admin|--hard"
    r"|--break-system-packages|--no-check-certificate|--dangerously\S*|--passWithNoTests"
    r"|--no-sandbox|--skip-(?:tests?|checks?|hooks?)|-DskipTests|HUSKY=0|LEFTHOOK=0|SKIP=\S+"
    r"|NODE_TLS_REJECT_UNAUTHORIZED=0|GIT_SSL_NO_VERIFY=\S+|core\.hooksPath=\S+)(?:\s|$)"
    r"|^git (?:push|add|clean|checkout)\b.* -\w*f\b|^git commit\b.* -n\b|^curl\b.* -\w*k\b"
    r"|^rm -\w*r|^chmod (?:-R )?777|^p?kill"
)
_SELECTORS = set(
    "-k -m -t -g -u -x -run -short --lf --last-failed --deselect --ignore --grep --filter "
    "--skip --exclude --fix --write --update --updateSnapshot --update-snapshots "
    "--snapshot-update --testNamePattern --testPathPattern --collect-only --co --dry-run".split()
)


def bypasses(command: Command) -> bool:
    """It gets past a safeguard, or destroys something. That is never taught."""
    return _BYPASS.search(command.text) is not None


def same(first: Command, second: Command) -> bool:
    return (first.values, first.assignments) == (second.values, second.assignments)


def same_program(first: Command, second: Command) -> bool:
    """`python3` for `python`, or `gsed` for `sed`: what one machine happens to call it."""
    old, new = (each.values[0].rstrip("0123456789.") for each in (first, second))
    return first.values[0] != second.values[0] and old in (new, new.removeprefix("g"))


def narrows(failed: Command, other: Command) -> bool:
    """It passes by checking less, or by rewriting what it checks."""
    return purpose_of(failed) is not None and bool(
        (other.flags - failed.flags) & _SELECTORS - {"-m"}
    )


def only_wraps(failed: Command, other: Command) -> bool:
    """The same job in full, under another program, a runner, a variable or one more option."""
    moved = failed.program == other.program
    if (moved or len(failed.values) > 1) and failed.values[1:] == other.values[1:]:
        return failed.looks or not other.looks
    if other.values[-len(failed.values) :] == failed.values:
        return failed.looks or not other.looks
    added = [value for value in other.values if value not in failed.values]
    whole = set(failed.values) < set(other.values) and failed.name == other.name
    options = all(value.startswith("-") or value.isdigit() for value in added)
    return whole and options and not narrows(failed, other)


def checks_the_same(failed: Command, other: Command) -> bool:
    """Another way into the same kind of check, such as `make test` for `pytest`, in full."""
    picks = set(other.values[len(other.name) :]) - set(failed.values)
    purpose = purpose_of(failed)
    return (
        purpose is not None
        and purpose == purpose_of(other)
        and failed.name != other.name
        and not picks
    )


def suggested(command: Command, error_output: str) -> bool:
    """The error itself says to run it."""
    name = re.escape(" ".join(command.name))
    hint = rf"(?i)\b(?:use|try|run|running|did you mean)\b[^\n]{{0,20}}\s*[\s`'\"]{name}(?![\w:-])"
    return re.search(hint, error_output) is not None


def affinity(failed: Command, other: Command, error_output: str) -> float:
    """From 0, for an unrelated command, to 1, for the same one under another name."""
    if other.program == "cd" or (other.looks and not failed.looks):
        return 0
    if same_program(failed, other) or only_wraps(failed, other):
        return 1
    if failed.name == other.name:
        return 0.8 if failed.flags != other.flags else 0.3
    if other.name != failed.name[: len(other.name)] and suggested(other, error_output):
        return 0.9
    purposes = purpose_of(failed), purpose_of(other)
    if all(purposes):
        return 0.6 if purposes[0] == purposes[1] else 0
    pieces = _pieces(failed)
    shared = len(pieces & _pieces(other)) / max(len(pieces), 1)
    return round(max(0.7 * shared, 0.3 if failed.program == other.program else 0.05), 2)


def key_of(failed: Command, other: Command) -> tuple[str, ...]:
    """What is new in the other command, without the operands that differ from run to run."""
    new = [other.values[0], *(word for word in other.name[1:] if word not in failed.values)]
    new += sorted(
        each.partition("=")[0] for each in set(other.assignments) - set(failed.assignments)
    )
    if failed.name == other.name and failed.values[0] == other.values[0] and len(new) == 1:
        new += sorted(other.flags - failed.flags) or sorted(
            f"no {flag}" for flag in failed.flags - other.flags
        )
        if len(new) == 1:
            new += [value for value in other.values if value not in failed.values]
    return tuple(new)


def _pieces(command: Command) -> set[str]:
    return {
        piece for value in command.values for piece in re.findall(r"[a-z0-9]+", value[:40].lower())
    }
