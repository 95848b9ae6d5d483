"""The subcommands of `profiles` that deal in capsules and autonomy."""

import re
from datetime import timedelta
from typing import Annotated

import typer

from woodshed.cli import options
from woodshed.cli.options import Json, ProfileName, Yes
from woodshed.core.errors import UsageError

app = options.new_app()

CapsuleName = Annotated[
    str, typer.Argument(metavar="CAPSULE", help="A manifest in .woodshed/capsules/.")
]


@app.command()
def skills(name: ProfileName = None, as_json: Json = False) -> None:
    """A profile's capsules, and what each still takes."""
    from woodshed.cli.views.capsules import show_skills

    with options.open_workspace() as workspace:
        (options.print_json if as_json else show_skills)(workspace.capsules.skills(name))


@app.command()
def enrol(
    capsule: CapsuleName,
    profiles: Annotated[
        list[str] | None,
        typer.Option("--profile", metavar="NAME", help="Repeatable. Default: this project's."),
    ] = None,
    together: Annotated[
        bool, typer.Option("--together", help="Let the profiles earn it as a team.")
    ] = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Lock a capsule's tools and commands until they are earned."""
    from woodshed.cli.views.applied import show_applied
    from woodshed.cli.views.capsules import show_change
    from woodshed.cli.views.proposals import applied_json

    confirm = options.confirmer(yes)
    with options.open_workspace() as workspace:
        done = workspace.capsules.enrol(
            capsule, profiles or (), together=together, confirm=confirm, show=show_change
        )
    if as_json:
        options.print_json(list(map(applied_json, done)))
        return
    for each in done:
        show_applied(each, "Enrolled by")
    if not done:
        typer.echo("Already enrolled. Nothing was changed.")


@app.command()
def override(
    capsule: CapsuleName,
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Why, for the journal.")],
    lasting: Annotated[
        str, typer.Option("--for", metavar="TIME", help="Such as 30m, 2h or 7d.")
    ] = "1h",
    profile: Annotated[
        str | None, typer.Option(metavar="NAME", help="Default: this project's.")
    ] = None,
    agent: Annotated[
        str | None, typer.Option("--agent", metavar="AGENT", help="Plays the regression tasks.")
    ] = None,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Unlock a capsule for a while, though its rule is not met."""
    from woodshed import Terms
    from woodshed.cli.views.applied import show_applied
    from woodshed.cli.views.capsules import show_change
    from woodshed.cli.views.proposals import applied_json

    with options.open_workspace() as workspace:
        applied = workspace.capsules.override(
            capsule,
            profile,
            lasting=_duration(lasting),
            reason=reason,
            terms=Terms(agent=agent),
            confirm=options.confirmer(yes),
            show=show_change,
        )
    if as_json:
        options.print_json(applied_json(applied))
    else:
        show_applied(applied, "Overridden by")


@app.command()
def autonomy(
    name: ProfileName = None,
    after: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Turn it on, after N approvals.")
    ] = None,
    off: Annotated[bool, typer.Option("--off", help="Turn it off.")] = False,
    as_json: Json = False,
) -> None:
    """Let proven, low-risk lessons apply themselves, or see whether they do."""
    from msgspec.structs import asdict

    from woodshed.cli.views.capsules import show_trust

    if after and off:
        raise UsageError("Give one of --after and --off.")
    with options.open_workspace() as workspace:
        if after or off:
            workspace.autonomy.allow(name, after=after)
        trust = workspace.autonomy.trust(name)
    if as_json:
        options.print_json(asdict(trust) | {"granted": trust.granted})
    else:
        show_trust(trust)


def _duration(typed: str) -> timedelta:
    match = re.fullmatch(r"(\d{1,7}(?:\.\d+)?) ?([a-z]+)", typed.strip().lower())
    for unit in ("seconds", "minutes", "hours", "days", "weeks"):
        if match and unit.startswith(match[2]):
            return timedelta(**{unit: float(match[1])})
    raise UsageError(f"--for takes a number and a unit, such as 30m, 2h or 7d, not {typed!r}.")
