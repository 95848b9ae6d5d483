"""Runs `design-committee` with real local models, beside a control whose votes are shuffled.

    python benchmarks/design_committee.py [--seeds 1 2 3] [--keep FOLDER]

Each run has a store of its own. `--keep` leaves them, with their galleries, in a folder.
Exits with 1 unless the committee's mean is above both the untrained designer's and the control's.
"""

import argparse
import os
import sys
import tempfile
import time
from pathlib import Path
from statistics import fmean

from msgspec.structs import replace

from woodshed import Workspace
from woodshed.integrations.models.local import LocalBackend

ARMS = ("committee", "shuffled")


def share_readings():
    """Both arms of a seed draw the same drafts, so the control need not have them read again."""
    complete, known = LocalBackend.complete, {}

    def once(backend, request):
        if not request.glance:
            return complete(backend, request)
        if request not in known:
            known[request] = complete(backend, request)
        return known[request]

    LocalBackend.complete = once


def with_shuffled_votes(recipe):
    steps = (
        replace(step, params=step.params | {"shuffled": True})
        if step.command == "ai/committee-vote"
        else step
        for step in recipe.pipeline
        if step.command != "browser/audit-votes"
    )
    return replace(recipe, pipeline=tuple(steps))


def play(arm, seed, folder):
    began, cpu_began = time.monotonic(), sum(os.times()[:4])
    with Workspace(folder, data=folder / f"{arm}-{seed}") as workspace:
        recipe = workspace.recipes.load("design-committee")
        run = workspace.recipes.run(
            with_shuffled_votes(recipe) if arm == "shuffled" else recipe, seed=seed
        )
    [designer] = run.roles
    curve = ", ".join(f"{each.score:.2f} at {each.examples}" for each in designer.curve)
    judges = ", ".join(f"{each.judge} {each.agreed}/{each.pairs}" for each in run.judges)
    gate = ", ".join(
        f"{each.evidence}, regression {each.regression}" for each in designer.proposals
    )
    seconds, cpu = time.monotonic() - began, sum(os.times()[:4]) - cpu_began
    print(f"seed {seed}, {arm}: {curve}; {judges}; {gate}; {seconds:.0f} s, {cpu:.0f} CPU s")
    sys.stdout.flush()
    return designer


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--keep", type=Path)
    options = parser.parse_args()
    share_readings()
    results = {arm: [] for arm in ARMS}
    with tempfile.TemporaryDirectory() as scratch:
        parent = options.keep or Path(scratch)
        parent.mkdir(parents=True, exist_ok=True)
        folder = Path(tempfile.mkdtemp(dir=parent)).resolve()
        for seed in options.seeds:
            for arm in ARMS:
                results[arm].append(play(arm, seed, folder))
    before = fmean(each.before for each in results["committee"])
    committee, shuffled = (fmean(each.after for each in results[arm]) for arm in ARMS)
    met = committee > max(before, shuffled)
    print(f"before {before:.2f}, committee {committee:.2f}, shuffled {shuffled:.2f}")
    print(f"gains, and more than the control: {'met' if met else 'MISSED'}")
    return not met


if __name__ == "__main__":
    sys.exit(main())
