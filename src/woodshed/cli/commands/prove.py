from typing import TYPE_CHECKING, Annotated, Literal

import typer

from woodshed.cli import options
from woodshed.cli.options import Json, ProposalId, Yes
from woodshed.core.errors import RefusedError

if TYPE_CHECKING:
    from collections.abc import Callable

    from woodshed import Workspace
    from woodshed.core.trials import Trial
    from woodshed.features.trials.terms import Terms
    from woodshed.loop.prove.planning import Estimate

app = options.new_app()


@app.command()
def prove(
    proposal: ProposalId,
    max_runs: Annotated[
        int | None, typer.Option(metavar="N", min=2, help="The budget, both arms together.")
    ] = None,
    agent: Annotated[
        str | None,
        typer.Option(
            "--agent", metavar="AGENT", help="A name or a shell command. Default: the most used."
        ),
    ] = None,
    model: Annotated[str | None, typer.Option(metavar="NAME", help="The agent's model.")] = None,
    metric: Annotated[
        Literal["finding", "success", "calls", "tokens", "time"] | None,
        typer.Option(help="What should improve. Default: the mistake; calls for a guard or hint."),
    ] = None,
    parallel: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Runs at a time.")
    ] = None,
    seed: Annotated[int | None, typer.Option(metavar="N", help="Fixes the order of runs.")] = None,
    wait: Annotated[bool, typer.Option("--wait", help="Sleep through usage limits.")] = False,
    regression_only: Annotated[
        bool, typer.Option("--regression-only", help="Only replay the regression tasks.")
    ] = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Test whether a fix helps, in sandboxed practice runs."""
    from woodshed.core.trials import Metric
    from woodshed.features.trials.terms import Terms

    terms = Terms(
        agent=agent,
        model=model,
        max_runs=max_runs,
        metric=Metric(metric) if metric else None,
        seed=seed,
        parallel=parallel,
        wait=wait,
    )
    with options.open_workspace() as workspace:
        job = _replay if regression_only else _prove
        job(workspace, workspace.proposals.get(proposal).id, terms, options.confirmer(yes), as_json)


def _prove(
    workspace: "Workspace",
    key: str,
    terms: "Terms",
    confirm: "Callable[[str], bool]",
    as_json: bool,
) -> None:
    from woodshed.cli.views import trials as view
    from woodshed.cli.views.terminal import next_step, prose, show
    from woodshed.core.conclusions import conclusion
    from woodshed.core.proposals import Proof
    from woodshed.loop.prove.planning import standing_failure

    def announce(trial: "Trial", estimate: "Estimate") -> None:
        view.show_plan(trial, estimate, standing_failure(workspace.proposals.get(key)))
        if terms.max_runs is None and not confirm("Go ahead?"):
            raise RefusedError("Nothing was run. Agree to the cost with --max-runs N, or --yes.")

    try:
        with view.trial_progress() as progress:
            trial = workspace.trials.prove(
                key, terms, confirm=confirm, announce=announce, progress=progress
            )
    except KeyboardInterrupt:
        typer.echo("Interrupted. Finished runs are kept: the same command goes on.", err=True)
        raise typer.Exit(130) from None
    replay = workspace.trials.last_replay(key)
    replay = replay if replay and trial.ended_at and replay.at > trial.ended_at else None
    if as_json:
        regression = view.replay_json(replay) if replay else None
        options.print_json(view.trial_json(trial) | {"regression": regression})
    else:
        view.show_trial(trial)
        if replay:
            show("")
            view.show_replay(replay)
        if sentence := conclusion(trial):
            show("", prose(sentence))
        if step := view.next_command(workspace.proposals.get(key), trial):
            show("", next_step(step))
    if trial.verdict is None or trial.verdict.outcome is Proof.INVALID:
        raise typer.Exit(1)


def _replay(
    workspace: "Workspace",
    key: str,
    terms: "Terms",
    confirm: "Callable[[str], bool]",
    as_json: bool,
) -> None:
    from woodshed.cli.views.terminal import prose, show
    from woodshed.cli.views.trials import replay_json, show_replay
    from woodshed.loop.prove.planning import standing_failure

    if warning := standing_failure(workspace.proposals.get(key)):
        typer.echo(warning, err=True)
    replay = workspace.trials.replay(key, terms, confirm=confirm)
    raised = [each for each in workspace.status().alerts if each.at > replay.at]
    if as_json:
        options.print_json(replay_json(replay) | {"alerts": raised})
    else:
        show_replay(replay)
        show(*(prose(alert.message, "bold red") for alert in raised))
