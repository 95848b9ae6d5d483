"""Asks Linux which entries of a folder have been touched, so that the rest need no look."""

import ctypes
import os
import struct
import sys

_MODIFY, _ATTRIB, _CLOSE_WRITE, _MOVE, _CREATE, _DELETE = 0x2, 0x4, 0x8, 0xC0, 0x100, 0x200
_OVERFLOW, _DONT_FOLLOW = 0x4000, 0x2000000
# A write through a memory map shows only when its file is closed.
_EVENTS = _MODIFY | _ATTRIB | _CLOSE_WRITE | _MOVE | _CREATE | _DELETE | _DONT_FOLLOW
_HEADER = struct.Struct("iIII")


class Changes:
    """With inotify, whose events are queued before the call that caused them returns."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._prefixes: dict[int, str] = {}
        self._descriptor = -1
        if sys.platform == "linux":
            self._libc = ctypes.CDLL(None)
            self._descriptor = self._libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
        self.watch("")

    def watch(self, folder: str) -> None:
        """Its own entries, and not those further down."""
        if self._descriptor < 0:
            return
        path = os.fsencode(f"{self._root}/{folder}".rstrip("/"))
        number = self._libc.inotify_add_watch(self._descriptor, path, _EVENTS)
        self._prefixes[number] = folder and f"{folder}/"
        if number < 0:  # The user has no watches left.
            self.close()

    def take(self) -> set[str] | None:
        """The paths that were touched since the last call. None if that cannot be known."""
        touched, whole = set(), self._descriptor >= 0
        while data := self._read():
            at = 0
            while at < len(data):
                number, mask, _, size = _HEADER.unpack_from(data, at)
                at += _HEADER.size + size
                whole = whole and not mask & _OVERFLOW
                if name := data[at - size : at].rstrip(b"\0"):
                    touched.add(self._prefixes[number] + os.fsdecode(name))
        return touched if whole else None

    def close(self) -> None:
        if self._descriptor >= 0:
            os.close(self._descriptor)
        self._descriptor = -1

    def _read(self) -> bytes:
        try:
            return os.read(self._descriptor, 1 << 16) if self._descriptor >= 0 else b""
        except BlockingIOError:
            return b""
