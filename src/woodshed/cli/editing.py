"""Lets a person type a fix: with flags, or in their editor."""

import os
import shlex
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from woodshed.core.components import ComponentKind
from woodshed.core.errors import UsageError, WoodshedError

if TYPE_CHECKING:
    from woodshed.core.fix_forms import FixForm

T = TypeVar("T")

Edit = Annotated[bool, typer.Option("--edit", "-e", help="Word it in $EDITOR.")]
Text = Annotated[str | None, typer.Option("--text", metavar="TEXT", help="What the agent reads.")]
To = Annotated[
    str | None, typer.Option(metavar="PLACE", help="project, personal, or a Markdown file.")
]
Avoid = Annotated[str | None, typer.Option(metavar="COMMAND", help="What a guard stops.")]
Use = Annotated[str | None, typer.Option(metavar="COMMAND", help="What a guard recommends.")]
Error = Annotated[str | None, typer.Option(metavar="TEXT", help="The error of a hint or guard.")]
Commands = Annotated[
    list[str] | None,
    typer.Option("--command", metavar="COMMAND", help="What a check asks for, or a hint follows."),
]
After = Annotated[
    list[str] | None, typer.Option(metavar="PATTERN", help="The files that call for a check.")
]
Apply = Annotated[bool, typer.Option("--apply", help="Approve it and install it.")]

_RULE = "---"
_LISTS = {"folder": "folders", "command": "commands", "after": "after", "step": "steps"}
_SINGLE = ("kind", "to", "avoid", "use", "error")
_HELP = """
# Above the dashes: what the agent reads. Empty the file to give up.
# to: project, personal, or for a lesson a Markdown file from the repository's root.
# kind: lesson
#       guard, with avoid, use, error and folder
#       hint, with error and command
#       check, with command and after (a pattern such as *.py)
# Repeat a line for more than one folder, command, after or step.
"""


def form_from(**flags: Any) -> "FixForm":
    from woodshed.core.fix_forms import FixForm

    lists = {name: tuple(each) or None for name, each in flags.items() if isinstance(each, list)}
    fields: dict[str, Any] = flags | lists
    return FixForm(**fields)


def in_editor(start: "FixForm", save: Callable[["FixForm"], T]) -> T:
    """If what was typed is refused, the file stays, and the message says where."""
    from woodshed.integrations.documents import read_document

    descriptor, name = tempfile.mkstemp(prefix="woodshed-fix-", suffix=".txt")
    os.close(descriptor)
    path, offered = Path(name), _as_text(start)
    path.write_text(offered, encoding="utf-8")
    try:
        _edit(path)
        saved = save(_parsed(read_document(path), start))
    except WoodshedError as error:
        if path.is_file() and path.read_bytes().strip() not in (b"", offered.strip().encode()):
            raise type(error)(f"{error} What you typed is kept in {path}.") from error
        path.unlink(missing_ok=True)
        raise
    path.unlink()
    return saved


def _edit(path: Path) -> None:
    default = "notepad" if os.name == "nt" else "vi"
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or default
    try:
        # To standard error, which leaves standard output to --json.
        words = shlex.split(editor, posix=os.name != "nt")
        status = subprocess.run([*words, str(path)], stdout=2, check=False).returncode
    except (OSError, ValueError) as error:
        raise WoodshedError(
            f"Cannot start {editor}: {error}. Set EDITOR, or use --text."
        ) from error
    if status:
        raise WoodshedError(f"{editor} ended with status {status}, so nothing was changed.")


def _as_text(form: "FixForm") -> str:
    given = form.given
    lines = [f"{key}: {given[key]}" for key in _SINGLE if key in given]
    for key, name in _LISTS.items():
        if isinstance(values := given.get(name), tuple):
            lines += [f"{key}: {each}" for each in values or ("",)]
    return "\n".join([form.text or "", _RULE, *map(str.rstrip, lines), _HELP])


def _parsed(typed: str, start: "FixForm") -> "FixForm":
    """A field whose line was deleted or emptied is cleared."""
    from woodshed.core.fix_forms import FIELDS, FixForm

    if not typed.strip():
        raise WoodshedError("The file was emptied, so nothing was changed.")
    lines = typed.split("\n")
    rules = [at for at, line in enumerate(lines) if line.strip() == _RULE]
    if not rules:
        raise UsageError(f"The line `{_RULE}` between the text and its settings is gone.")
    fields: dict[str, Any] = {"text": "\n".join(lines[: rules[-1]])}
    for number, line in enumerate(lines[rules[-1] + 1 :], rules[-1] + 2):
        key, colon, value = map(str.strip, line.partition(":"))
        if colon and (key := key.lower()) in _LISTS:
            fields[_LISTS[key]] = (*fields.get(_LISTS[key], ()), *filter(None, [value]))
        elif colon and key in _SINGLE:
            fields[key] = value
        elif line.strip() and not key.startswith("#"):
            known = ", ".join([*_SINGLE, *_LISTS])
            raise UsageError(f"Line {number} should start with one of {known}, and a colon.")
    kind = fields.pop("kind", "").lower() or start.kind
    if kind not in FIELDS:
        raise UsageError(f"{kind!r} is no kind of fix. Take lesson, guard, hint or check.")
    kind, fields["to"] = ComponentKind(kind), fields.get("to") or None
    if kind is start.kind:
        fields = {name: () if name in _LISTS.values() else "" for name in FIELDS[kind]} | fields
    else:  # What only the old kind took may still stand there.
        left = set(FIELDS[start.kind or kind]) - set(FIELDS[kind])
        untouched = {"text"} if fields["text"] == start.text else set()
        fields = {name: each for name, each in fields.items() if name not in left | untouched}
    return FixForm(kind=kind, **fields)
