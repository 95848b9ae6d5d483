"""A pattern in git's own list of files to ignore in one clone."""

from woodshed.core.placements.base import BasePlacement, FileState


class IgnoreLine(BasePlacement, frozen=True, kw_only=True, tag="ignore_line"):
    """It goes first, so that it does not matter how the file ends."""

    pattern: str

    def add(self, state: FileState) -> FileState:
        content = state.content or b""
        return state if self._lines in content else FileState(content=self._lines + content)

    def remove(self, state: FileState) -> FileState:
        if state.content is None or self._lines not in state.content:
            return state
        return FileState(content=state.content.replace(self._lines, b"", 1))

    def hand_edit(self, state: FileState) -> str | None:
        return None

    @property
    def _lines(self) -> bytes:
        return f"# woodshed\n{self.pattern}\n".encode()
