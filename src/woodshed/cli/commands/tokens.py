from typing import Annotated, Literal

import typer

from woodshed.cli import options
from woodshed.cli.options import Json

app = options.new_app()

Name = Annotated[str, typer.Argument(metavar="NAME", help="Whose it is. The journal shows it.")]


@app.callback(invoke_without_command=True)
def tokens(ctx: typer.Context, as_json: Json = False) -> None:
    """List, create and revoke the named tokens of `woodshed serve`."""
    if options.is_bare(ctx):
        from woodshed.cli.views.terminal import show, table
        from woodshed.core.wording import day

        with options.open_workspace() as workspace:
            found = workspace.tokens.list()
        rows = [(each.name, each.role, day(each.created_at), each.created_by) for each in found]
        if as_json:
            options.print_json(found)
        elif rows:
            show(table(["name", "role", "created", "by"], rows))
        else:
            show("No tokens. `woodshed tokens create NAME --role read` makes one.")


@app.command()
def create(
    name: Name,
    role: Annotated[
        Literal["read", "ingest", "decide"],
        typer.Option(case_sensitive=False, help="See pages, send traces, or see and decide."),
    ] = "read",
    as_json: Json = False,
) -> None:
    """Print a new token. It cannot be shown again."""
    from msgspec.structs import asdict

    from woodshed.features.tokens.records import Role

    with options.open_workspace() as workspace:
        token, secret = workspace.tokens.create(name, Role(role))
    if as_json:
        options.print_json(asdict(token) | {"token": secret})
    else:
        typer.echo(secret)
        typer.echo(f"That is the {token.role} token of {name}. It is not shown again.", err=True)


@app.command()
def revoke(name: Name, as_json: Json = False) -> None:
    """Stop a token from working, at once."""
    with options.open_workspace() as workspace:
        token = workspace.tokens.revoke(name)
    if as_json:
        options.print_json(token)
    else:
        typer.echo(f"Revoked the token of {token.name}.")
