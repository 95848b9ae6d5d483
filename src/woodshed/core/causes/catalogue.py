"""Recognises a known cause by what a call printed."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from importlib import resources
from typing import Annotated, Any

import msgspec

from woodshed.core.causes.error_types import ErrorType
from woodshed.core.records import Record

SHELL_PREFIX = (
    r"(?:\S*sh|\(eval\)|env|\S+\.\w+|\S*/\S+)(?::\d+|: line \d+|: \d+)?: "
    r"(?:eval: )?(?:line \d+: )?"
)
_SHORTHANDS = {
    "{shell}": SHELL_PREFIX,
    "{local}": r"(?:localhost|127\.0\.0\.1|::1\b|\.sock\b)",
    "{install}": r"\b(?:install|ci|sync|restore|bootstrap|setup|download)\b|^(?:yarn|\w*pm i)$",
    "{build}": r"\b(?:build|generate|codegen|gen|compile)\b",
}
_FILES = ("clients", "shells", "tools", "setup", "general")
"""The first cause that matches wins, so a cause comes before the symptoms that it brings."""


class Cause(Record, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """How to recognise one cause, and its cure if that is always the same.

    Texts may hold `{subject}`, `{subjects}`, `{command}` and `{message}`, filled from the runs.
    """

    name: str
    lines: Annotated[tuple[str, ...], msgspec.Meta(min_length=1)]
    """Patterns for one line of output. A group named `subject` says what the error is about."""
    example: str
    """Output that it must recognise."""
    type: ErrorType = ErrorType.OTHER
    command: str | None = None
    """A pattern that the command line must match too."""
    example_command: str = ""
    trusted: bool = False
    """The line is believed even where the command also printed a file or a log."""
    failed_only: bool = False
    """It counts only in a call that the client reported as failed."""
    title: str | None = None
    """With a title, all of its failures are one finding. Without, they are grouped by type."""
    each_subject: bool = False
    """With a title: one finding for each subject."""
    fix: str | None = None
    """For the agent. Without one, the cure is looked for in the runs."""
    avoid: str | None = None
    use: str | None = None
    """With `avoid`: the two commands, as a guard takes them. The back-test replays both."""
    advice: str | None = None
    """For a person."""
    prepares: str | None = None
    """A pattern for the commands that can remove the cause, such as an install."""
    personal: bool = False
    """The fix is about one machine, and not the project."""
    client: bool = False
    """The fix is about the client that it was seen in."""
    minor: bool = False
    """It is listed, and left out of the report."""

    def __post_init__(self) -> None:
        if (self.fix or self.advice) and not self.title:
            raise ValueError(f"The cause {self.name} has a cure, so it needs a title")

    @property
    def patterns(self) -> tuple[str, ...]:
        return tuple(filter(None, (*self.lines, self.command, self.prepares)))

    def fits(self, command: str | None) -> bool:
        return not self.command or bool(command and compiled(self.command).search(command))

    def is_prepared_by(self, command: str) -> bool:
        return bool(self.prepares and compiled(self.prepares).search(command))


class CauseFile(Record, frozen=True, kw_only=True, forbid_unknown_fields=True):
    cause: tuple[Cause, ...] = ()


class Catalogue:
    def __init__(self, causes: Sequence[Cause]) -> None:
        self.causes = causes
        self.by_name = {cause.name: cause for cause in reversed(causes)}
        self._patterns = [(cause, pattern) for cause in causes for pattern in cause.lines]

    @cached_property
    def _filter(self) -> Any:
        """Tries a pattern only where its literal words are. One automaton of all is far slower."""
        import re2

        patterns = re2.Filter()
        for _, pattern in self._patterns:
            # Lines lose a task runner's prefix and their indent before they are matched.
            loose = re.sub(r"(?<![\[\\])\^", "", _expanded(pattern.replace("{shell}", ": ")))
            patterns.Add(f"(?m){loose}")
        patterns.Compile()
        return patterns

    def suspects(self, output: str) -> Sequence[int]:
        """A quick first look, for `matches`. Empty for nearly all output."""
        return sorted(self._filter.Match(output.encode("utf-8", "replace")) or ())

    def matches(
        self, suspects: Sequence[int], lines: Sequence[str], command: str | None
    ) -> Iterator[tuple[Cause, str, str | None]]:
        """Each cause with its line and its subject, the most telling first."""
        for cause, pattern in map(self._patterns.__getitem__, suspects):
            if cause.fits(command):
                search = compiled(pattern).search
                if match := next(filter(None, map(search, lines)), None):
                    yield cause, match.string, match.groupdict().get("subject")


@cache
def built_in() -> Catalogue:
    folder = resources.files(__package__)
    texts = ((folder / f"{name}.toml").read_text(encoding="utf-8") for name in _FILES)
    files = (msgspec.convert(tomllib.loads(text), CauseFile) for text in texts)
    return Catalogue([cause for file in files for cause in file.cause])


def fault_in(cause: Cause) -> str | None:
    """Why it cannot be used: a pattern that is not valid, or an example that it misses."""
    import re2

    for pattern in cause.patterns:
        try:
            compiled(pattern)
        except re2.error:
            return f"`{pattern}` is no valid pattern (RE2 syntax, without look-around)"
    alone = Catalogue([cause])
    lines = [line.strip() for line in cause.example.splitlines()]
    if not cause.fits(cause.example_command):
        return "`command` does not match `example_command`"
    if not any(alone.matches(alone.suspects(cause.example), lines, cause.example_command)):
        return "none of `lines` matches `example`"
    return None


@cache
def compiled(pattern: str) -> Any:
    """`re` is quicker on short lines, but a repository's pattern could take it exponential time."""
    if any(pattern in each.patterns for each in built_in().causes):
        return re.compile(_expanded(pattern))
    import re2

    options = re2.Options()
    options.log_errors = False
    return re2.compile(_expanded(pattern), options)


def _expanded(pattern: str) -> str:
    for shorthand, meaning in _SHORTHANDS.items():
        pattern = pattern.replace(shorthand, meaning)
    return pattern
