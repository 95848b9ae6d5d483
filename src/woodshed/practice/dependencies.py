"""Knows, from a lock file or manifest, how to get a project's dependencies ready for practice."""

import posixpath
import shlex
from dataclasses import dataclass
from pathlib import Path

from woodshed.practice.toolchain import virtual_environments

JAVASCRIPT = {
    "bun.lock": "bun install --frozen-lockfile",
    "bun.lockb": "bun install --frozen-lockfile",
    "pnpm-lock.yaml": "pnpm install --frozen-lockfile",
    "yarn.lock": "yarn install --frozen-lockfile",
    "package-lock.json": "npm ci",
}
PYTHON = {"uv.lock": "uv sync --frozen"}
# Every run starts with what these leave, so they compile what the project depends on and keep
# none of its own code, which would be another task's answer.
_OTHERS = "{{if or .Standard (and .Module (not .Module.Main) (not .Module.Replace))}}"
_COMPILED = {
    "go.mod": f"""all=$(go list -deps -test -f '{_OTHERS}{{{{.ImportPath}}}}{{{{end}}}}' ./...) &&
{{ go build $(grep -v ' ' <<<"$all") || true; }}""",
    "Cargo.toml": r"""all=$(cargo tree --workspace --prefix none) &&
{ CARGO_INCREMENTAL=0 cargo test --workspace --no-run || true; } &&
cargo clean $(sed -n 's|^\([^ ]*\) v.* (/.*|-p \1|p' <<<"$all" | sort -u)""",
}


@dataclass(frozen=True)
class Step:
    command: str
    online: bool
    """With the network, and without the user's own dependencies."""
    folder: str | None = None
    """Whose lock files say when it must run again. None for the whole project's."""


def steps_for(listed_in: str | None, root: Path, shares_host_programs: bool) -> list[Step]:
    """Ways to get them, to be tried in order. None is needed where the checkout has them."""
    folder, name = posixpath.split(listed_in or "")
    command = (JAVASCRIPT | PYTHON | _COMPILED).get(name)
    if command is None:
        return []
    command = f"cd -- {shlex.quote(folder)} && {command}" if folder else command
    fetch = Step(command, online=True, folder=folder)
    if not shares_host_programs:
        return [fetch]
    if name in _COMPILED:
        return [Step(command, online=False, folder=folder), fetch]
    present = (
        virtual_environments(root) if name in PYTHON else (root / folder / "node_modules").is_dir()
    )
    return [] if present else [fetch]
