"""The user's own tools and dependencies, as a sandbox may see them: read-only."""

import os
import shutil
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from woodshed.core.errors import WoodshedError
from woodshed.core.machine import Machine
from woodshed.core.sandboxes import Mount, Sandbox
from woodshed.integrations.sandboxes.installations import distinct, installation, is_system

_TOOLS = """python python3 pytest uv poetry pdm hatch tox ruff mypy node npm npx pnpm yarn bun bunx
    deno cargo rustc go gofmt java mvn gradle ruby bundle php dotnet make just cmake git rg jq"""
_STORES = (
    ("RUSTUP_HOME", ".rustup", ("",)),
    ("CARGO_HOME", ".cargo", ("registry", "git")),
    ("GOPATH", "go", ("pkg/mod",)),
)
_PACKAGES = ("CARGO_HOME", "GOPATH")
_VIRTUAL_ENVIRONMENTS = (".venv", "venv", "env", ".env")


@dataclass(frozen=True, kw_only=True)
class Toolchain:
    mounts: list[Mount] = field(default_factory=list)
    path: list[str] = field(default_factory=list)
    environment: dict[str, str] = field(default_factory=dict)

    def without_packages(self) -> "Toolchain":
        """For a set-up step that fetches its own: what it put in the user's would be lost."""
        stores = [self.environment[name] for name in _PACKAGES if name in self.environment]
        return Toolchain(
            mounts=[
                each
                for each in self.mounts
                if not (each.forgetful and any(map(each.source.is_relative_to, stores)))
            ],
            path=self.path,
            environment={k: v for k, v in self.environment.items() if k not in _PACKAGES},
        )


def user_tools(root: Path, machine: Machine, sandbox: Sandbox, more: Iterable[str]) -> Toolchain:
    """Well-known tools from the user's `PATH`, and the folders that the settings add."""
    mounts, folders, environment = [], set(), {}
    searched = machine.environment.get("PATH", "")
    for name in _TOOLS.split() if sandbox.shares_host_programs else ():
        found = shutil.which(name, path=searched)
        if not found or not (program := Path(found)).is_absolute():
            continue
        if machine.home.is_relative_to(root) or not program.is_relative_to(root):
            mounts += installation(program, [machine.home, root])
            folders.add(program.parent)
    for variable, default, parts in _STORES if sandbox.shares_host_programs else ():
        store = machine.folder(variable, default)
        for folder in filter(Path.is_dir, (store / part for part in parts)):
            mounts.append(Mount(folder, str(folder), forgetful=True))
            environment[variable] = str(store)
    path = [each for each in searched.split(os.pathsep) if Path(each) in folders]
    for name in more:
        folder = Path(os.path.normpath(root / Path(name).expanduser()))
        if not folder.exists() or root.is_relative_to(folder) or machine.home == folder:
            raise WoodshedError(
                f"practice.toolchain names {name}, which is missing or holds your home or project."
            )
        mounts.append(Mount(folder.resolve(), str(folder)))
        path[:0] = [str(folder / "bin")] if (folder / "bin").is_dir() else [str(folder)]
    return Toolchain(mounts=distinct(mounts), path=path, environment=environment)


def project_dependencies(root: Path, machine: Machine, sandbox: Sandbox) -> Toolchain:
    """The checkout's virtual environment and `node_modules`, at their own paths.

    The runner puts the workspace at the checkout's path too. So an editable install leads to the
    task's code, and never to the user's, which holds the answer.
    """
    if not sandbox.shares_host_programs:
        return Toolchain()
    venvs = virtual_environments(root, machine.environment.get("VIRTUAL_ENV", ""))
    modules = [
        package.with_name("node_modules")
        for pattern in ("", "*/", "*/*/")
        for package in root.glob(f"{pattern}package.json")
        if "node_modules" not in package.relative_to(root).parts
        and package.with_name("node_modules").is_dir()
    ]
    mounts = [Mount(each, str(each), forgetful=True) for each in (*venvs[:1], *modules)]
    path = [str(each / "bin") for each in venvs[:1]]
    for folder in path:
        base = installation(Path(folder, "python"), [machine.home, root])
        mounts += [each for each in base if not each.source.is_relative_to(venvs[0])]
    return Toolchain(mounts=mounts, path=path)


def virtual_environments(root: Path, active: str = "") -> list[Path]:
    folders = (root / name for name in (active, *_VIRTUAL_ENVIRONMENTS))
    return [each for each in folders if root in each.parents and (each / "pyvenv.cfg").is_file()]


def can_stand_in(root: Path) -> bool:
    """Whether the workspace can be mounted at the checkout's path without hiding the system."""
    return len(root.parts) > (3 if is_system(root) else 1) and str(root) not in ("/tmp", "/home")
