"""Tells which of many patterns occur in a text, in one pass.

Python's `re` tries each pattern at each position. RE2 runs them all as one automaton, some fifty
times faster on transcripts, but gives no groups. So RE2 says what is worth trying, and `re` tries.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any


class Clues:
    """Patterns in RE2's syntax, which has no lookaround. `^` and `$` match on every line."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self._patterns = list(patterns)

    def found_in(self, text: str) -> Sequence[int]:
        """The positions, in order, of the patterns that match."""
        found = self._match(text.encode("utf-8", "replace"))
        return sorted(found) if found else ()

    @cached_property
    def _match(self) -> Any:
        import re2

        automaton = re2.Set.SearchSet()
        for pattern in self._patterns:
            automaton.Add(f"(?m){pattern}")
        automaton.Compile()
        return automaton.Match
