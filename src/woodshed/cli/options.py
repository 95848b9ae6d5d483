"""What commands share. Every command imports this for `--help`, so it stays light."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from woodshed.core.errors import UsageError

if TYPE_CHECKING:
    from woodshed import Workspace

Json = Annotated[bool, typer.Option("--json", help="Print one JSON value and nothing else.")]
All = Annotated[bool, typer.Option("--all", help="Cover every project, not only this one.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Answer every question with yes.")]
Last = Annotated[int | None, typer.Option(metavar="N", min=1, help="Look at the last N runs only.")]
Project = Annotated[
    str | None, typer.Option(metavar="NAME", help="File the runs under PATH as one project.")
]
Paths = Annotated[
    list[Path] | None,
    typer.Argument(
        metavar="[PATH]...",
        readable=False,
        help="Transcripts, or folders of them. Default: the installed agents' logs.",
    ),
]
ProposalId = Annotated[str, typer.Argument(metavar="PROPOSAL", help="Its id, or the start of it.")]
FindingId = Annotated[str, typer.Argument(metavar="FINDING", help="Its id, or the start of it.")]
ProfileName = Annotated[
    str | None, typer.Argument(metavar="[NAME]", help="Default: this project's.")
]
RunId = Annotated[str, typer.Argument(metavar="RUN", help="Its id, or the start of it.")]


def new_app() -> typer.Typer:
    return typer.Typer(add_completion=False, rich_markup_mode=None)


def open_workspace(everywhere: bool = False) -> "Workspace":
    from woodshed import Workspace

    return Workspace(everywhere=everywhere)


def is_bare(ctx: typer.Context) -> bool:
    """Whether a noun stands alone, and so lists."""
    if ctx.invoked_subcommand and any(ctx.params.get(name) for name in ("as_json", "everywhere")):
        raise UsageError(f"Put the options after `{ctx.info_name} {ctx.invoked_subcommand}`.")
    return ctx.invoked_subcommand is None


def print_json(value: object) -> None:
    """As ASCII, so that no terminal acts on what a transcript held."""
    import json

    import msgspec

    typer.echo(json.dumps(msgspec.to_builtins(value), indent=2))


def ask(prompt: str) -> str | None:
    """A line from the user, or None when the input has ended."""
    import sys

    from woodshed.core.text import printable

    typer.echo(f"{printable(prompt)} ", err=True, nl=False)
    line = sys.stdin.readline()
    if not line or not sys.stdin.isatty():
        typer.echo(err=True)
    return line.strip() if line else None


def confirmer(yes: bool) -> Callable[[str], bool]:
    """With `--yes` the question is still shown, so that nothing happens silently."""

    def confirm(question: str) -> bool:
        if yes:
            from woodshed.core.text import printable

            typer.echo(f"{printable(question)} yes", err=True)
            return True
        return (ask(f"{question} [y/N]") or "").lower() in ("y", "yes")

    return confirm
