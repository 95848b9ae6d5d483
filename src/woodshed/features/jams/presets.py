"""Presets are jam files without a roster: bundled ones, and those in a git repository."""

import re
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec
import yaml
from msgspec.structs import replace

from woodshed.core.errors import NotFoundError, UsageError, WoodshedError
from woodshed.core.redaction import redact
from woodshed.features.jams.files import FOLDER, Definition, files_in, read
from woodshed.integrations import git
from woodshed.integrations.tasks.repository import files_at, listing
from woodshed.integrations.tasks.trees import write_tree

BUNDLED = Path(__file__).parent / "bundled"
_REMOTE = re.compile(r"(?:https?|ssh|git|file)://|[\w.-]+@[\w.-]+:")
_GIT_LOGIN = ("GIT_SSH", "GIT_ASKPASS", "GIT_SSL_", "GIT_CONFIG_")


def bundled() -> dict[str, Definition]:
    return {name: read(path) for name, path in files_in([BUNDLED]).items()}


def preset(source: str, cwd: Path, environment: Mapping[str, str]) -> Definition:
    """`source` is a bundled name, a file, or a git URL or folder with an optional `#NAME`."""
    if path := files_in([BUNDLED]).get(source):
        return read(path)
    url, _, name = source.partition("#")
    if _REMOTE.match(url) or (url and (cwd / url).is_dir()):
        found = _from_git(url if _REMOTE.match(url) else str(cwd / url), name, environment)
    elif (cwd / source).is_file():
        found = read(cwd / source)
    else:
        names = ", ".join(files_in([BUNDLED]))
        raise UsageError(f"{source!r} is no file or git URL, and none of the presets: {names}.")
    # Who plays, and so what is spent, is never for somebody else's file to say.
    return replace(found, roster=(), rounds=1)


def _from_git(url: str, name: str, environment: Mapping[str, str]) -> Definition:
    login = {key: value for key, value in environment.items() if key.startswith(_GIT_LOGIN)}
    with tempfile.TemporaryDirectory(prefix="woodshed-preset-") as scratch:
        clone, tree = Path(scratch, "clone"), Path(scratch, "tree")
        try:
            arguments = "clone", "--quiet", "--depth=1", "--bare", "--", url, "clone"
            git.run(Path(scratch), *arguments, given=b"", **login)
        except WoodshedError as error:
            cause = str(error).partition(": ")[2]
            raise WoodshedError(redact(f"Cannot fetch presets from {url}: {cause}")) from error
        folders = ["jams", "presets", "."]
        held = [f for f in listing(clone, "HEAD") if Path(f).parent.as_posix() in folders]
        files = files_at(clone, "HEAD", held) if held else ()
        write_tree((file for file in files if not file.link), tree)
        # `listing` leaves `.woodshed` out, so that folder is read as a tree of its own.
        if git.run(clone, "ls-tree", "HEAD", "--", FOLDER.as_posix()):
            own = files_at(clone, f"HEAD:{FOLDER.as_posix()}")
            write_tree((file for file in own if not file.link), tree / FOLDER)
        found = files_in([tree / FOLDER, tree / "jams", tree / "presets"]) or files_in([tree])
        if name not in found and (name or len(found) != 1):
            offered = f"Add one of these to it: #{', #'.join(found)}" if found else "It has none"
            raise NotFoundError(
                redact(f"No one preset is at {url}{name and '#'}{name}. {offered}.")
            )
        try:
            return read(found[name] if name else next(iter(found.values())))
        except WoodshedError as error:
            raise WoodshedError(redact(str(error).replace(str(tree), url))) from error


class _Dumper(yaml.SafeDumper):
    def represent_data(self, data: Any) -> yaml.Node:
        if isinstance(data, str) and "\n" in data:
            return self.represent_scalar("tag:yaml.org,2002:str", data, style="|")
        return super().represent_data(list(data) if isinstance(data, tuple) else data)


def as_yaml(definition: Definition) -> str:
    """With the scoring spelled out, so that it is there to be edited."""
    data = _said(msgspec.to_builtins(definition))
    return yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=100)


def _said(data: Any, key: str = "") -> Any:
    if isinstance(data, list | tuple):
        return [_said(each) for each in data]
    if not isinstance(data, dict) or key == "files":
        return data
    said = {name: _said(value, name) for name, value in data.items()}
    return {name: value for name, value in said.items() if value not in (None, "", [], {})}
