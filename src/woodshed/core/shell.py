"""Takes a shell command apart. Nothing is ever run."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

_WRAPPERS = {"time", "command", "exec", "nohup", "env", "nice", "timeout", "gtimeout"}
_SHELLS = {"sh", "bash", "zsh", "dash"}
_SUBCOMMAND = re.compile(r"[a-z][a-z0-9]*(?:[:_-][a-z0-9]+)*")
_ASSIGNMENT = re.compile(r"\w+=")
_PLAINLY_QUOTED = re.compile(r"""'([^']*)'|"([^"\\]*)\"""")
_MAX_DEPTH = 60

_LOOKS = frozenset(
    "ls ll cat head tail less more grep egrep rg ag find fd wc sort uniq cut tr awk sed jq yq "
    "echo printf pwd which type whereis file stat tree du df diff cmp nl test [ true false date "
    "sleep ps pgrep lsof uname whoami printenv readlink realpath basename dirname xxd od column "
    "command cd pushd popd set exit tee xargs man bat dir "
    "Get-Content Get-ChildItem Select-String".split()
)
_LOOKING_VERBS = frozenset(
    "status diff log show view list ls info blame grep rev-parse rev-list ls-files ls-tree "
    "ls-remote merge-base describe checks help version which ps logs search cat-file".split()
)
_FILE_CHANGERS = frozenset({"rm", "mv", "cp", "touch", "patch", "apply_patch", "truncate"})
_TAKE_NO_SUBCOMMAND = _LOOKS | _FILE_CHANGERS | {"mkdir", "chmod", "curl", "pytest", "kill"}


@dataclass(frozen=True)
class Command:
    """One simple command, without its redirections and wrappers such as `time`."""

    words: tuple[str, ...]
    """As written, quotes and all."""
    assignments: tuple[str, ...] = ()
    wrappers: tuple[str, ...] = ()
    folder: str | None = None
    """Where an earlier `cd` in the same line went."""
    masked: bool = False
    """Its exit status is lost, as before `| tail`, `;` or `|| true`."""
    piped: bool = False
    """It filters another command's output."""
    nested: bool = False
    """It is inside a substitution."""
    writes: bool = False
    backticks: bool = False
    """A double-quoted argument holds backticks, which the shell runs."""

    @property
    def text(self) -> str:
        return " ".join((*self.assignments, *self.words))

    @cached_property
    def values(self) -> tuple[str, ...]:
        return tuple(map(unquote, self.words))

    @cached_property
    def program(self) -> str:
        return unquote(self.words[0]).replace("\\", "/").rpartition("/")[2]

    @cached_property
    def flags(self) -> frozenset[str]:
        return frozenset(word.split("=")[0] for word in self.words if word.startswith("-"))

    @cached_property
    def name(self) -> tuple[str, ...]:
        """The program and its subcommands: `git push`, `npm run test`, `python -m pytest`."""
        name = [self.program]
        rest = list(self.words[1:])
        if self.program == "git":
            while rest[:1] in (["-C"], ["-c"]):
                del rest[:2]
        if rest[:1] == ["-m"] and self.program.startswith("py"):
            return (*name, *rest[:2])
        limit = 2 if self.program == "git" and rest[:1] not in (["stash"], ["worktree"]) else 3
        for word in rest if self.program not in _TAKE_NO_SUBCOMMAND else ():
            if len(name) == limit or not _SUBCOMMAND.fullmatch(word):
                break
            name.append(word)
        return tuple(name)

    @cached_property
    def edits(self) -> bool:
        in_place = self.program in ("sed", "perl") and any(
            re.match(r"-\w*i|--in-place", flag) for flag in self.flags
        )
        return (
            in_place or self.program in _FILE_CHANGERS or (self.writes and self.program in _LOOKS)
        )

    @cached_property
    def looks(self) -> bool:
        """It only inspects, so it neither does a job nor prepares one."""
        if self.edits:
            return False
        asks = self.flags & {"--help", "--version"} or self.words[-1] == "-h"
        if self.program in _LOOKS or asks:
            return True
        return not _LOOKING_VERBS.isdisjoint(self.name[1:])


def unquote(word: str) -> str:
    if "'" not in word and '"' not in word:
        return word
    if plain := _PLAINLY_QUOTED.fullmatch(word):  # Nearly all are, and `shlex` is slow.
        return plain[plain.lastindex or 0]
    try:
        return " ".join(shlex.split(word)) if len(word) < 500 else word.strip("\"'")
    except ValueError:
        return word


def join(argv: list[str]) -> str:
    """The script in an argument list such as `["bash", "-lc", script]`, or the list as a line."""
    if len(argv) >= 3 and argv[-2] in ("-c", "-lc", "-Command", "/c"):
        program = re.split(r"[/\\]", argv[0])[-1].lower().removesuffix(".exe")
        if program in _SHELLS | {"powershell", "pwsh", "cmd"}:
            return argv[-1]
    return shlex.join(argv)


@lru_cache(maxsize=4096)
def parse(script: str) -> tuple[Command, ...]:
    """The simple commands of a script, in order. Broken syntax gives what can be made out."""
    commands: list[Command] = []
    folder = None
    for command in _walk(_parser().parse(script.encode()).root_node, Command(()), 0):
        if command.program in ("cd", "pushd") and len(command.words) > 1 and not command.nested:
            target = command.values[1]
            folder = target if not folder or target[:1] in "/~$" else f"{folder}/{target}"
        commands.append(replace(command, folder=folder) if folder else command)
    return tuple(commands)


@cache
def _parser() -> Parser:
    return Parser(Language(tree_sitter_bash.language()))


def _text(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def _walk(node: Node, around: Command, depth: int) -> Iterator[Command]:
    """`around` carries what the enclosing syntax means for the commands inside."""
    if depth > _MAX_DEPTH:
        return
    if node.type in ("command", "declaration_command"):
        yield from _simple(node, around, depth)
    children = [child for child in node.named_children if child.type != "comment"]
    for index, child in enumerate(children):
        if child.named_child_count:
            last = index == len(children) - 1
            yield from _walk(child, _inside(node, index, last, around), depth + 1)


def _inside(node: Node, index: int, last: bool, around: Command) -> Command:
    match node.type:
        case "pipeline":
            return replace(around, masked=around.masked or not last, piped=index > 0)
        case "list" if not last:
            ignored = any(child.type == "||" for child in node.children)
            if around.writes or (ignored and not around.masked):
                return replace(around, masked=around.masked or ignored, writes=False)
        case "program" | "subshell" | "compound_statement" | "do_group" | "if_statement" if (
            not last
        ):
            return around if around.masked else replace(around, masked=True)
        case "command_substitution" | "process_substitution":
            return Command((), masked=True, nested=True)
        case "redirected_statement" if index == 0:
            if (writes := any(map(_writes, _redirects(node)))) != around.writes:
                return replace(around, writes=writes)
    return around


def _redirects(node: Node) -> Iterator[Node]:
    for child in node.named_children:
        if child.type == "file_redirect":
            yield child
        elif child.type == "heredoc_redirect":
            yield from _redirects(child)


def _writes(redirect: Node) -> bool:
    return bool(re.match(r"1?>>?\s*(?!&|/dev/|/tmp/)[^\s>]", _text(redirect)))


def _simple(node: Node, around: Command, depth: int) -> Iterator[Command]:
    parts = [child for child in node.children if not child.type.endswith("_redirect")]
    words = [_text(part) for part in parts]
    assignments: list[str] = []
    wrappers: list[str] = []
    while words:
        if _ASSIGNMENT.match(words[0]):
            assignments.append(words.pop(0))
        elif (words[0] in _WRAPPERS and words[1:2] not in ([], ["-v"])) or (
            wrappers and re.fullmatch(r"-[\w-]+|[\d.]+[smh]?", words[0])
        ):
            wrappers.append(words.pop(0))
        else:
            break
    if not words or not unquote(words[0]):
        return
    if len(words) == 3 and words[0].rsplit("/")[-1] in _SHELLS and words[1] in ("-c", "-lc"):
        inner = _parser().parse(unquote(words[2]).encode()).root_node
        yield from _walk(inner, around, depth + 10)
        return
    backticks = any(
        piece.type == "command_substitution" and _text(piece).lstrip().startswith("`")
        for part in parts
        for string in (part, *part.named_children)
        if string.type == "string"
        for piece in string.named_children
    )
    yield replace(
        around,
        words=tuple(words),
        assignments=tuple(assignments),
        wrappers=tuple(wrappers),
        backticks=backticks,
    )
