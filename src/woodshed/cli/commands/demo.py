from typing import TYPE_CHECKING, Annotated, Any

import typer

from woodshed.cli import options
from woodshed.cli.options import Json, Yes
from woodshed.core.errors import RefusedError, WoodshedError

if TYPE_CHECKING:
    from collections.abc import Callable

    from woodshed.workspace.demo import Demo

app = options.new_app()


@app.command()
def demo(
    short: Annotated[
        bool, typer.Option("--short", help="A smaller model, and one command a run.")
    ] = False,
    keep: Annotated[bool, typer.Option("--keep", help="Leave the scratch folder.")] = False,
    seed: Annotated[int | None, typer.Option(metavar="N", help="Fixes the order of runs.")] = None,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Watch the whole loop, with a small local model."""
    import shutil
    import sys
    import tempfile
    from contextlib import redirect_stdout
    from pathlib import Path

    from woodshed.cli.views import demo as view
    from woodshed.workspace.demo import Demo

    folder = Path(tempfile.mkdtemp(prefix="woodshed-demo-")).resolve()
    try:
        show = Demo(folder, short=short, seed=seed)
        with show.workspace, redirect_stdout(sys.stderr if as_json else sys.stdout):
            result = _play(show, options.confirmer(yes))
            view.show_ending(show, keep)
    finally:
        if not keep:
            shutil.rmtree(folder, ignore_errors=True)
    if as_json:
        options.print_json(result | {"folder": str(folder) if keep else None})


def _play(show: "Demo", confirm: "Callable[[str], bool]") -> dict[str, Any]:
    from woodshed.cli.views import demo as view
    from woodshed.cli.views.trials import trial_progress
    from woodshed.core.proposals import Proof

    view.show_opening(show)
    show.load()
    view.show_chores(show.work())
    findings = show.diagnose()
    view.show_findings(findings)
    proposal = show.propose(findings)
    view.show_draft(proposal)
    verdicts = {}
    for name, run in ((str(proposal.change.kind), show.prove), ("sham", show.try_sham)):
        view.show_trial_heading(name, show)
        with trial_progress() as progress:
            trial = run(proposal, progress)
        if trial.verdict is None or trial.verdict.outcome is Proof.INVALID:
            raise WoodshedError(f"The trial broke: {trial.verdict and trial.verdict.reason}")
        verdicts[name] = trial.verdict
        view.show_result(trial, show.workspace.trials.last_replay(proposal.id))
    lookup = show.baseline(proposal)
    view.show_verdicts(verdicts, show.workspace.proposals.get(proposal.id), lookup)
    _decide(show, proposal.id, confirm)
    return {
        "model": show.model,
        "kind": proposal.change.kind,
        "status": show.workspace.proposals.get(proposal.id).status,
        "lookup_rate": lookup,
        "trials": [view.trial_json(name, verdict) for name, verdict in verdicts.items()],
    }


def _decide(show: "Demo", key: str, confirm: "Callable[[str], bool]") -> None:
    """The gate holds here too. Its refusal is part of the story, and no failure of the demo."""
    from woodshed.cli.views.demo import show_installed
    from woodshed.cli.views.terminal import prose
    from woodshed.cli.views.terminal import show as say

    proposals = show.workspace.proposals
    try:
        [shown] = proposals.queue(key)
        if confirm("Approve the fix, and install it in the scratch repository?"):
            proposals.approve(key, digest=shown.digest)
            proposals.apply(key)
            show_installed(show.root)
        else:
            say("Nothing was installed.")
    except RefusedError as error:
        say(prose(f"Nothing was installed. {error}", "yellow"))
