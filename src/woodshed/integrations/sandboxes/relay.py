"""The relay's end outside the sandbox: passes HTTP requests to one endpoint, and nowhere else.

Keys are put in here, so the sandbox only ever holds stand-ins.
"""

import contextlib
import queue
import socket
import threading
from collections.abc import Callable

from woodshed.core.sandboxes import Endpoint
from woodshed.integrations.sandboxes.inner_relay import FRAME

_MAX_CONNECTIONS = 64
_MAX_BACKLOG = 2048
"""Frames of at most 64 KiB that may wait for one connection."""


class Relay:
    """Turns the frames of `inner_relay` back into connections, and serves each."""

    def __init__(
        self, endpoint: Endpoint, send: Callable[[bytes], None], output: Callable[[bytes], None]
    ) -> None:
        self._endpoint, self._send, self._output = endpoint, send, output
        self._buffer = bytearray()
        self._channels: dict[int, queue.SimpleQueue[bytes]] = {}
        self._over = threading.Event()
        self._tail = b""

    @property
    def spent(self) -> bool:
        """Whether there is no point in letting the command go on."""
        return self._over.is_set()

    def begin(self, stdin: bytes) -> None:
        self._frame(0, stdin)

    def feed(self, data: bytes) -> None:
        self._buffer += data
        while len(self._buffer) >= FRAME.size:
            channel, size = FRAME.unpack_from(self._buffer)
            if size > 1 << 16:
                self._buffer.clear()
                self._over.set()
                return
            end = FRAME.size + size
            if len(self._buffer) < end:
                return
            self._take(channel, bytes(self._buffer[FRAME.size : end]))
            del self._buffer[:end]

    def close(self) -> None:
        for channel in list(self._channels):
            self._take(channel, b"")

    def _take(self, channel: int, data: bytes) -> None:
        if channel == 0:
            self._output(data)
            self._count_steps(data)
        elif not data:
            self._channels.pop(channel, queue.SimpleQueue()).put(b"")
        elif (waiting := self._channels.get(channel)) and waiting.qsize() < _MAX_BACKLOG:
            waiting.put(data)
        elif waiting or len(self._channels) >= _MAX_CONNECTIONS:
            self._over.set()
        else:
            waiting = self._channels[channel] = queue.SimpleQueue()
            waiting.put(data)
            threading.Thread(target=self._connect, args=(channel, waiting), daemon=True).start()

    def _count_steps(self, data: bytes) -> None:
        endpoint = self._endpoint
        if sign := endpoint.step_sign:
            seen = self._tail + data
            endpoint.steps += seen.count(sign)
            self._tail = seen[1 - len(sign) :]
            if endpoint.max_steps is not None and endpoint.steps > endpoint.max_steps:
                endpoint.out_of_steps = True
                self._over.set()

    def _connect(self, channel: int, waiting: queue.SimpleQueue[bytes]) -> None:
        from woodshed.integrations.sandboxes.forwarding import serve

        ours, theirs = socket.socketpair()

        def inward() -> None:
            with contextlib.suppress(OSError):
                while data := waiting.get():
                    ours.sendall(data)
                ours.shutdown(socket.SHUT_RDWR)

        writer = threading.Thread(target=inward, daemon=True)
        writer.start()
        serving = (theirs, self._endpoint, self._over)
        threading.Thread(target=serve, args=serving, daemon=True).start()
        with ours:
            with contextlib.suppress(OSError):
                while data := ours.recv(1 << 16):
                    self._frame(channel, data)
            self._frame(channel, b"")
            writer.join()

    def _frame(self, channel: int, data: bytes) -> None:
        self._send(FRAME.pack(channel, len(data)) + data)
