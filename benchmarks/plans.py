"""Mines a plan and a refinement, and proves each with the built-in agent and a real model.

    python benchmarks/plans.py [--model local:HuggingFaceTB/SmolLM2-135M-Instruct]

It needs a sandbox, and works in a scratch folder. The repository is the tests' `widgets`.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from woodshed import Terms, Workspace
from woodshed.core.trials import Metric

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from support import widgets


def prove_next(workspace: Workspace, logs: Path, model: str, strict: bool) -> None:
    workspace.improve([logs])
    workspace.proposals.draft()
    proposal = next(each for each in workspace.proposals.queue() if each.change.kind == "plan")
    terms = Terms(
        agent="builtin",
        model=model,
        tasks=widgets.tasks(strict),
        metric=Metric.SUCCESS,
        max_runs=48,
        max_steps=2,
        parallel=1,
        seed=1,
    )
    print(f"{proposal.title}\n{proposal.diff}", flush=True)
    verdict = workspace.trials.prove(proposal.id, terms).verdict
    if verdict is None:
        sys.exit("The trial was paused by a usage limit.")
    print(
        f"{verdict.outcome}: {verdict.baseline_rate:.0%} to {verdict.candidate_rate:.0%} "
        f"in {verdict.runs} runs\n",
        flush=True,
    )
    workspace.proposals.approve(proposal.id)
    workspace.proposals.apply(proposal.id)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="local:HuggingFaceTB/SmolLM2-135M-Instruct")
    model = parser.parse_args().model
    with tempfile.TemporaryDirectory() as scratch:
        repo, logs = Path(scratch).resolve() / "repo", Path(scratch, "logs")
        subprocess.run(["git", "init", "--quiet", repo], check=True)
        (repo / ".claude").mkdir()
        with Workspace(repo, data=Path(scratch, "data")) as workspace:
            widgets.first_month(repo, logs)
            prove_next(workspace, logs, model, strict=False)
            widgets.second_month(repo, logs)
            prove_next(workspace, logs, model, strict=True)


if __name__ == "__main__":
    main()
