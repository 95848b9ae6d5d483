"""A line in our marked block, in a Markdown file that belongs to someone else.

The file is handled as bytes, so its encoding, BOM and line endings stay as they are. What
taking the block out must undo is noted in its first marker. So it travels with the file, and
lessons can be rolled back in any order.
"""

import codecs
import re
from dataclasses import dataclass

from woodshed.core.errors import WoodshedError
from woodshed.core.placements.base import BasePlacement, FileState
from woodshed.core.text import one_line

_HEADING = b"## Lessons from earlier runs"
_BEGIN = re.compile(rb"^<!-- woodshed:begin(?P<notes>[ \w=-]*) -->[ \t]*\r?\n", re.MULTILINE)
_END = re.compile(rb"^<!-- woodshed:end -->[ \t]*(?:\r?\n|\Z)", re.MULTILINE)


def inert(text: str) -> str:
    """One line that cannot open or close a comment, or make a client import a file."""
    line = one_line(text).replace("<!--", "<! --").replace("-->", "-- >")
    pieces = re.split(r"((`+).*?(?<!`)\2(?!`))", line)
    prose = [re.sub(r"(?<!\S)@", r"\\@", piece) for piece in pieces[::3]]
    return "".join(before + span for before, span in zip(prose, [*pieces[1::3], ""], strict=True))


@dataclass
class _Document:
    bom: bytes
    newline: bytes
    before: bytes
    after: bytes = b""
    begin: bytes = b""
    end: bytes = b""
    lines: list[bytes] | None = None

    def joined(self) -> FileState:
        block = self.begin + b"".join(self.lines or []) + self.end
        return FileState(content=self.bom + self.before + block + self.after)


class BlockLine(BasePlacement, frozen=True, kw_only=True, tag="block_line"):
    id: str
    text: str
    at_top: bool = False
    """Start a new block at the top, for a client that reads only the start of a long file."""

    def add(self, state: FileState) -> FileState:
        document = self._parse(state)
        lines = document.lines if document.lines is not None else self._open(document, state)
        line = self._line + document.newline
        index = self._index(lines)
        if index is None:
            lines.append(line)
        else:
            lines[index] = line
        return document.joined()

    def remove(self, state: FileState) -> FileState:
        document = self._parse(state)
        index = self._index(document.lines or [])
        if document.lines is None or index is None:
            return state
        del document.lines[index]
        if any(line.strip() not in (b"", _HEADING) for line in document.lines):
            return document.joined()
        return _close(document)

    def hand_edit(self, state: FileState) -> str | None:
        lines = self._parse(state).lines or []
        index = self._index(lines)
        if index is None or lines[index].strip() == self._line:
            return None
        return lines[index].replace(self._tag, b"").strip().decode(errors="replace")

    @property
    def _tag(self) -> bytes:
        return f"<!-- {self.id} -->".encode()

    @property
    def _line(self) -> bytes:
        return f"- {inert(self.text)} ".encode() + self._tag

    def _index(self, lines: list[bytes]) -> int | None:
        for index, line in enumerate(lines):
            if self._tag in line:
                return index
        untagged = self._line.removesuffix(self._tag).strip()
        return next((index for index, line in enumerate(lines) if line.strip() == untagged), None)

    def _open(self, document: _Document, state: FileState) -> list[bytes]:
        newline, notes = document.newline, b""
        if state.content is None:
            notes = b" new-file"
            if state.missing_folders:
                notes += b" new-folders=%d" % state.missing_folders
        elif document.before and self.at_top:
            notes, document.before, document.after = b" top", b"", newline + document.before
        elif document.before.endswith(b"\n"):
            document.before += newline
        elif document.before:
            notes = b" no-final-newline"
            document.before += newline * 2
        document.begin = b"<!-- woodshed:begin" + notes + b" -->" + newline
        document.end = b"<!-- woodshed:end -->" + newline
        document.lines = [_HEADING + newline, newline]
        return document.lines

    def _parse(self, state: FileState) -> _Document:
        content = state.content or b""
        if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            raise WoodshedError(f"{self.path} is UTF-16, which agents misread. Save it as UTF-8.")
        bom = codecs.BOM_UTF8 if content.startswith(codecs.BOM_UTF8) else b""
        content = content[len(bom) :]
        newline = b"\r\n" if content.count(b"\r\n") * 2 > content.count(b"\n") else b"\n"
        begins, ends = list(_BEGIN.finditer(content)), list(_END.finditer(content))
        if not begins and not ends:
            return _Document(bom, newline, content)
        if len(begins) != 1 or len(ends) != 1 or ends[0].start() < begins[0].end():
            raise WoodshedError(
                f"{self.path} should have one `<!-- woodshed:begin -->` line and then one "
                "`<!-- woodshed:end -->` line. Mend the markers and try again."
            )
        begin, end = begins[0], ends[0]
        newline = b"\r\n" if begin[0].endswith(b"\r\n") else b"\n"
        lines = content[begin.end() : end.start()].splitlines(keepends=True)
        before, after = content[: begin.start()], content[end.end() :]
        return _Document(bom, newline, before, after, begin[0], end[0], lines)


def _close(document: _Document) -> FileState:
    before, after, newline = document.before, document.after, document.newline
    if b" top" in document.begin:
        after = after.removeprefix(newline)
    elif b"no-final-newline" in document.begin and not after:
        before = before.removesuffix(newline * 2)
    elif before.endswith(b"\n" + newline):
        before = before.removesuffix(newline)
    if b"new-file" in document.begin and not before + after:
        folders = re.search(rb"new-folders=(\d)", document.begin)
        return FileState(content=None, missing_folders=int(folders[1]) if folders else 0)
    return FileState(content=document.bom + before + after)
