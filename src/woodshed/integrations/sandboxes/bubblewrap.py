"""A sandbox of Linux namespaces that shares the system's programs, read-only."""

import shutil
import subprocess
import sys
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from woodshed.core.machine import Machine
from woodshed.core.sandboxes import Execution, Limits, Mount, Room, SandboxError
from woodshed.integrations.sandboxes.installations import distinct
from woodshed.integrations.sandboxes.process import first_process, supervise

SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin:/usr/local/sbin:/usr/sbin:/sbin"
_DEFAULTS = {"PATH": SYSTEM_PATH, "HOME": "/tmp", "LANG": "C.UTF-8"}
_PROGRAMS = "usr bin sbin lib lib32 lib64 libx32 nix/store"
# Not the whole of /etc, which holds keys and the credentials of package indexes.
_SETTINGS = """alternatives ca-certificates chromium* crypto-policies fonts group hosts java*
    ld.so.* localtime mime.types nsswitch.conf os-release passwd perl pki/ca-trust pki/tls/certs
    protocols python3* services ssl/cert.pem ssl/certs ssl/openssl.cnf"""


class Bubblewrap:
    name = "bubblewrap"
    shares_host_programs = True

    def __init__(self, machine: Machine) -> None:
        self._program = shutil.which("bwrap", path=machine.environment.get("PATH"))
        self._home = machine.home

    def problem(self) -> str | None:
        if sys.platform != "linux":
            return "it needs Linux"
        if not self._program:
            return "it is not installed (`sudo apt install bubblewrap`, or your system's like)"
        try:
            self.run(["true"], Room(), Limits(seconds=30))
        except SandboxError as error:
            return f"{error} It needs unprivileged user namespaces to be allowed."
        return None

    def run(
        self, command: Sequence[str], room: Room, limits: Limits, stdin: bytes = b""
    ) -> Execution:
        launch = [self._program or "bwrap", *self._system]
        if room.network:
            launch += ["--share-net", "--ro-bind-try", "/etc/resolv.conf", "/etc/resolv.conf"]
        for folder in ("/tmp", "/dev/shm") if limits.scratch_mb else ():
            launch += ["--size", str((limits.scratch_mb or 0) << 20), "--tmpfs", folder]
        python, needs = self._python
        mounts = distinct([*(needs if room.endpoint else ()), *room.mounts])
        for mount in sorted(mounts, key=lambda each: each.target.rstrip("/").count("/")):
            source = str(mount.source)
            if source == mount.target and mount.source.is_symlink() and mount.source.is_file():
                # Programs find the rest of their installation by following the link.
                launch += ["--symlink", str(mount.source.readlink()), source]
            elif mount.forgetful and self._has_overlays:
                launch += ["--overlay-src", source, "--tmp-overlay", mount.target]
            else:
                launch += ["--bind" if mount.writable else "--ro-bind", source, mount.target]
        for name, value in (_DEFAULTS | dict(room.environment)).items():
            launch += ["--setenv", name, value]
        if limits.scratch_mb:
            launch += ["--remount-ro", "/dev", "--remount-ro", "/"]
        launch += ["--chdir", room.folder, "--"]
        launch += first_process(command, room, limits, stdin, python)
        inherited = room.endpoint.inherited if room.endpoint else {}
        return supervise(launch, room, limits, stdin, environment=inherited)

    @cached_property
    def _system(self) -> list[str]:
        options = "--unshare-all --die-with-parent --new-session --as-pid-1 --cap-drop ALL"
        arguments = [*options.split(), "--hostname", "sandbox"]
        for path in (Path("/", name) for name in _PROGRAMS.split()):
            if path.is_symlink():
                arguments += ["--symlink", str(path.readlink()), str(path)]
            elif path.exists():
                arguments += ["--ro-bind", str(path), str(path)]
        for pattern in _SETTINGS.split():
            for path in Path("/etc").glob(pattern):
                arguments += ["--ro-bind-try", str(path), str(path)]
        if self._home.is_relative_to("/usr") and len(self._home.parts) > 3:
            arguments += ["--tmpfs", str(self._home)]
        return [*arguments, "--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"]

    @cached_property
    def _has_overlays(self) -> bool:
        """They came with bubblewrap 0.11, and not every kernel allows them."""
        overlay = ["--overlay-src", "/usr/bin", "--tmp-overlay", "/tmp/overlay"]
        probe = [self._program or "bwrap", *self._system, *overlay, "/bin/sh", "-c", ":"]
        return subprocess.run(probe, env={}, capture_output=True, check=False).returncode == 0

    @cached_property
    def _python(self) -> tuple[str, list[Mount]]:
        """For the relay: the system's, or else the one that runs us."""
        if system := shutil.which("python3", path="/usr/bin"):
            return system, []
        prefix = Path(sys.base_prefix).resolve()
        return str(Path(sys.executable).resolve()), [Mount(prefix, str(prefix))]
