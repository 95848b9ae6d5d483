"""The files and scripts that a fix names, and whether a checkout has them.

A name is a path from the root, or a script such as `package.json#lint`, which any manifest of
that name may define. Only what git tracks counts, so that every clone gives the same answer.
"""

import json
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath

from woodshed.core import advice, shell
from woodshed.core.components import Check, Component, Guard, Plan
from woodshed.core.findings import Finding
from woodshed.core.overlaps import instruction_of
from woodshed.core.signatures import ErrorType, read_output
from woodshed.core.text import code
from woodshed.integrations import git

_MANIFESTS = {
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun"), "package.json"),
    "make": "Makefile",
    "just": "justfile",
}
_PATH = re.compile(r"[\w@.-]+(?:/[\w@.-]+)+/?|[\w-]+\.\w+")
_FOR_WANT_OF_IT = (ErrorType.UNKNOWN_TASK, ErrorType.MISSING_PATH)


@dataclass
class Names:
    root: Path

    def needed_by(self, fix: Component) -> tuple[str, ...]:
        """Those that it sends the agent to, and that are here now."""
        spans = advice.spans(fix.describe() if isinstance(fix, Plan) else instruction_of(fix))
        texts = [each.text for each in spans if not each.forbidden]
        texts += fix.commands if isinstance(fix, Check) else ()
        found = (name for text in texts for name in _names_in(text))
        return tuple(filter(self.has, dict.fromkeys(found)))

    def lacked_by(self, fix: Component, finding: Finding | None) -> tuple[str, ...]:
        """Those for want of which the old command failed. If one comes, the cause is gone."""
        if isinstance(fix, Guard):
            avoid, error = fix.avoid, fix.error
        elif finding and finding.fix and finding.fix.avoid and finding.evidence:
            avoid, error = finding.fix.avoid, finding.evidence[0].result
        else:
            return ()
        if read_output(error).type not in _FOR_WANT_OF_IT:
            return ()
        blamed = (each for each in _names_in(avoid) if each.rpartition("#")[2] in error)
        return tuple(each for each in dict.fromkeys(blamed) if not self.has(each))

    def has(self, name: str) -> bool:
        manifest, is_script, script = name.partition("#")
        if is_script:
            paths = (each for each in self._tracked if PurePosixPath(each).name == manifest)
            return any(_defines(self.root / each, script) for each in paths)
        tracked = any(f"{each}/".startswith(f"{name}/") for each in self._tracked)
        return tracked and os.path.lexists(self.root / name)

    @cached_property
    def _tracked(self) -> list[str]:
        return os.fsdecode(git.output(self.root, "ls-files", "-z") or b"").split("\0")[:-1]


def shown(name: str) -> str:
    manifest, is_script, script = name.partition("#")
    return f"the script {code(script)} of {code(manifest)}" if is_script else code(name)


def _names_in(text: str) -> Iterator[str]:
    for command in shell.parse(text):
        words = [each for each in command.values[1:] if not each.startswith("-") and each != "run"]
        if words and (manifest := _MANIFESTS.get(command.program)):
            yield f"{manifest}#{words[0]}"
        paths = filter(_PATH.fullmatch, command.values)
        yield from (str(PurePosixPath(each)) for each in paths if ".." not in each)


def _defines(manifest: Path, script: str) -> bool:
    try:
        text = manifest.read_text("utf-8-sig", "replace") if manifest.is_file() else ""
        if manifest.suffix == ".json":
            return script in json.loads(text).get("scripts", ())
    except (OSError, ValueError, AttributeError, TypeError, RecursionError):
        return False
    return (
        re.search(rf"(?m)^(?:[\w -]* |@)?{re.escape(script)}(?: [^\n:]*)?:(?!=)", text) is not None
    )
