from typing import TYPE_CHECKING, Annotated

import typer

from woodshed.cli import options
from woodshed.cli.options import All, Json, Yes

if TYPE_CHECKING:
    from collections.abc import Iterator

app = options.new_app()

Name = Annotated[str, typer.Argument(metavar="NAME", help="A recipe's name, or its file.")]


@app.callback(invoke_without_command=True)
def recipes(ctx: typer.Context, as_json: Json = False) -> None:
    """List the teams of agents that teach each other."""
    if options.is_bare(ctx):
        from woodshed.cli.views.recipes import show_recipes

        with options.open_workspace() as workspace:
            (options.print_json if as_json else show_recipes)(workspace.recipes.list())


@app.command()
def run(
    name: Name,
    chat: Annotated[
        bool, typer.Option("--chat", help="Talk to the team, in place of its exercises.")
    ] = False,
    model: Annotated[
        list[str] | None,
        typer.Option(metavar="[ROLE=]MODEL", help="For one role, or for all. May be repeated."),
    ] = None,
    seed: Annotated[
        int | None, typer.Option(metavar="N", help="Fixes order, sampling and training.")
    ] = None,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Run a recipe, and measure its roles on held-out exercises before and after."""
    from woodshed.cli.views import recipes as view

    with options.open_workspace() as workspace:
        recipe = workspace.recipes.load(name)
        audience = view.Terminal(chat=chat, as_json=as_json)
        if chat:
            audience.note(view.CHAT_HELP)
        result = workspace.recipes.run(
            recipe,
            seed=seed,
            models=dict(map(_role_and_model, model or ())),
            chat=_typed() if chat else None,
            audience=audience,
        )
    if as_json:
        options.print_json(view.run_json(result))
    else:
        view.show_run(result)


@app.command()
def check(name: Name, as_json: Json = False) -> None:
    """Validate a recipe without running it."""
    from woodshed.cli.views.recipes import show_recipe

    with options.open_workspace() as workspace:
        (options.print_json if as_json else show_recipe)(workspace.recipes.load(name))


@app.command()
def history(everywhere: All = False, as_json: Json = False) -> None:
    """Earlier runs, with their learning curves."""
    from woodshed.cli.views import recipes as view

    with options.open_workspace(everywhere) as workspace:
        runs = workspace.recipes.runs()
    if as_json:
        options.print_json([view.run_json(each) for each in runs])
    else:
        view.show_history(runs)


def _role_and_model(given: str) -> tuple[str, str]:
    role, equals, model = given.partition("=")
    return (role.strip(), model) if equals and ":" not in role else ("*", given)


def _typed() -> "Iterator[str]":
    """Ctrl-C at the prompt ends the chat, so that what was learned is still proposed."""
    try:
        while (line := options.ask("you:")) not in (None, "/quit"):
            yield line or ""
    except KeyboardInterrupt:
        typer.echo(err=True)
