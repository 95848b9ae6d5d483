"""The contract between a sandbox and whoever runs untrusted commands in one."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from woodshed.core.errors import WoodshedError
from woodshed.core.records import Record

RELAY_URL = "http://127.0.0.1:47811"
"""Where a room's endpoint answers, inside the sandbox."""


class SandboxError(WoodshedError):
    """The sandbox itself failed, which says nothing about the command."""


class Limits(Record, frozen=True, kw_only=True):
    seconds: float = 600
    memory_mb: int = 4096
    output_bytes: int = 1_000_000
    """Of each stream. Past it, the head and the tail are kept."""
    file_mb: int = 4096
    processes: int = 1024
    scratch_mb: int | None = None
    """The size of `/tmp` and of `/dev/shm`. With it, all else but writable mounts is read-only."""


@dataclass(frozen=True)
class Mount:
    source: Path
    target: str
    writable: bool = False
    forgetful: bool = False
    """Not writable, but where the sandbox can, writes succeed and are thrown away."""


@dataclass(kw_only=True)
class Endpoint:
    """The one server that a room reaches. The relay notes here how it has been answering."""

    url: str
    """Empty where there are `hosts`."""
    secrets: Mapping[str, str] = field(default_factory=dict, repr=False)
    """Stand-in to real value. The relay swaps them in request headers, outside the sandbox."""
    requests: int = 0
    status: int | None = None
    """Of the latest reply to a POST; 502 if the server could not be reached."""
    complaint: str = ""
    """The start of that reply, if it was an error."""
    retry_after: float | None = None
    """Seconds, if that reply named a time to come back."""
    max_steps: int | None = None
    """Once so many POSTs have been answered well, the next one ends the command."""
    steps: int = 0
    out_of_steps: bool = False
    """The command was ended for that. It may have seen the refusal, and failed first."""
    errors: int = 0
    """In a row. After a few, the relay ends the command."""
    hosts: Sequence[str] = ()
    """Makes the relay an HTTPS proxy for these alone, such as `*.a.com`. It opens nothing."""
    step_sign: bytes = b""
    """With `hosts`, steps are counted by this text in the command's output."""
    inherited: Mapping[str, str] = field(default_factory=dict, repr=False)
    """Variables that the command inherits. They are never put on a command line."""


@dataclass(frozen=True, kw_only=True)
class Room:
    """All that a command sees, besides the system's programs and an empty `/tmp`."""

    mounts: Sequence[Mount] = ()
    folder: str = "/tmp"
    environment: Mapping[str, str] = field(default_factory=dict)
    """Over plain defaults for `PATH`, `HOME` and `LANG`."""
    path: Sequence[str] = ()
    """Folders to put at the front of `PATH`."""
    endpoint: Endpoint | None = None
    network: bool = False
    """The host's whole network: only for a set-up step that the user has agreed to."""
    image: str | None = None
    """For a container, in place of its default, if the user has pulled it."""
    cancelled: threading.Event | None = None
    """Once set, the command is stopped and `run` raises."""


class Execution(Record, frozen=True, kw_only=True):
    exit_code: int | None
    """None if we stopped it."""
    stdout: str = ""
    stderr: str = ""
    seconds: float = 0
    timed_out: bool = False
    truncated: bool = False

    @property
    def ok(self) -> bool:
        return self.exit_code == 0

    @property
    def output(self) -> str:
        return "\n".join(filter(None, (self.stdout.rstrip("\n"), self.stderr.rstrip("\n"))))


class Sandbox(Protocol):
    """Registers under the entry-point group `woodshed.sandboxes`, and is called with a `Machine`.

    Threads may share one.
    """

    name: str
    shares_host_programs: bool
    """Whether the host's programs run in it when mounted. In a container they may not."""

    def problem(self) -> str | None:
        """Why it cannot run here, and how to mend that. None if it can."""

    def run(
        self, command: Sequence[str], room: Room, limits: Limits, stdin: bytes = b""
    ) -> Execution:
        """Runs one command, with no network and nothing of the host's home or environment.

        Only writable mounts outlast the call. No process does, even if this one is killed.
        A command that fails, or does not exist, is a result; a broken sandbox is `SandboxError`.
        """
