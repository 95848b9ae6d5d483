"""What all sandboxes share: the first process inside, and its supervision from outside.

The first process is a shell with PID 1, so the kernel ends every other one when it exits. It
exits when its input closes. That is how we stop a command, and what happens if we are killed.
"""

import contextlib
import os
import selectors
import subprocess
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from importlib import resources
from urllib.parse import urlsplit

from woodshed.core.sandboxes import RELAY_URL, Execution, Limits, Room, SandboxError
from woodshed.core.text import GAP, excerpt
from woodshed.integrations.sandboxes.relay import Relay

_STARTED = b"\x01started\x01"
_GRACE_SECONDS = 2
_POLL_SECONDS = 0.2

_PRELUDE = """\
[ $$ = 1 ] || {{ echo "It has no process namespace of its own." >&2; exit 1; }}
PATH="$1$PATH"; shift
ulimit -c 0; ulimit -d {memory_kb}; ulimit -f {file_blocks}
{{ ulimit -u {processes} || ulimit -p {processes}; }} 2>/dev/null
"""
_PLAIN = """\
input=/dev/null
[ {size} = 0 ] || {{ input=/dev/shm/input; head -c {size} >$input || exit; }}
exec 3<&0
(read -r _ <&3; kill -9 -1) >/dev/null 2>&1 &
printf '\\001started\\001' >&2
(exec "$@") <$input 3<&-
exit
"""
_RELAYED = '"$@"; exit'


def first_process(
    command: Sequence[str], room: Room, limits: Limits, stdin: bytes, python: str
) -> list[str]:
    script = _PRELUDE.format(
        memory_kb=limits.memory_mb * 1024,
        file_blocks=limits.file_mb * 2048,
        processes=limits.processes,
    )
    if room.endpoint:
        script += _RELAYED
        command = [python, "-ISc", _inner_relay(), str(urlsplit(RELAY_URL).port), *command]
    else:
        script += _PLAIN.format(size=len(stdin))
    return ["/bin/sh", "-c", script, "sh", "".join(f"{each}:" for each in room.path), *command]


@cache
def _inner_relay() -> str:
    return resources.files(__package__).joinpath("inner_relay.py").read_text(encoding="utf-8")


class _Capture:
    """The head and the tail of a stream."""

    def __init__(self, limit: int) -> None:
        self._half = max(limit // 2, 1)
        self._head, self._tail = bytearray(), bytearray()
        self.truncated = False

    def add(self, data: bytes) -> None:
        space = self._half - len(self._head)
        self._head += data[:space]
        self._tail += data[space:]
        if len(self._tail) > self._half:
            del self._tail[: -self._half]
            self.truncated = True

    def text(self) -> str:
        gap = GAP.encode() if self.truncated else b""
        return (self._head + gap + self._tail).decode(errors="replace")


class _Input:
    """The sandbox's input. Whoever writes may block; whoever closes never does."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor: int | None = descriptor
        self._lock = threading.Lock()

    def write(self, data: bytes) -> None:
        with self._lock, contextlib.suppress(BrokenPipeError):
            view = memoryview(data)
            while view and self._descriptor is not None:
                view = view[os.write(self._descriptor, view) :]

    def close(self) -> None:
        if self._lock.acquire(blocking=False):
            if self._descriptor is not None:
                os.close(self._descriptor)
            self._descriptor = None
            self._lock.release()
        else:
            threading.Timer(0.01, self.close).start()


def supervise(
    launch: Sequence[str],
    room: Room,
    limits: Limits,
    stdin: bytes,
    *,
    environment: Mapping[str, str],
    remove: Callable[[], object] | None = None,
) -> Execution:
    """Runs a launcher of `first_process`. `remove` ends a sandbox that ignores its input."""
    began = time.monotonic()
    process, pipe = _start(launch, environment)
    out, err = _Capture(limits.output_bytes), _Capture(limits.output_bytes + 2 * len(_STARTED))
    relay = room.endpoint and Relay(room.endpoint, pipe.write, out.add)
    if relay or stdin:
        threading.Thread(
            target=relay.begin if relay else pipe.write, args=(stdin,), daemon=True
        ).start()

    def cancelled() -> bool:
        return room.cancelled is not None and room.cancelled.is_set()

    assert process.stdout and process.stderr
    with process, selectors.DefaultSelector() as streams:
        streams.register(process.stdout, selectors.EVENT_READ, relay.feed if relay else out.add)
        streams.register(process.stderr, selectors.EVENT_READ, err.add)
        try:
            deadline = began + limits.seconds
            ended = _drain(streams, deadline, lambda: cancelled() or bool(relay and relay.spent))
        finally:
            seconds = time.monotonic() - began
            pipe.close()
            if not _drain(streams, time.monotonic() + _GRACE_SECONDS, lambda: False):
                if remove:
                    remove()
                process.kill()
            if relay:
                relay.close()
    if cancelled():
        raise SandboxError("The run was cancelled.")
    before, started, after = err.text().partition(_STARTED.decode())
    if not started:
        raise SandboxError(f"The sandbox did not start: {excerpt(before.strip(), 600)}")
    return Execution(
        exit_code=process.returncode if ended else None,
        stdout=out.text(),
        stderr=after,
        seconds=seconds,
        timed_out=not ended and seconds >= limits.seconds,
        truncated=out.truncated or err.truncated,
    )


def _start(
    launch: Sequence[str], environment: Mapping[str, str]
) -> tuple[subprocess.Popen[bytes], _Input]:
    read, write = os.pipe()
    try:
        # In its own session, so that Ctrl-C does not pass for a command that failed.
        process = subprocess.Popen(
            launch,
            stdin=read,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=environment,
            start_new_session=True,
        )
    except (OSError, ValueError) as error:
        os.close(write)
        raise SandboxError(f"The sandbox did not start: {error}") from error
    finally:
        os.close(read)
    return process, _Input(write)


def _drain(streams: selectors.BaseSelector, deadline: float, stop: Callable[[], bool]) -> bool:
    """Whether the streams ended in time."""
    while streams.get_map():
        left = deadline - time.monotonic()
        if left <= 0 or stop():
            return False
        for key, _ in streams.select(min(left, _POLL_SECONDS)):
            if data := os.read(key.fd, 1 << 16):
                key.data(data)
            else:
                streams.unregister(key.fileobj)
    return True
