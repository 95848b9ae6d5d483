"""Reads a Dockerfile as a recipe for one workspace, for sandboxes that build no image.

Files are copied and commands are run, but nothing is installed: the sandbox has no network and
brings its own tools. Whether those are enough is for `tasks check` to find out.
"""

import json
import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from string import Template

from msgspec.structs import replace

from woodshed.core.errors import WoodshedError
from woodshed.core.tasks import WORKDIR, File, Seed

_INSTALLS = re.compile(
    r"(?:\w+=\S+ +)*(?:sudo +)?(?:apt|apt-get|apk|dnf|yum|pip3? +install|uv +pip|ln +-s\w* +/usr"
    r"|python[\d.]* +-m +pip|rm +-rf +/(?:var|root|tmp)|npm +(?:install|i) +-g)\b"
)
_HEREDOC = re.compile(r"<<-?\s*(['\"]?)([A-Za-z_]\w*)\1")


@dataclass
class Build:
    image: str | None = None
    workdir: str | None = None
    environment: dict[str, str] = field(default_factory=dict)
    arguments: dict[str, str] = field(default_factory=dict)
    copied: dict[str, File] = field(default_factory=dict)
    """By their paths in the image."""
    commands: list[str] = field(default_factory=list)

    def seed(self, workdir: str) -> Seed:
        prefix = workdir + "/"
        if outside := [path for path in self.copied if not path.startswith(prefix)]:
            raise WoodshedError(f"it copies to {outside[0]}, outside the workspace {workdir}")
        files = (replace(file, path=at.removeprefix(prefix)) for at, file in self.copied.items())
        prepare = "\n".join(["set -e", *self.commands]) if self.commands else None
        return Seed(files=tuple(files), prepare=prepare)

    def resolve(self, path: str) -> str:
        return posixpath.normpath(posixpath.join(self.workdir or "/", self.expand(path)))

    def expand(self, text: str) -> str:
        return Template(text).safe_substitute(self.arguments | self.environment)


def read_dockerfile(text: str, context: Sequence[File]) -> Build:
    """Raises an error that completes the sentence "This cannot be built here: …"."""
    build = Build()
    for word, rest in _instructions(text):
        try:
            _follow(build, word, rest, context)
        except (ValueError, IndexError) as error:
            raise WoodshedError(f"`{word} {rest}` cannot be read") from error
    return build


def write_dockerfile(image: str | None, workdir: str, seed: Seed) -> str:
    lines = [f"FROM {image or 'python:3.12'}", f"WORKDIR {workdir}"]
    if seed.commit:
        lines.append("# Woodshed first fills this folder from the commit named in task.toml.")
    if seed.files:
        lines.append("COPY workspace/ ./")
    if seed.prepare:
        lines.append(f"RUN {json.dumps(['bash', '-c', seed.prepare])}")
    return "\n".join(lines) + "\n"


def _instructions(text: str) -> Iterator[tuple[str, str]]:
    lines = iter(text.split("\n"))
    pending = ""
    for line in lines:
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        if line.rstrip().endswith("\\"):
            pending += line.rstrip()[:-1]
            continue
        word, *others = (pending + line).split(None, 1)
        pending, rest = "", "".join(others).strip()
        if not rest.startswith("[") and (heredoc := _HEREDOC.search(rest)):
            for line in lines:
                rest += "\n" + line
                if line.strip() == heredoc[2]:
                    break
        yield word.upper(), rest


def _follow(build: Build, word: str, rest: str, context: Sequence[File]) -> None:
    if word == "FROM":
        if build.image:
            raise WoodshedError("it has more than one stage")
        build.image = next(each for each in [*rest.split(), ""] if not each.startswith("--"))
    elif word == "WORKDIR":
        build.workdir = build.resolve(shlex.split(rest)[0])
    elif word in ("ENV", "ARG"):
        words = shlex.split(rest)
        pairs = words if "=" in words[0] else [f"{words[0]}={' '.join(words[1:])}"]
        values = {name: build.expand(value) for name, _, value in (p.partition("=") for p in pairs)}
        # A value such as /opt/bin:$PATH builds on the image, which the sandbox does not have.
        known = {name: value for name, value in values.items() if "$" not in value}
        (build.environment if word == "ENV" else build.arguments).update(known)
    elif word in ("COPY", "ADD") and "--from=" not in rest:
        _copy(build, rest, context)
    elif word == "RUN":
        _run(build, rest)


def _copy(build: Build, rest: str, context: Sequence[File]) -> None:
    rest = re.sub(r"^(?:--\S+\s+)+", "", rest)
    *sources, target = json.loads(rest) if rest.startswith("[") else shlex.split(rest)
    into_folder = target.endswith(("/", ".")) or len(sources) > 1
    target = build.resolve(target)
    for source in sources:
        pattern = [part for part in build.expand(source).split("/") if part not in ("", ".")]
        matched = False
        for file in context:
            parts = file.path.split("/")
            if len(parts) >= len(pattern) and all(map(fnmatchcase, parts, pattern)):
                below = parts[len(pattern) :]
                if not below and (into_folder or target in (build.workdir, WORKDIR)):
                    below = parts[-1:]
                build.copied[posixpath.join(target, *below)] = file
                matched = True
        if not matched:
            raise WoodshedError(f"it copies {source}, which is not in environment/")


def _run(build: Build, rest: str) -> None:
    rest = re.sub(r"^(?:--\S+\s+)+", "", rest)
    if rest.startswith('["'):
        words = json.loads(rest)
        if words[:2] == ["bash", "-c"] and not build.commands:
            build.commands.append(words[2].removeprefix("set -e\n"))
            return
        rest = shlex.join(words)
    if rest.startswith("<<"):
        rest = f"bash {rest}"
    steps = [rest] if "\n" in rest else re.split(r"(?<=&&)", rest)
    kept = "".join(step for step in steps if not _INSTALLS.match(step.strip()))
    if kept := kept.strip().removesuffix("&&"):
        build.commands.append(f"(cd {shlex.quote(build.workdir or '/')}; {kept}\n)")
