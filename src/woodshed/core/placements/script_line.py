"""One line at the start of someone else's shell script, after its `#!` line if it has one."""

from woodshed.core.placements.base import BasePlacement, FileState

_TAG = b" # woodshed"


class ScriptLine(BasePlacement, frozen=True, kw_only=True, tag="script_line"):
    text: str

    def add(self, state: FileState) -> FileState:
        lines = (self.remove(state).content or b"").splitlines(keepends=True)
        at = int(bool(lines) and lines[0].startswith(b"#!"))
        if len(lines) <= at:
            return state
        return FileState(content=b"".join([*lines[:at], self._line + b"\n", *lines[at:]]))

    def remove(self, state: FileState) -> FileState:
        if state.content is None:
            return state
        lines = state.content.splitlines(keepends=True)
        return FileState(content=b"".join(e for e in lines if not e.rstrip().endswith(_TAG)))

    def hand_edit(self, state: FileState) -> str | None:
        lines = (state.content or b"").splitlines()
        edited = (line for line in lines if line.rstrip().endswith(_TAG) and line != self._line)
        return next((line.decode(errors="replace") for line in edited), None)

    @property
    def _line(self) -> bytes:
        return self.text.encode() + _TAG
