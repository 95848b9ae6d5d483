"""A line in our marked block, in a Markdown file that belongs to someone else.

The file is handled as bytes, so its encoding, BOM and line endings stay as they are. What
taking the block out must undo is noted in its first marker. So it travels with the file, and
lessons can be rolled back in any order.
"""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Self

from msgspec.structs import replace

from woodshed.core.errors import WoodshedError
from woodshed.core.placements.base import BasePlacement, FileState
from woodshed.core.text import one_line

_HEADING = b"## Lessons from earlier runs"
_BEGIN = re.compile(rb"^<!-- woodshed:begin(?P<notes>[ \w=-]*) -->[ \t]*\r?\n", re.MULTILINE)
_END = re.compile(rb"^<!-- woodshed:end -->[ \t]*(?:\r?\n|\Z)", re.MULTILINE)
_TAG = re.compile(rb"<!--\s*([\w.-]+)\s*-->")
_ID = re.compile(r"[0-9a-f]{12,}")
_BULLET = re.compile(rb" ?[-*+][ \t]+")
_BOUNDARY = re.compile(rb"\s*\Z|#{1,6} |<!-- woodshed:")
_CONFLICT = re.compile(rb"^(?:<{7} |={7}\r?$|>{7} )", re.MULTILINE)
_TOP_BYTES = 8 * 1024


def inert(text: str) -> str:
    """One line that cannot open or close a comment, or make a client import a file."""
    line = one_line(text).replace("<!--", "<! --").replace("-->", "-- >")
    pieces = re.split(r"((`+).*?(?<!`)\2(?!`))", line)
    prose = [re.sub(r"(?<!\S)@", r"\\@", piece) for piece in pieces[::3]]
    return "".join(before + span for before, span in zip(prose, [*pieces[1::3], ""], strict=True))


def _bare(text: str) -> str:
    """Without what a Markdown formatter changes: line breaks, escapes and marks of emphasis."""
    prose = re.sub(r"(`[^`]*`)|[*_\\]", lambda found: found[1] or "", text)
    return "".join(prose.split())


@dataclass
class _Document:
    bom: bytes
    newline: bytes
    before: list[bytes]
    after: list[bytes] = field(default_factory=list)
    begin: bytes = b""
    end: bytes = b""
    lines: list[bytes] | None = None

    def joined(self) -> FileState:
        block = [self.begin, *(self.lines or []), self.end]
        return FileState(content=b"".join([self.bom, *self.before, *block, *self.after]))


@dataclass
class _Item:
    """A list item, which a formatter may have spread over several lines."""

    lines: list[bytes]
    span: slice

    @property
    def tag(self) -> str:
        found = _TAG.search(b"".join(self.lines[self.span]))
        return found[1].decode() if found else ""

    @property
    def text(self) -> str:
        raw = _TAG.sub(b"", b"".join(self.lines[self.span])).lstrip()
        bullet = _BULLET.match(raw)
        return " ".join(raw[bullet.end() if bullet else 0 :].decode(errors="replace").split())


def _items(lines: list[bytes]) -> Iterator[_Item]:
    """Each ends at a blank line, at the next bullet or with a tag."""
    for start in (index for index, line in enumerate(lines) if _BULLET.match(line)):
        end = start + 1
        while end < len(lines) and not _Item(lines, slice(start, end)).tag:
            if _BULLET.match(lines[end]) or _BOUNDARY.match(lines[end]):
                break
            end += 1
        yield _Item(lines, slice(start, end))


def _item_around(lines: list[bytes], tag: re.Match[bytes]) -> _Item:
    first, last = (len(tag.string[:at].splitlines()) - 1 for at in (tag.start() + 1, tag.end()))
    whole = (each for each in _items(lines) if each.span.start <= first < each.span.stop)
    return next(whole, _Item(lines, slice(first, last + 1)))


class BlockLine(BasePlacement, frozen=True, kw_only=True, tag="block_line"):
    id: str
    text: str
    at_top: bool = False
    """Start a new block near the top, for a client that reads only the start of a long file."""

    @property
    def identity(self) -> object:
        return self.path, self.id, self.text

    def add(self, state: FileState) -> FileState:
        document = self._parse(state)
        line = f"- {inert(self.text)} <!-- {self.id} -->".encode() + document.newline
        if (item := self._find(document)) is None:
            lines = document.lines if document.lines is not None else self._open(document, state)
            lines.insert(self._place_among(lines), line)
        elif self._is_ours(item.text):
            return state
        else:
            item.lines[item.span] = [line]
        return document.joined()

    def remove(self, state: FileState) -> FileState:
        document = self._parse(state)
        item = self._find(document)
        if item:
            del item.lines[item.span]
        if document.lines is None or any(e.strip() not in (b"", _HEADING) for e in document.lines):
            return document.joined() if item else state
        return _close(document)

    def hand_edit(self, state: FileState) -> str | None:
        item = self._find(self._parse(state))
        return None if item is None or self._is_ours(item.text) else item.text

    @classmethod
    def all_in(cls, path: str, state: FileState) -> list[Self]:
        """The lessons in a file's block, as they read now."""
        document = cls(path=path, id="", text="")._parse(state)
        ids = (each.decode() for each in _TAG.findall(b"".join(document.lines or [])))
        lines = (cls(path=path, id=each, text="") for each in ids if _ID.fullmatch(each))
        return [replace(each, text=item.text) for each in lines if (item := each._find(document))]

    def is_said_in(self, state: FileState) -> bool:
        """Anywhere in the file, whoever wrote it."""
        return _bare(self.text) in _bare((state.content or b"").decode(errors="replace"))

    def _place_among(self, lines: list[bytes]) -> int:
        """In the order of their ids, so that two branches seldom add at the same place."""
        later = (each for each in _items(lines) if each.tag > self.id)
        return next((each.span.start for each in later), len(lines))

    def _is_ours(self, text: str) -> bool:
        return _bare(text) == _bare(inert(self.text))

    def _find(self, document: _Document) -> _Item | None:
        """By its tag, wherever it was moved to. In the block, also by its words."""
        tag = re.compile(rb"<!--\s*%s\s*-->" % re.escape(self.id.encode()))
        for lines in (document.lines or [], document.before, document.after):
            if found := tag.search(b"".join(lines)):
                return _item_around(lines, found)
        items = _items(document.lines or [])
        return next((each for each in items if not each.tag and self._is_ours(each.text)), None)

    def _open(self, document: _Document, state: FileState) -> list[bytes]:
        newline, notes = document.newline, b""
        if state.content is None:
            notes = b" new-file"
            if state.missing_folders:
                notes += b" new-folders=%d" % state.missing_folders
        elif document.before and self.at_top:
            before, cut = document.before, _below_the_title(document.before)
            notes, document.before, document.after = b" top", before[:cut], [newline, *before[cut:]]
        elif document.before and document.before[-1].endswith(b"\n"):
            document.before.append(newline)
        elif document.before:
            notes = b" no-final-newline"
            document.before.append(newline * 2)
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
            return _Document(bom, newline, content.splitlines(keepends=True))
        if len(begins) != 1 or len(ends) != 1 or ends[0].start() < begins[0].end():
            raise WoodshedError(
                f"{self.path} should have one `<!-- woodshed:begin -->` line and then one "
                "`<!-- woodshed:end -->` line. Mend the markers and try again."
            )
        begin, end = begins[0], ends[0]
        newline = b"\r\n" if begin[0].endswith(b"\r\n") else b"\n"
        parts = content[: begin.start()], content[begin.end() : end.start()], content[end.end() :]
        if _CONFLICT.search(parts[1]):
            raise WoodshedError(
                f"{self.path} has a merge conflict among its lessons. Keep the lines of both sides."
            )
        before, lines, after = (each.splitlines(keepends=True) for each in parts)
        return _Document(bom, newline, before, after, begin[0], end[0], lines)


def _below_the_title(lines: list[bytes]) -> int:
    """Before the first section. If that comes late, right after the front matter and the title."""
    start = size = 0
    if lines[0].rstrip() == b"---":
        closing = (index for index, line in enumerate(lines) if index and line.rstrip() == b"---")
        start = next((index + 1 for index in closing if lines[index].endswith(b"\n")), 0)
    fenced, title = False, None
    for index, line in enumerate(lines[start:], start):
        if (size := size + len(line)) > _TOP_BYTES or not line.endswith(b"\n"):
            break
        fenced ^= line.lstrip().startswith((b"```", b"~~~"))
        if not fenced and (re.match(rb"#{1,6} ", line) or re.fullmatch(rb"=+\s*", line)):
            if title is None:
                title = index + 1
            elif line.startswith(b"#"):
                return index
    return title or start


def _close(document: _Document) -> FileState:
    before, after, newline = b"".join(document.before), b"".join(document.after), document.newline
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
