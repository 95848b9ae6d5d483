"""Checks a fix against the checkout: what it names must exist, and the instructions must agree."""

import json
import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from woodshed.core import advice, shell
from woodshed.core.components import Edit
from woodshed.core.errors import WoodshedError
from woodshed.core.findings import BackTest, Finding, Fix, RecoveryKind, Severity
from woodshed.core.instructions.files import InstructionFile
from woodshed.core.records import fingerprint
from woodshed.core.shell import Command
from woodshed.core.text import code, count
from woodshed.integrations import git
from woodshed.integrations.agents.instruction_files import instruction_files
from woodshed.integrations.documents import read_text
from woodshed.loop.diagnose.corrections.written import unless_written
from woodshed.loop.diagnose.failures.explanations import MANIFEST

_K = RecoveryKind
_INSIDE = re.compile(r"(?![/~]|\.\.|\w:)[\w./@ -]+")
_OUR_BLOCK = re.compile(r"(?s)<!-- woodshed:begin.*?<!-- woodshed:end -->")
_PACKAGE_MANAGERS = ("npm", "pnpm", "yarn", "bun")
_MAX_MANIFESTS = 300
_MAX_FOLDERS = 5
_LIST_ENTRY = re.compile(r"\s*[-*] `[^`]+`.{0,80}$")
_SAMPLES = re.compile(r"testdata|fixtures?|examples?|templates?|vendor")


@dataclass
class CheckoutTest:
    """Everything is read on first use, so a diagnosis with no fixes costs nothing."""

    root: Path
    projects: Sequence[str]
    """The names that its runs are filed under."""

    def is_of(self, projects: Iterable[str]) -> bool:
        return not set(self.projects).isdisjoint(projects)

    @cached_property
    def state(self) -> str:
        """Changes with a commit, and with an edit of an instruction file."""
        return fingerprint(str(self.root), self._git("rev-parse", "HEAD"), self._files)

    def checked(self, finding: Finding) -> Finding:
        """With its fix taken away, or turned into an edit of the line that causes the failure."""
        if MANIFEST in finding.details and self.is_of(finding.projects):
            finding = self._with_folders(finding, *finding.details[MANIFEST])
        fix = finding.fix
        if fix is None or isinstance(fix.component, Edit) or not self.is_of(finding.projects):
            return finding
        if (written := unless_written(finding, self.root, self._files)) is not finding:
            return written
        if reason := self._absent(fix):
            gone = fix.kind is _K.PATH
            severity = Severity.LOW if gone else finding.severity
            return _without_fix(replace(finding, severity=severity), reason)
        if fix.kind is _K.PATH and fix.avoid and not fix.use:
            return self._for_missing_path(finding, fix, fix.avoid)
        if found := self._edit(fix):
            edit, old, new = found
            text = f"In {edit.path}, change {code(old)} to {code(new)}."
            title = f"{finding.title}, though {edit.path} names it"
            fix = replace(fix, text=text, component=edit, personal=False)
            return replace(finding, title=title, fix=fix, recommendation=text)
        reason = self._contradiction(fix)
        return _without_fix(finding, reason) if reason else finding

    def _for_missing_path(self, finding: Finding, fix: Fix, missing: str) -> Finding:
        """If an instruction sends agents there, a lesson would only contradict it."""
        for path, line in self._lines:
            named = [span.text.strip("./") for span in advice.spans(line)]
            if not any("/" in each and f"/{missing}".endswith(f"/{each}") for each in named):
                continue
            finding = replace(finding, title=f"{finding.title}, though {path} names it")
            if len(named) > 1 or not _LIST_ENTRY.match(line):
                return _without_fix(finding, f"Mend the line of {path} that names it.")
            text = f"Remove the line about {code(named[0])} from {path}."
            fix = replace(fix, text=text, component=Edit(id="", path=path, old=line, new=""))
            return replace(finding, fix=fix, recommendation=text, severity=Severity.MEDIUM)
        if near := self._near(missing):
            fix = replace(fix, text=f"{fix.text} The nearest name is {code(near)}.")
        return replace(finding, fix=fix)

    def _with_folders(self, finding: Finding, program: str, manifest: str) -> Finding:
        """Says where a program can run, if the root is no such place."""
        paths = (posixpath.split(each) for each in self._tracked if each.endswith(manifest))
        folders = [folder for folder, name in paths if name == manifest]
        folders = [each for each in folders if not _SAMPLES.search(each)]
        fix = finding.fix
        if not folders or "" in folders or (fix and fix.exact and len(folders) == 1):
            return finding
        named = ", ".join(map(code, sorted(folders, key=len)[:_MAX_FOLDERS]))
        text = (
            f"The repository's root has no {code(manifest)}: in the same line as {code(program)}, "
            f"`cd` by its absolute path to the folder that has it ({named})."
        )
        if fix and not fix.exact:
            text += " The shell stays there afterwards, so give other commands absolute paths."
            return replace(finding, fix=replace(fix, text=text))
        summary = f"The checkout has {code(manifest)} in {count(len(folders), 'subfolder')} alone."
        test = BackTest(holds=True, summary=summary)
        fix = Fix(text=text, basis=summary, backtest=test)
        return replace(finding, fix=fix, no_fix=None, recommendation=f"Tell the agent: {text}")

    def objection(self, fix: Fix) -> str | None:
        return self._absent(fix) or self._contradiction(fix)

    @cached_property
    def _tracked(self) -> list[str]:
        return self._git("ls-files", "-z").split("\0")[:-1]

    def _git(self, *arguments: str) -> str:
        return (git.output(self.root, *arguments) or b"").decode(errors="replace")

    @cached_property
    def _files(self) -> list[InstructionFile]:
        """With our own block blanked out, line for line."""
        return [
            replace(file, text=_OUR_BLOCK.sub(lambda ours: "\n" * ours[0].count("\n"), file.text))
            for file in instruction_files(self.root)
        ]

    @cached_property
    def _lines(self) -> list[tuple[str, str]]:
        """The lines that people wrote and that name something, each with its file."""
        return [
            (str(file.path), line)
            for file in self._files
            for line in file.text.splitlines()
            if "`" in line
        ]

    def _absent(self, fix: Fix) -> str | None:
        if fix.kind is _K.PATH and fix.avoid and _INSIDE.fullmatch(fix.avoid):
            if (self.root / fix.avoid).exists():
                return f"{code(fix.avoid)} exists now."
            if self._is_ignored(fix.avoid):
                return f"{code(fix.avoid)} is not committed, so some checkouts may have it."
        if fix.kind in (_K.PATH, _K.FOLDER) and fix.use and self._lacks(fix.use):
            return f"The cure names {code(fix.use)}, which this checkout does not have."
        wanted = (span.text for span in advice.spans(fix.text) if not span.forbidden)
        for command in (each for text in wanted for each in shell.parse(text)):
            failing = fix.avoid and advice.is_ruled_out(command, fix.avoid, fix.use)
            if not failing and (missing := self._missing_script(command)):
                return f"The cure names {code(missing)}, which this checkout does not have."
        return None

    def _missing_script(self, command: Command) -> str | None:
        first, name = command.values[0], command.name
        if first.startswith("./") and self._lacks(first):
            return first
        if name[0] in _PACKAGE_MANAGERS and name[1:2] == ("run",) and len(name) == 3:
            return " ".join(name) if self._scripts and name[2] not in self._scripts else None
        if name[0] == "make" and len(name) > 1 and self._makefiles:
            defined = re.search(
                rf"(?m)^(?:[^#\n\t:]* )?{re.escape(name[1])}\b[^\n=]*:|^-?include |^%",
                self._makefiles,
            )
            return None if defined else " ".join(name[:2])
        return None

    def _lacks(self, path: str) -> bool:
        """A subfolder may hold it, and a build may make it."""
        path = path.removeprefix("./")
        if not _INSIDE.fullmatch(path) or (self.root / path).exists() or not self._tracked:
            return False
        return not any(
            each.endswith(f"/{path}") for each in self._tracked
        ) and not self._is_ignored(path)

    def _near(self, path: str) -> str | None:
        """A file or folder beside it, with nearly its name."""
        folder, name = posixpath.split(path)
        start = f"{folder}/" if folder else ""
        inside = (each.removeprefix(start) for each in self._tracked if each.startswith(start))
        names = {each.partition("/")[0] for each in inside}
        return next((start + each for each in get_close_matches(name, names, 1, 0.85)), None)

    def _is_ignored(self, path: str) -> bool:
        return bool(self._git("check-ignore", "--", path))

    def _texts(self, *names: str) -> Iterator[str]:
        paths = [each for each in self._tracked if each.rpartition("/")[2] in names]
        for path in paths[:_MAX_MANIFESTS]:
            with suppress(WoodshedError):
                yield read_text(self.root / path)

    @cached_property
    def _scripts(self) -> set[str]:
        scripts: set[str] = set()
        for text in self._texts("package.json"):
            with suppress(ValueError, AttributeError, TypeError):
                scripts |= set(json.loads(text).get("scripts", ()))
        return scripts

    @cached_property
    def _makefiles(self) -> str:
        return "\n".join(self._texts("Makefile", "GNUmakefile", "makefile"))

    def _orders(self, fix: Fix) -> Iterator[tuple[str, str, str]]:
        """Each file, line and span that asks for what the fix found to fail."""
        for path, line in self._lines if fix.avoid and fix.use and fix.exact else ():
            assert fix.avoid is not None
            for span in advice.spans(line):
                commands = shell.parse(span.text) if fix.kind is _K.VARIANT else ()
                named = any(
                    advice.is_ruled_out(each, fix.avoid, fix.use) and len(each.words) > 1
                    for each in commands
                )
                same_path = fix.kind is _K.PATH and span.text.removeprefix("./") == fix.avoid
                if (named or same_path) and not span.forbidden and _plain(fix.use) not in line:
                    yield path, line, span.text

    def _edit(self, fix: Fix) -> tuple[Edit, str, str] | None:
        """With the span as it is, and as it would be."""
        old, new = _plain(fix.avoid), _plain(fix.use)
        for path, line, span in self._orders(fix):
            start = re.compile(rf"^(\./)?{re.escape(old)}(?= |$)")
            if (changed := start.sub(lambda found: (found[1] or "") + new, span)) != span:
                return (
                    Edit(id="", path=path, old=line, new=line.replace(span, changed)),
                    span,
                    changed,
                )
        return None

    def _contradiction(self, fix: Fix) -> str | None:
        said = {
            span.text: span.forbidden
            for span in advice.spans(fix.text)
            if " " in span.text and not (fix.avoid and span.text == _plain(fix.avoid) and fix.exact)
        }
        for path, line in self._lines if said else ():
            for span in advice.spans(line):
                if said.get(span.text, span.forbidden) != span.forbidden and self._only(span):
                    verb = "forbids" if span.forbidden else "asks for"
                    return f"{path} {verb} {code(span.text, 60)}, and a fix never contradicts it."
        for path, _, order in self._orders(fix):
            return f"{path} asks for {code(order, 60)}, which fails: change that line."
        return None

    def _only(self, span: advice.Span) -> bool:
        """No other line speaks of it the other way, as one that forbids it only at times would."""
        opposite = span._replace(forbidden=not span.forbidden)
        return not span.forbidden or all(
            opposite not in advice.spans(line) for _, line in self._lines
        )


def _plain(template: str | None) -> str:
    return (template or "").replace(" …", "")


def _without_fix(finding: Finding, reason: str) -> Finding:
    told = finding.fix and finding.fix.text in (finding.recommendation or "")
    return replace(
        finding, fix=None, no_fix=reason, recommendation=None if told else finding.recommendation
    )
