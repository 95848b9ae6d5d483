from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from woodshed.cli import options
from woodshed.cli.options import All, Json, RunId, Yes
from woodshed.core.errors import UsageError

if TYPE_CHECKING:
    from woodshed.features.jams.records import JamResult

app = options.new_app()

Name = Annotated[str, typer.Argument(metavar="NAME", help="The jam's name, or its file.")]
Players = Annotated[
    list[str] | None,
    typer.Option("--profile", metavar="NAME", help="A profile or an agent. May be repeated."),
]
Challenge = Annotated[
    str | None, typer.Option(metavar="CHAMPION", help="The champion's submission or profile.")
]


def _report(result: "JamResult", as_json: bool) -> None:
    from woodshed.cli.views.jams import show_result

    (options.print_json if as_json else show_result)(result)
    if result.broken:
        raise typer.Exit(1)


@app.callback(invoke_without_command=True)
def jam(
    ctx: typer.Context,
    insights: Annotated[
        bool, typer.Option("--insights", help="Each profile's record over all jams.")
    ] = False,
    everywhere: All = False,
    as_json: Json = False,
) -> None:
    """Have several agents try one task; the simplest pass wins."""
    if options.is_bare(ctx):
        from woodshed.cli.views.jams import show_insights, show_jams, summary_of

        with options.open_workspace(everywhere) as workspace:
            if insights:
                (options.print_json if as_json else show_insights)(workspace.jams.insights())
                return
            ledgers = workspace.jams.list()
        if as_json:
            options.print_json([summary_of(each) for each in ledgers])
        else:
            show_jams(ledgers)


@app.command()
def create(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="What to call it.")] = None,
    preset: Annotated[
        str | None,
        typer.Option(
            "--preset",
            metavar="PRESET",
            help="git-cleanup, merge-conflict, rename-setting, untrack-build, or GIT_URL#NAME.",
        ),
    ] = None,
    task: Annotated[
        str | None, typer.Option(metavar="ID", help="One of this project's practice tasks.")
    ] = None,
    goal: Annotated[
        str | None, typer.Option(metavar="TEXT", help="A job that starts at the current commit.")
    ] = None,
    check: Annotated[
        list[str] | None, typer.Option(metavar="COMMAND", help="Succeeds once the goal is met.")
    ] = None,
    profile: Players = None,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Write a jam file. It asks for what you leave out."""
    from woodshed.cli.jams import Interview
    from woodshed.cli.views.jams import show_created

    if check and not goal:
        raise UsageError("--check goes with --goal.")
    with options.open_workspace() as workspace:
        interview = Interview(workspace, quiet=yes)
        name = name or interview.name()
        workspace.jams.path_for(name)
        if preset is None and task is None and goal is None:
            preset, goal = interview.subject()
        definition = None if goal is None else interview.own(goal, check or ())
        players = profile or interview.roster()
        made = workspace.jams.create(name, players, preset=preset, task=task, definition=definition)
    (options.print_json if as_json else show_created)(made)


@app.command()
def run(
    name: Name,
    profile: Players = None,
    rounds: Annotated[
        int | None, typer.Option(metavar="N", min=1, max=100, help="Runs of each player.")
    ] = None,
    challenge: Challenge = None,
    review: Annotated[bool, typer.Option(help="Have players write the reviews they owe.")] = True,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Play the roster side by side, each agent in its own sandbox."""
    from woodshed.cli.views.tasks import tell

    with options.open_workspace() as workspace:
        result = workspace.jams.run(
            name,
            profiles=profile or (),
            rounds=rounds,
            challenge=challenge,
            review=review,
            confirm=options.confirmer(yes),
            tell=tell,
        )
    _report(result, as_json)


@app.command()
def attach(
    name: Name,
    run_id: RunId,
    profile: Annotated[
        str | None, typer.Option(metavar="NAME", help="Its author. Default: the run's own.")
    ] = None,
    folder: Annotated[
        Path | None,
        typer.Option(metavar="PATH", help="Check a copy of this. Default: replay its commands."),
    ] = None,
    challenge: Challenge = None,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Enter an ordinary run. The jam's checks judge it."""
    with options.open_workspace() as workspace:
        result = workspace.jams.attach(
            name,
            run_id,
            profile=profile,
            folder=folder,
            challenge=challenge,
            confirm=options.confirmer(yes),
        )
    _report(result, as_json)


@app.command()
def inspect(name: Name, as_json: Json = False) -> None:
    """A jam, with all its submissions and reviews."""
    from woodshed.cli.views.jams import show_ledger

    with options.open_workspace() as workspace:
        (options.print_json if as_json else show_ledger)(workspace.jams.inspect(name))


@app.command()
def review(
    submission: Annotated[
        str, typer.Argument(metavar="SUBMISSION", help="Its id, or the start of it.")
    ],
    by: Annotated[
        str | None, typer.Option(metavar="PROFILE", help="Who reviews. Default: you.")
    ] = None,
    approve: Annotated[bool, typer.Option("--approve", help="Waive its author's quota.")] = False,
    reject: Annotated[bool, typer.Option("--reject", help="Keep it from publication.")] = False,
    notes: Annotated[str, typer.Option("--notes", "--note", metavar="TEXT", help="Why.")] = "",
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Read a submission's transcript and diff and give a verdict, or have a profile do so."""
    from woodshed.cli.jams import ask_verdict
    from woodshed.features.jams.records import ReviewVerdict

    if approve + reject + bool(by) > 1 or (by and notes):
        raise UsageError(
            "Give one of --approve, --reject and --by. A profile writes its own notes."
        )
    with options.open_workspace() as workspace:
        jams = workspace.jams
        if by:
            result = jams.review_by(submission, by, confirm=options.confirmer(yes))
        elif approve or reject:
            verdict = ReviewVerdict.APPROVE if approve else ReviewVerdict.REJECT
            result = jams.review(submission, verdict, notes)
        elif as_json:
            shown = {"submission": jams.submission(submission), "dossier": jams.dossier(submission)}
            options.print_json(shown)
            return
        elif answer := ask_verdict(jams.dossier(submission), notes):
            result = jams.review(submission, *answer)
        else:
            return
    _report(result, as_json)


@app.command()
def leaderboard(
    name: Name,
    top: Annotated[int | None, typer.Option(metavar="N", min=1, help="The best N only.")] = None,
    as_json: Json = False,
) -> None:
    """The passing submissions, simplest first."""
    from woodshed.cli.views.jams import show_leaderboard

    with options.open_workspace() as workspace:
        standings = workspace.jams.leaderboard(name, top)
    (options.print_json if as_json else show_leaderboard)(standings)
