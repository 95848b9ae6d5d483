"""Other lines in the place of some that a person wrote."""

from codecs import BOM_UTF8
from collections.abc import Sequence
from typing import Self

from msgspec.structs import replace

from woodshed.core.errors import RefusedError
from woodshed.core.placements.base import BasePlacement, FileState
from woodshed.core.text import one_line

_CONTEXT_LINES = 3


class Rewrite(BasePlacement, frozen=True, kw_only=True, tag="rewrite"):
    old: str
    new: str
    line: int | None = None
    """The index of the first old line, when it was replaced."""
    above: tuple[str, ...] = ()
    """The lines before it, by which its place is found again once the file has grown."""
    endings: tuple[str, ...] = ()
    """Those of the old lines."""

    @property
    def identity(self) -> object:
        return self.path, self.old, self.new

    def noting(self, state: FileState, live: Sequence[BasePlacement]) -> Self:
        lines = _Lines(state)
        places = self._old_places(lines)
        if not places and self.new and lines.places(self.new):
            return self
        if len(places) != 1:
            problem = "has this text more than once" if places else "no longer has this text"
            raise RefusedError(
                f"{self.path} {problem}, so nothing was changed:\n  {one_line(self.old, 300)}\n"
                "Reject this proposal, and run `woodshed improve` for a new one."
            )
        at = places[0]
        above = lines.texts[max(at - _CONTEXT_LINES, 0) : at]
        endings = lines.endings[at : at + _height(self.old)]
        return replace(self, line=at, above=tuple(above), endings=tuple(endings))

    def add(self, state: FileState) -> FileState:
        lines = _Lines(state)
        places = self._old_places(lines)
        return lines.with_text(places[0], self.old, self.new) if len(places) == 1 else state

    def remove(self, state: FileState) -> FileState:
        lines = _Lines(state)
        if state.content is None or self._old_places(lines):
            return state
        if self.new:
            places = lines.places(self.new)
        else:
            places = [] if self.line is None else list(range(len(lines.texts) + 1))
        if not places:
            return state
        at = max(places, key=lambda each: self._likeness(lines, each))
        return lines.with_text(at, self.new, self.old, self.endings)

    def hand_edit(self, state: FileState) -> str | None:
        """The lines stay the person's own: what they have made of them since is left alone."""
        return None

    def _old_places(self, lines: "_Lines") -> list[int]:
        """The new lines may hold the old ones."""
        ours = {at + n for at in lines.places(self.new) for n in range(_height(self.new))}
        height = _height(self.old)
        return [at for at in lines.places(self.old) if not ours >= set(range(at, at + height))]

    def _likeness(self, lines: "_Lines", at: int) -> tuple[int, int]:
        pairs = zip(
            reversed(lines.texts[max(at - _CONTEXT_LINES, 0) : at]),
            reversed(self.above),
            strict=False,
        )
        return sum(now == then for now, then in pairs), -abs(at - (self.line or 0))


def _height(text: str) -> int:
    return text.count("\n") + 1 if text else 0


class _Lines:
    def __init__(self, state: FileState) -> None:
        content = state.content or b""
        self._mark = BOM_UTF8 if content.startswith(BOM_UTF8) else b""
        self._raw = content.removeprefix(self._mark).splitlines(keepends=True)
        bare = [line.rstrip(b"\r\n") for line in self._raw]
        self.texts = [line.decode(errors="replace") for line in bare]
        self.endings = [
            raw[len(line) :].decode() for raw, line in zip(self._raw, bare, strict=True)
        ]

    def places(self, text: str) -> list[int]:
        wanted = text.split("\n")
        starts = range(len(self.texts) if text else 0)
        return [at for at in starts if self.texts[at : at + len(wanted)] == wanted]

    def with_text(self, at: int, old: str, new: str, endings: Sequence[str] = ()) -> FileState:
        end, usual = at + _height(old), next(filter(None, self.endings), "\n")
        before, after = self._raw[:at], self._raw[end:]
        texts = new.split("\n") if new else []
        if texts and before and not self.endings[at - 1]:
            before[-1] += usual.encode()
        if not endings:
            endings = [*[usual] * (len(texts) - 1), self.endings[end - 1]]
        if after:
            endings = [each or usual for each in endings]
        middle = [(text + ending).encode() for text, ending in zip(texts, endings, strict=False)]
        return FileState(content=b"".join([self._mark, *before, *middle, *after]))
