from typing import Annotated, Literal

import typer

from woodshed.cli import capsules, options
from woodshed.cli.options import All, Json

app = options.new_app()
app.add_typer(capsules.app)


@app.callback(invoke_without_command=True)
def profiles(ctx: typer.Context, everywhere: All = False, as_json: Json = False) -> None:
    """List what your agents have been taught, version by version."""
    if options.is_bare(ctx):
        from woodshed.cli.views.profiles import show_profiles

        with options.open_workspace(everywhere) as workspace:
            (options.print_json if as_json else show_profiles)(workspace.profiles.list())


@app.command()
def create(
    name: Annotated[str, typer.Argument(metavar="NAME", help="What to call it.")],
    agent: Annotated[
        str,
        typer.Option(
            "--agent",
            metavar="AGENT",
            help="claude-code, codex, gemini, opencode, builtin, oracle, idle, or a shell command.",
        ),
    ],
    model: Annotated[
        str | None, typer.Option("--model", metavar="MODEL", help="Default: the agent's own.")
    ] = None,
    like: Annotated[
        str | None, typer.Option(metavar="PROFILE", help="Start with this profile's components.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Make a profile for an agent to practise with."""
    from woodshed.cli.views.profiles import show_profile

    with options.open_workspace() as workspace:
        profile = workspace.profiles.create(name, agent, model=model, like=like)
    (options.print_json if as_json else show_profile)(profile)


@app.command()
def show(name: options.ProfileName = None, as_json: Json = False) -> None:
    """A profile's live components."""
    from woodshed.cli.views.profiles import show_profile

    with options.open_workspace() as workspace:
        (options.print_json if as_json else show_profile)(workspace.profiles.get(name))


@app.command()
def notebook(name: options.ProfileName = None, as_json: Json = False) -> None:
    """A profile's lessons."""
    with options.open_workspace() as workspace:
        lessons = workspace.profiles.get(name).lessons
    if as_json:
        options.print_json(lessons)
    else:
        typer.echo("\n".join(f"- {lesson.text}" for lesson in lessons) or "The notebook is empty.")


@app.command()
def history(name: options.ProfileName = None, as_json: Json = False) -> None:
    """Every version of a profile, the proposal behind it, and how it did in jams."""
    from msgspec import to_builtins

    from woodshed.cli.views.jams import show_growth
    from woodshed.cli.views.profiles import show_history

    with options.open_workspace() as workspace:
        versions = workspace.profiles.history(name)
        growth = workspace.jams.growth(workspace.profiles.name_of(name))
    if as_json:
        jams = ([row for row in growth if row.version == each.version] for each in versions)
        options.print_json([to_builtins(each) | {"jams": next(jams)} for each in versions])
    else:
        show_history(versions)
        show_growth(growth)


@app.command()
def diff(
    name: options.ProfileName = None,
    before: Annotated[
        int | None, typer.Option("--from", metavar="N", help="Default: the version before.")
    ] = None,
    after: Annotated[
        int | None, typer.Option("--to", metavar="N", help="Default: the live one.")
    ] = None,
    as_json: Json = False,
) -> None:
    """What changed between two versions of a profile."""
    from woodshed.cli.views import terminal

    with options.open_workspace() as workspace:
        text = workspace.profiles.diff(name, before=before, after=after)
    if as_json:
        options.print_json({"diff": text})
    else:
        terminal.show(terminal.diff_text(text) if text else "No difference.")


@app.command()
def examples(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="Default: all.")] = None,
    domain: Annotated[str | None, typer.Option(metavar="NAME", help="Only this domain.")] = None,
    export: Annotated[
        Literal["chat", "pairs"] | None,
        typer.Option(help="Print JSON Lines to train on: chats, or preference pairs."),
    ] = None,
    add_runs: Annotated[
        bool, typer.Option("--add-runs", help="First add this project's good field runs.")
    ] = False,
    as_json: Json = False,
) -> None:
    """The examples that a profile has collected for training."""
    import json

    from woodshed.cli.views.recipes import show_buffers
    from woodshed.core.text import count
    from woodshed.features.recipes.interactions import as_chats, as_pairs

    with options.open_workspace() as workspace:
        if add_runs:
            added = workspace.examples.add_runs(name, domain)
            typer.echo(f"Added {count(added, 'run')}.", err=True)
        found = workspace.examples.list(name, domain)
        buffers = workspace.examples.buffers(name, domain)
    lines = (as_chats if export == "chat" else as_pairs)(found)
    if as_json:
        options.print_json(list(lines) if export else {"buffers": buffers, "examples": found})
    elif export:
        for line in lines:
            typer.echo(json.dumps(line))
    else:
        show_buffers(buffers, found if name else [])
