"""The `woodshed` command. A command's module is imported only when it is called or listed."""

import gc
import io
import logging
import os
import pkgutil
import sys
from functools import cache
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from woodshed import __version__
from woodshed.cli import commands, options
from woodshed.core.errors import UsageError, WoodshedError

_ALIASES = {"insights": "findings"}
_GROUPS = {
    "Every day": "improve review apply status rollback",
    "Look closer": "findings proposals instructions maintain runs profiles graph serve",
    "One step at a time": "observe diagnose deep propose",
    "Prove and practise": "demo prove tasks jam recipes tools models",
    "Set up and run": "init uninstall mcp exec data tokens jobs worker",
}
_ORDER = " ".join(_GROUPS.values()).split()


class _Commands(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        names = sorted(module.name for module in pkgutil.iter_modules(commands.__path__))
        return sorted(names, key=lambda name: _ORDER.index(name) if name in _ORDER else len(_ORDER))

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        names = self.list_commands(ctx)
        width = max(map(len, names))
        groups = {title: listed.split() for title, listed in _GROUPS.items()}
        groups["More"] = [name for name in names if name not in _ORDER]
        for title, listed in groups.items():
            found = ((name, self.get_command(ctx, name)) for name in listed if name in names)
            if rows := [(name.ljust(width), each.get_short_help_str(200)) for name, each in found]:
                with formatter.section(title):
                    formatter.write_dl(rows)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        name = _ALIASES.get(cmd_name, cmd_name)
        if name not in self.list_commands(ctx):
            return None
        command = typer.main.get_command(import_module(f"{commands.__name__}.{name}").app)
        command.name = name
        _accept_everywhere(command)
        return command


def _unused(
    yes: Annotated[bool, typer.Option("--yes", hidden=True, expose_value=False)] = False,
    everywhere: Annotated[bool, typer.Option("--all", hidden=True, expose_value=False)] = False,
) -> None:
    """A script may pass these to any command, whether it has a use for them or not."""


@cache
def _unused_options() -> list[Any]:
    holder = options.new_app()
    holder.command()(_unused)
    return typer.main.get_command(holder).params


def _accept_everywhere(command: Any) -> None:
    taken = {flag for parameter in command.params for flag in parameter.opts}
    command.params += [each for each in _unused_options() if taken.isdisjoint(each.opts)]
    for subcommand in getattr(command, "commands", {}).values():
        _accept_everywhere(subcommand)


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"woodshed {__version__}")
        raise typer.Exit


app = typer.Typer(
    cls=_Commands,
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


@app.callback()
def _root(
    _version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Make coding agents stop repeating their mistakes. Start with `woodshed improve`."""


def main() -> None:
    arguments = sys.argv[1:]
    if not arguments or arguments[0].startswith("-") or "--help" in arguments:
        _run()
        return
    from woodshed.integrations.live.own_commands import logged

    with logged(arguments):
        _run()


def _run() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    gc.set_threshold(100_000)  # Reading makes millions of objects, and hardly any cycles.
    logging.basicConfig(format="woodshed: %(message)s")
    try:
        app(prog_name="woodshed")
    except WoodshedError as error:
        from woodshed.core.text import excerpt

        typer.echo(f"woodshed: {excerpt(str(error), 10_000)}", err=True)
        sys.exit(2 if isinstance(error, UsageError) else 1)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        typer.echo(f"woodshed: {error}", err=True)
        sys.exit(1)
