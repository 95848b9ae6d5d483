"""The relay's end inside the sandbox: runs a command, and listens on a port for it.

Connections travel over standard input and output, which also cross into the virtual machine
that runs containers on macOS, where a shared socket does not. A frame is a channel, a length and
data; no data closes the channel. Channel 0 is the command's own input and output.

This text is run by the sandbox's Python, which may be old, so it imports nothing of ours.
"""

import contextlib
import itertools
import os
import socket
import struct
import subprocess
import sys
import tempfile
import threading

FRAME = struct.Struct("!II")
_sending = threading.Lock()
_connections: "dict[int, socket.socket]" = {}


def _forward(channel: int, descriptor: int) -> None:
    data = b"?"
    while data:
        try:
            data = os.read(descriptor, 1 << 16)
        except OSError:
            data = b""
        with _sending:
            sys.stdout.buffer.write(FRAME.pack(channel, len(data)) + data)
            sys.stdout.buffer.flush()


def _frame() -> "tuple[int, bytes]":
    header = sys.stdin.buffer.read(FRAME.size)
    if len(header) < FRAME.size:
        os._exit(137)
    channel, size = FRAME.unpack(header)
    return channel, sys.stdin.buffer.read(size)


def _deliver() -> None:
    while True:
        channel, data = _frame()
        with contextlib.suppress(KeyError, OSError):
            if data:
                _connections[channel].sendall(data)
            else:
                _connections[channel].shutdown(socket.SHUT_RDWR)
                _connections.pop(channel)


def _converse(channel: int, connection: socket.socket) -> None:
    """Holds the connection, so that its descriptor is not reused while it is being read."""
    _forward(channel, connection.fileno())


def _accept(server: socket.socket) -> None:
    for channel in itertools.count(1):
        connection = _connections[channel] = server.accept()[0]
        threading.Thread(target=_converse, args=(channel, connection), daemon=True).start()


def main() -> None:
    server = socket.socket()
    server.bind(("127.0.0.1", int(sys.argv[1])))
    server.listen(64)
    read, write = os.pipe()
    with tempfile.TemporaryFile() as stdin:
        stdin.write(_frame()[1])
        stdin.seek(0)
        os.write(2, b"\x01started\x01")
        command = ["/bin/sh", "-c", 'exec "$@"', "sh", *sys.argv[2:]]
        process = subprocess.Popen(command, stdin=stdin, stdout=write)
    os.close(write)
    output = threading.Thread(target=_forward, args=(0, read), daemon=True)
    output.start()
    threading.Thread(target=_deliver, daemon=True).start()
    threading.Thread(target=_accept, args=(server,), daemon=True).start()
    status = process.wait()
    output.join(1)  # Something that the command left running may hold its output open.
    os._exit(status if status >= 0 else 128 - status)


if __name__ == "__main__":
    main()
