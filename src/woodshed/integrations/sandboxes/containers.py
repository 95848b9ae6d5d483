"""Sandboxes that are containers, started by the podman or docker command."""

import csv
import io
import os
import shutil
import subprocess
import tempfile
import uuid
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from woodshed.core.machine import Machine
from woodshed.core.sandboxes import Execution, Limits, Mount, Room, SandboxError
from woodshed.core.text import one_line
from woodshed.integrations.sandboxes.process import first_process, supervise
from woodshed.integrations.sandboxes.sharing import temporary_folder

DEFAULT_IMAGE = "node:22-bookworm"
"""It has bash, git, Python, a C compiler and Node, which the clients are installed with."""
_DEFAULTS = {"HOME": "/tmp", "LANG": "C.UTF-8"}
_OPTIONS = """--rm --interactive --pull=never --init=false --log-driver=none --cap-drop=ALL
    --security-opt=no-new-privileges --security-opt=label=disable --ulimit=nofile=1024:1024"""


class _Container:
    name: str
    shares_host_programs = False

    def __init__(self, machine: Machine) -> None:
        self._environment = machine.environment
        self._program = shutil.which(self.name, path=machine.environment.get("PATH"))
        self._image = machine.environment.get("WOODSHED_IMAGE") or DEFAULT_IMAGE
        self._pulled: dict[str, bool] = {}

    def problem(self) -> str | None:
        if not self._program:
            return "it is not installed"
        try:
            if (asked := self._ask("image", "inspect", self._image)).returncode:
                reason = one_line(asked.stderr, 200)
                return f"run `{self.name} pull {self._image}`, or set WOODSHED_IMAGE ({reason})"
            return self._sharing_problem()
        except SandboxError as error:
            return str(error)

    def _sharing_problem(self) -> str | None:
        """A virtual machine may show an empty folder in place of one that it does not share."""
        with tempfile.TemporaryDirectory(dir=temporary_folder()) as name:
            folder = Path(name).resolve()
            room = Room(mounts=[Mount(folder, "/probe", writable=True)])
            self.run(["sh", "-c", ": >/probe/seen"], room, Limits(seconds=120))
            if (folder / "seen").exists():
                return None
        return f"its containers cannot write to {folder.parent}: share that folder with them"

    def run(
        self, command: Sequence[str], room: Room, limits: Limits, stdin: bytes = b""
    ) -> Execution:
        name = f"woodshed-{uuid.uuid4().hex[:16]}"
        inherited = room.endpoint.inherited if room.endpoint else {}
        launch = [self._program or self.name, "run", *_OPTIONS.split(), *self._own_options]
        launch += [
            f"--name={name}",
            f"--network={'host' if room.network else 'none'}",
            f"--memory={limits.memory_mb}m",
            f"--pids-limit={limits.processes}",
            f"--ulimit=nproc={limits.processes}:{limits.processes}",
            f"--workdir={room.folder}",
            *(f"--mount={_bind(mount)}" for mount in room.mounts),
            *(f"--env={key}={value}" for key, value in {**_DEFAULTS, **room.environment}.items()),
            *(f"--env={key}" for key in inherited),
        ]
        if size := limits.scratch_mb:
            launch += ["--read-only", f"--tmpfs=/tmp:exec,size={size}m", f"--shm-size={size}m"]
            launch += ["--read-only-tmpfs=false"] if self.name == "podman" else []
        shell, *arguments = first_process(command, room, limits, stdin, "python3")
        launch += [f"--entrypoint={shell}", "--", self._choose(room.image), *arguments]
        return supervise(
            launch,
            room,
            limits,
            stdin,
            environment={**self._environment, **inherited},
            remove=lambda: self._ask("kill", name),
        )

    def _choose(self, image: str | None) -> str:
        if image and image not in self._pulled:
            self._pulled[image] = not self._ask("image", "inspect", "--", image).returncode
        return image if image and self._pulled[image] else self._image

    @cached_property
    def _own_options(self) -> list[str]:
        """Files in a mount must come out as the user's own."""
        rootless = "rootless" in self._ask("info", "--format", "{{.SecurityOptions}}").stdout
        return ["--user=0:0" if rootless else f"--user={os.getuid()}:{os.getgid()}"]

    def _ask(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        try:
            return subprocess.run(
                [self._program or self.name, *arguments],
                env=self._environment,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                errors="replace",
                timeout=60,
                check=False,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise SandboxError(f"{self.name} did not answer: {error}") from error


class Docker(_Container):
    name = "docker"


class Podman(_Container):
    name = "podman"

    @cached_property
    def _own_options(self) -> list[str]:
        options = ["--user=0:0", "--http-proxy=false"]
        # crun, the usual default, refuses hosts that mix the two versions of cgroups.
        if shutil.which("runc", path=f"{self._environment.get('PATH', '')}:/usr/sbin"):
            options.append("--runtime=runc")
        return options


def _bind(mount: Mount) -> str:
    """As one CSV row, since a path may hold a comma."""
    fields = ["type=bind", f"source={mount.source}", f"target={mount.target}"]
    row = io.StringIO()
    csv.writer(row, lineterminator="").writerow(fields if mount.writable else [*fields, "readonly"])
    return row.getvalue()
