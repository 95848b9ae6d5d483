"""The question that `observe` and `improve` ask before they read, and their note afterwards."""

import select
import sys
from typing import TYPE_CHECKING

import typer

from woodshed.cli import options
from woodshed.core.text import printable

if TYPE_CHECKING:
    from woodshed import Workspace

_OFFER = "This repository holds agents' transcripts, in entire/checkpoints."


def offer_checkpoints(workspace: "Workspace", yes: bool) -> None:
    histories = workspace.histories
    answered = histories.reads_checkpoints()
    if answered or (answered is False and not yes) or not histories.has_checkpoints:
        return
    question = f"{_OFFER} Read them too?"
    if yes:
        histories.read_checkpoints(options.confirmer(yes)(question))
    elif not _can_answer() or (answer := options.ask(f"{question} [y/N]")) is None:
        typer.echo("To read the transcripts in entire/checkpoints too, add --yes.", err=True)
    else:
        histories.read_checkpoints(answer.lower() in ("y", "yes"))


def warn_of_deletion(workspace: "Workspace") -> None:
    if warning := workspace.histories.warning():
        typer.echo(printable(warning), err=True)


def _can_answer() -> bool:
    """A script that leaves its pipe open must not be kept waiting."""
    try:
        return sys.stdin.isatty() or bool(select.select([sys.stdin], [], [], 0)[0])
    except OSError:
        return True
