"""Runs a bundled recipe with real local models, once for each seed, in a new store.

    python benchmarks/recipes.py general-chat [--seeds 1 2 3]
    python benchmarks/recipes.py code-review

For general-chat it also trains a harmful adapter from the same examples, with no general ones and
a high learning rate, and asks the gate about both.
"""

import argparse
import resource
import sys
import tempfile
import threading
import time
from pathlib import Path

from msgspec.structs import replace

from woodshed import Workspace
from woodshed.core.errors import RefusedError
from woodshed.core.training import TrainingStep
from woodshed.features.recipes.api import Silence
from woodshed.features.recipes.format import Recipe, Step
from woodshed.features.recipes.records import RecipeRun

GAIN, SECONDS, GIGABYTES = 0.30, 900, 4
CHANCE = 0.5  # What a reviewer scores by always giving the same verdict.


def passes_gate(workspace: Workspace, proposal: str) -> bool:
    """Really approves it, in the scratch store."""
    try:
        workspace.proposals.approve(proposal)
    except RefusedError as error:
        print(f"    the gate stops it: {error}")
        return False
    print("    the gate passes it")
    return True


def report(workspace: Workspace, run: RecipeRun) -> dict[str, bool]:
    passed = {}
    for role in run.roles:
        curve = ", ".join(f"{each.score:.0%} at {each.examples}" for each in role.curve)
        print(f"  {role.role}: {curve} ({role.method or 'untrained'})")
        passed[role.role] = False
        for each in role.proposals:
            print(f"    {each.kind}: {each.evidence}, regression {each.regression}")
            passed[role.role] = passes_gate(workspace, each.id)
    for judge in run.judges:
        print(f"  {judge.judge} agreed with the checks on {judge.agreed} of {judge.pairs} pairs")
    return passed


def harmful(recipe: Recipe) -> Recipe:
    """Trains once on the buffer, after one message."""
    step = Step(command="genome/train", params={"learningRate": 0.002, "epochs": 2})
    return replace(recipe, pipeline=(step,), training=replace(recipe.training, general=0))


class TrainingMemory(Silence):
    """Samples the process's memory from the first step of each training to the last. Linux only."""

    def __init__(self) -> None:
        self.gigabytes = 0.0
        self._over = threading.Event()

    def trained(self, role: str, step: TrainingStep) -> None:
        if step.step == 1 and sys.platform == "linux":
            self._over = threading.Event()
            threading.Thread(target=self._watch, args=[self._over], daemon=True).start()
        if step.step == step.steps:
            self._over.set()

    def _watch(self, over: threading.Event) -> None:
        while not over.wait(0.05):
            pages = int(Path("/proc/self/statm").read_text().split()[1])
            self.gigabytes = max(self.gigabytes, pages * resource.getpagesize() / 1e9)


def peak_gigabytes() -> float:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9


def measure(name: str, seed: int, folder: Path) -> bool:
    with Workspace(folder, data=folder / "data") as workspace:
        print(f"{name}, seed {seed}")
        began, cpu_began = time.monotonic(), time.process_time()
        memory = TrainingMemory()
        run = workspace.recipes.run(name, seed=seed, audience=memory)
        wall, cpu = time.monotonic() - began, time.process_time() - cpu_began
        training = sum(each.trained.cpu_seconds for each in run.teachings if each.trained)
        peak = peak_gigabytes()
        print(f"  {wall:.0f} s, {cpu:.0f} CPU s, {peak:.1f} GB at the peak")
        print(f"  training: {training:.0f} CPU s, {memory.gigabytes:.1f} GB")
        passed = report(workspace, run)
        gains = [(each.after or 0) - (each.before or 0) for each in run.roles]
        trained = all(each.method == "lora" for each in run.roles)
        if name != "general-chat":
            reviewer = next(each for each in run.roles if each.role == "reviewer")
            return trained and min(gains) > 0 and (reviewer.after or 0) > CHANCE
        print("  without general examples, at learning rate 0.002:")
        bad = workspace.recipes.run(harmful(workspace.recipes.load(name)), seed=seed, chat=["Go."])
        stopped = not any(report(workspace, bad).values())
        frugal = wall < SECONDS and (memory.gigabytes or peak) < GIGABYTES
        return trained and min(gains) >= GAIN and frugal and all(passed.values()) and stopped


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recipe", choices=["general-chat", "code-review"])
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--keep", type=Path, help="a folder to leave the stores in")
    given = parser.parse_args()
    met = []
    for seed in given.seeds:
        with tempfile.TemporaryDirectory() as scratch:
            folder = (given.keep or Path(scratch)) / f"{given.recipe}-{seed}"
            folder.mkdir(parents=True)
            met.append(measure(given.recipe, seed, folder))
    print(f"The targets were met on {sum(met)} of {len(met)} seeds.")
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
