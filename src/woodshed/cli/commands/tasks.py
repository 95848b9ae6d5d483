import sys
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from woodshed.cli import options
from woodshed.cli.options import Json, Yes
from woodshed.core.errors import RefusedError

if TYPE_CHECKING:
    from woodshed.core.tasks import Split
    from woodshed.workspace.tasks import HarvestPlan

app = options.new_app()

SplitName = Literal["practice", "held-out", "regression"]
Names = Annotated[
    list[str] | None, typer.Argument(metavar="[TASK]...", help="Ids, or the start of them.")
]


def _split(name: SplitName) -> "Split":
    from woodshed.core.tasks import Split

    return Split(name)


@app.callback(invoke_without_command=True)
def tasks(ctx: typer.Context, as_json: Json = False) -> None:
    """List the checked tasks that your agents practise on."""
    if options.is_bare(ctx):
        from woodshed.cli.views.tasks import show_tasks, warn_of_exposed, warn_of_unchecked
        from woodshed.workspace.tasks import summary_of

        with options.open_workspace() as workspace:
            entries = workspace.tasks.library.entries()
            exposed = workspace.tasks.library.exposed()
        checked = [summary_of(each.task) for each in entries if each.task and each.checked]
        (options.print_json if as_json else show_tasks)(checked)
        warn_of_unchecked(entries)
        warn_of_exposed(exposed)


@app.command()
def new(
    name: Annotated[str, typer.Argument(metavar="NAME", help="Its id, and its folder's name.")],
    instruction: Annotated[
        str | None, typer.Option(metavar="TEXT", help="What the agent must do.")
    ] = None,
    check: Annotated[
        str | None, typer.Option(metavar="COMMAND", help="Succeeds once the job is done.")
    ] = None,
    solution: Annotated[str | None, typer.Option(metavar="COMMAND", help="Does the job.")] = None,
    tag: Annotated[list[str] | None, typer.Option(metavar="WORD", help="May be repeated.")] = None,
    split: Annotated[SplitName | None, typer.Option(help="Default: drawn from the name.")] = None,
    finding: Annotated[
        str | None, typer.Option(metavar="ID", help="The finding whose mistake it invites.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Write a task that starts at the current commit."""
    from woodshed.cli.views.tasks import show_new
    from woodshed.workspace.tasks import summary_of

    with options.open_workspace() as workspace:
        task = workspace.tasks.new(
            name,
            instruction=instruction,
            check=check,
            solution=solution,
            tags=tag or (),
            split=_split(split) if split else None,
            finding=finding,
        )
        folder = workspace.tasks.library.folder / task.id
    if as_json:
        options.print_json(summary_of(task))
    else:
        show_new(folder, complete=bool(instruction and check and solution))


@app.command()
def harvest(
    finding: Annotated[
        str | None, typer.Option(metavar="ID", help="Make only the drills for this finding.")
    ] = None,
    test: Annotated[
        str | None,
        typer.Option(metavar="COMMAND", help="Runs the tests. {tests} stands for those affected."),
    ] = None,
    limit: Annotated[
        int, typer.Option(metavar="N", min=0, help="Stop at N new tasks from history.")
    ] = 20,
    commits: Annotated[
        int, typer.Option(metavar="N", min=1, help="Look at the last N commits.")
    ] = 500,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Make checked tasks from this project's findings and git history."""
    from woodshed.cli.views.tasks import show_harvest, show_harvest_plan, tell

    confirm = options.confirmer(yes)

    def announce(plan: "HarvestPlan") -> None:
        show_harvest_plan(plan)
        if sys.stdin.isatty() and not confirm("Go ahead?"):
            raise RefusedError("Nothing was written.")

    with options.open_workspace() as workspace:
        result = workspace.tasks.harvest(
            finding=finding,
            limit=limit,
            commits=commits,
            test=test,
            confirm=confirm,
            announce=announce,
            tell=tell,
        )
    (options.print_json if as_json else show_harvest)(result)


@app.command()
def hide(as_json: Json = False) -> None:
    """Move held-out tasks out of the project, where agents can read them."""
    from woodshed.cli.views.tasks import show_hidden

    with options.open_workspace() as workspace:
        moved, folder = workspace.tasks.hide(), workspace.tasks.library.private
    if as_json:
        options.print_json({"moved": moved, "folder": str(folder)})
    else:
        show_hidden(moved, folder)


@app.command()
def check(
    names: Names = None,
    repeats: Annotated[int, typer.Option(metavar="N", min=2, help="Runs of each control.")] = 2,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Keep the tasks that doing nothing fails and their solution passes."""
    from woodshed.cli.views.tasks import show_checks, tell

    with options.open_workspace() as workspace:
        results = workspace.tasks.check(
            names or (), repeats=repeats, confirm=options.confirmer(yes), tell=tell
        )
    (options.print_json if as_json else show_checks)(results)
    if not all(each.checked for each in results):
        raise typer.Exit(1)


@app.command()
def run(
    names: Names = None,
    split: Annotated[SplitName, typer.Option(help="What to run if no task is named.")] = "practice",
    profile: Annotated[
        str | None, typer.Option(metavar="NAME", help="Default: this project's.")
    ] = None,
    agent: Annotated[
        str | None, typer.Option(metavar="NAME", help="Default: the profile's, or your usual one.")
    ] = None,
    model: Annotated[str | None, typer.Option(metavar="NAME", help="Default: the agent's.")] = None,
    max_steps: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Stop each run after N model calls.")
    ] = None,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Let an agent try tasks in the sandbox, once each."""
    from msgspec.structs import replace

    from woodshed.cli.views.tasks import show_attempts, tell

    with options.open_workspace() as workspace:
        attempts = workspace.tasks.run(
            names or (),
            split=_split(split),
            profile=profile,
            agent=agent,
            model=model,
            max_steps=max_steps,
            confirm=options.confirmer(yes),
            tell=tell,
        )
    brief = [replace(each, events=()) for each in attempts]
    (options.print_json if as_json else show_attempts)(brief)
    if not all(each.counts for each in attempts):
        raise typer.Exit(1)
