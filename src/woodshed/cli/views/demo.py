"""Tells the demo's story as it happens."""

import shlex
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from rich.padding import Padding

from woodshed.cli.views.terminal import fields, next_step, plain, prose, show, table
from woodshed.cli.views.trials import checks_text, show_trial, summary
from woodshed.core import wording
from woodshed.core.findings import Finding
from woodshed.core.proposals import Proof, Proposal
from woodshed.core.regression import Replay
from woodshed.core.statistics.sequential import Verdict
from woodshed.core.text import count, one_line
from woodshed.core.trials import Trial
from woodshed.workspace.demo import Chore, Demo


def trial_json(name: str, verdict: Verdict) -> dict[str, Any]:
    keys = ("outcome", "baseline_rate", "candidate_rate", "runs", "effect", "interval")
    return {"name": name} | {key: getattr(verdict, key) for key in keys}


def _heading(title: str, text: str) -> None:
    show("", plain(title, "bold"), prose(text), "")


def show_opening(demo: Demo) -> None:
    show(
        prose(
            f"A small model, {demo.model}, is about to work in a repository whose conventions "
            "nobody has written down. Every reply comes from the model, on this machine, and "
            "every command runs in a sandbox. The weights are downloaded on first use."
        )
    )


def show_chores(chores: Iterable[Chore]) -> None:
    _heading(
        "1. Observe",
        "The agent does some chores. Where it fails, the task's reference solution plays the user "
        "and corrects it.",
    )
    for chore in chores:
        tried = [("agent", plain(one_line(each, 75))) for each in chore.commands]
        ending = ("passed", plain("no correction needed", "green"))
        if chore.correction:
            ending = ("reference", plain(chore.correction, "green"))
        rows = fields([*(tried or [("agent", plain("(ran nothing)"))]), ending])
        show(plain(chore.instruction), Padding(rows, (0, 0, 0, 2), expand=False))


def show_findings(findings: Sequence[Finding]) -> None:
    _heading("2. Diagnose", "Woodshed reads those transcripts and finds what recurs.")
    rows = [(f"{each.runs} of {each.of_runs}", prose(each.title)) for each in findings[:3]]
    show(table(["runs", "finding"], rows))


def show_draft(proposal: Proposal) -> None:
    _heading(
        "3. Propose",
        f"The fix is of the kind `{proposal.change.kind}`: solved requests, of which the agent "
        "sees those most like its task.",
    )
    show(prose(proposal.change.component.describe()))


def show_trial_heading(name: str, demo: Demo) -> None:
    tasks = count(len(demo.terms.tasks or ()), "held-out task")
    if name == "sham":
        _heading(
            "5. Try a sham",
            "The same requests and solutions, wrongly paired: just as long, and of no use.",
        )
    else:
        _heading("4. Prove", f"Without the fix and with it, on {tasks} that it has not seen.")


def show_result(trial: Trial, replay: Replay | None) -> None:
    show_trial(trial)
    if replay and trial.proposal:
        show("", f"Ordinary jobs, replayed as regression tasks: {checks_text(replay.checks)}.")


def show_verdicts(verdicts: Mapping[str, Verdict], proposal: Proposal, lookup: float) -> None:
    proved = "Proved" if proposal.evidence is Proof.IMPROVED else "Not proved"
    _heading("6. Review", f"{proved}: a fix of the kind `{proposal.change.kind}`.")
    rows = [
        (name, *map(wording.percent, (each.baseline_rate, each.candidate_rate)), summary(each))
        for name, each in verdicts.items()
    ]
    show(table(["fix", "without", "with", "verdict"], rows))
    rule = "Copying the nearest example, with the request's first value put in and no model"
    show(prose(f"{rule}, passes {wording.percent(lookup)} of the held-out tasks."), "")


def show_installed(root: Path) -> None:
    files = list(root.glob(".woodshed/examples/*"))
    show(f"Installed {count(len(files), 'file')} in .woodshed/examples.")


def show_ending(demo: Demo, kept: bool) -> None:
    show("")
    if kept:
        root, data = shlex.quote(str(demo.root)), shlex.quote(str(demo.data))
        show(f"Look around: cd {root} && WOODSHED_HOME={data} woodshed proposals")
    show(next_step("woodshed improve", "on your own agents' transcripts"))
