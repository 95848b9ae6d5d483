"""How often each method accepts a change, with simulated agents whose true effect is known.

    python benchmarks/proof.py
    pip install --no-deps --target PEERS gepa==0.1.4 skillopt==0.2.0 placebo-cli==0.1.0
    python benchmarks/proof.py --peers PEERS --plot docs/proof.svg

Exits 1 if a target is missed.
"""

import argparse
import os
import sys
import tempfile
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from random import Random
from statistics import fmean

import woodshed
from woodshed.core.attempts import Attempt, Ending
from woodshed.core.components import Lesson
from woodshed.core.findings import Cost, Finding, FindingKind
from woodshed.core.profiles import Change
from woodshed.core.proposals import Proposal, Risk
from woodshed.core.records import now
from woodshed.core.statistics.sequential import SequentialTest, schedule
from woodshed.core.tasks import Task
from woodshed.features.trials.api import Trials
from woodshed.store import findings, proposals

TASKS = 20


@dataclass
class Agent:
    """Passes each task with one chance before the change, and another after it."""

    chances: list[tuple[float, float]]
    random: Random
    runs: int = 0

    def passes(self, task: int, changed: bool) -> bool:
        self.runs += 1
        return self.random.random() < self.chances[task][changed]


@dataclass
class Row:
    """Shares of the trials of one case."""

    improved: float
    regressed: float
    runs: float
    covered: float


def even(before: float, after: float) -> list[tuple[float, float]]:
    return [(before, after)] * TASKS


MIXED = [(0.05 + 0.9 * task / (TASKS - 1),) * 2 for task in range(TASKS)]
ONE_FLIPS = [(0.0, 1.0)] + [(0.0, 0.0)] * (TASKS - 1)
CASES: list[tuple[str, list[tuple[float, float]], int, Callable[[Row], bool]]] = [
    ("None, even tasks", even(0.5, 0.5), 90, lambda row: row.improved <= 0.05),
    ("None, even tasks", even(0.5, 0.5), 300, lambda row: row.improved <= 0.05 and row.runs <= 225),
    ("None, mixed tasks", MIXED, 90, lambda row: row.improved <= 0.05),
    ("None, mixed tasks", MIXED, 300, lambda row: row.improved <= 0.05 and row.runs <= 225),
    ("One task of 20 flips", ONE_FLIPS, 300, lambda row: row.improved == 0),
    ("50% to 70%", even(0.5, 0.7), 90, lambda row: row.improved >= 0.45),
    ("50% to 70%", even(0.5, 0.7), 300, lambda row: row.improved >= 0.88),
    ("20% to 90%", even(0.2, 0.9), 90, lambda row: row.improved >= 0.98 and row.runs <= 30),
    ("70% to 30%", even(0.7, 0.3), 90, lambda row: row.regressed >= 0.80),
]
PLOTTED = [
    ("No effect", even(0.5, 0.5), 90),
    ("No effect", even(0.5, 0.5), 300),
    ("Harm: 70% to 30%", even(0.7, 0.3), 90),
    ("Gain: 50% to 70%", even(0.5, 0.7), 90),
    ("Gain: 50% to 70%", even(0.5, 0.7), 300),
    ("Gain: 20% to 90%", even(0.2, 0.9), 90),
]


def verdict_on(agent: Agent, budget: int, seed: int) -> woodshed.Verdict:
    return woodshed.compare(
        range(TASKS),
        lambda task: agent.passes(task, False),
        lambda task: agent.passes(task, True),
        max_runs=budget,
        seed=seed,
    )


def measure(chances: list[tuple[float, float]], budget: int, repeats: int) -> Row:
    agent = Agent(chances, Random(0))
    verdicts = [verdict_on(agent, budget, seed) for seed in range(repeats)]
    truth = fmean(after - before for before, after in chances)
    return Row(
        improved=fmean(each.outcome == "improved" for each in verdicts),
        regressed=fmean(each.outcome == "regressed" for each in verdicts),
        runs=agent.runs / repeats,
        covered=fmean(each.interval[0] <= truth <= each.interval[1] for each in verdicts),
    )


class CoinPractice:
    """Stands in for the sandbox and the agent. All else in `prove` is real."""

    def __init__(self) -> None:
        self.random = Random(0)

    def prepare(self, profile, tasks) -> None:
        pass

    def run(self, profile, task, *, max_steps=None, seed=None) -> Attempt:
        ending = Ending.PASSED if self.random.random() < 0.5 else Ending.FAILED
        return Attempt(run=f"{self.random.getrandbits(48):x}", task=task.id, ending=ending)


def five_tries(repeats: int) -> float:
    """How often any of five useless lessons for one finding is called `improved`."""
    tasks = [Task(id=f"t{n}", instruction=f"Task {n}", tests=()) for n in range(TASKS)]
    practice, fooled = CoinPractice(), 0
    with tempfile.TemporaryDirectory() as data, woodshed.Workspace(data, data=data) as workspace:
        trials = Trials(workspace.context, lambda context, confirm: nullcontext(practice))
        for repeat in range(repeats):
            outcomes = []
            for number, key in enumerate(_five_lessons(workspace, f"{repeat:06}")):
                terms = woodshed.Terms(
                    agent="idle",
                    tasks=tasks,
                    max_runs=90,
                    seed=5 * repeat + number,
                    parallel=1,
                    regression=False,
                )
                outcomes.append(trials.prove(key, terms).verdict.outcome)
            fooled += "improved" in outcomes
    return fooled / repeats


def _five_lessons(workspace: woodshed.Workspace, key: str) -> list[str]:
    counts = {"runs": 2, "of_runs": 2, "occurrences": 2, "cost": Cost(), "weight": 1}
    empty = {"causes": (), "projects": (), "evidence": (), "first_seen": None, "last_seen": None}
    finding = Finding(
        id=key, kind=FindingKind.FAILURE, detector="failure", title=key, **counts, **empty
    )
    keys = [f"{key}-{number}" for number in range(5)]
    with workspace.context.store.write() as db:
        findings.put(db, [findings.Stored(finding=finding)])
        for each in keys:
            proposal = Proposal(
                id=each,
                finding=key,
                profile="benchmark",
                change=Change(add=Lesson(id=each, text=each)),
                title=each,
                rationale="",
                risk=Risk.LOW,
                risk_reason="",
                created_at=now(),
            )
            proposals.put(db, proposal, "benchmark", "drafted")
    return keys


def cured_mistake(before: float, after: float, budget: int, repeats: int) -> float:
    """How often a fix that ends a mistake made in every run is `improved`, as success moves."""
    random, improved = Random(0), 0
    for seed in range(repeats):
        test = SequentialTest(budget // 2)
        for task, _ in schedule(TASKS, budget // 2, seed):
            passed = random.random() < before, random.random() < after
            if verdict := test.add(task, (False, passed[1]), passed):
                improved += verdict.outcome == "improved"
                break
    return improved / repeats


def beside_peers(repeats: int) -> dict[str, dict[str, float]]:
    import proof_peers

    methods = {
        "Woodshed": lambda *case: verdict_on(*case).outcome == "improved",
        "placebo": proof_peers.placebo_accepts,
        "SkillOpt": proof_peers.skillopt_accepts,
        "GEPA": proof_peers.gepa_accepts,
    }
    print("\n| True effect | Budget |", " | ".join(methods), "|\n" + "|---" * 6 + "|")
    shares: dict[str, dict[str, float]] = {}
    for name, chances, budget in PLOTTED:
        row, cells = shares.setdefault(f"{name}, {budget} runs", {}), []
        for method, accepts in methods.items():
            agent = Agent(chances, Random(0))
            row[method] = fmean(accepts(agent, budget, seed) for seed in range(repeats))
            cells.append(f"{row[method]:.1%} ({agent.runs / repeats:.0f})")
        print(f"| {name} | {budget} |", " | ".join(cells), "|", flush=True)
    return shares


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("--repeats", type=int, default=4000, help="Trials of each case.")
    parser.add_argument("--slow-repeats", type=int, default=300, help="For `prove` and peers.")
    parser.add_argument("--peers", type=Path, help="The folder that the peers are installed in.")
    parser.add_argument("--plot", type=Path, help="Where to draw the comparison with peers.")
    arguments = parser.parse_args()
    if arguments.plot and not arguments.peers:
        parser.error("--plot needs --peers.")
    print(
        "| True effect | Budget | `improved` | `regressed` | Mean runs | Interval holds | Target |"
    )
    print("|---" * 7 + "|")
    met = []
    for name, chances, budget, target in CASES:
        row = measure(chances, budget, arguments.repeats)
        met.append(target(row))
        figures = f"{row.improved:.1%} | {row.regressed:.1%} | {row.runs:.0f} | {row.covered:.0%}"
        print(f"| {name} | {budget} | {figures} | {'met' if met[-1] else 'MISSED'} |", flush=True)
    fooled = five_tries(arguments.slow_repeats)
    met.append(fooled <= 0.10)
    print(f"| None, any of five tries | 90 each | {fooled:.1%} | | | |", end=" ")
    print("met |\n" if met[-1] else "MISSED |\n", flush=True)
    for before, after in ((0.8, 0.8), (0.8, 0.6), (1.0, 0.8), (0.6, 0.4)):
        for budget in (10, 40, 90, 300):
            share = cured_mistake(before, after, budget, arguments.repeats)
            met.append(before == after or share <= 0.05)
            case = f"Mistake cured, success {before:.0%} to {after:.0%}, {budget} runs"
            print(f"{case}: improved {share:.1%}", "" if met[-1] else "MISSED", flush=True)
    if arguments.peers:
        sys.path.append(str(arguments.peers))
        with tempfile.TemporaryDirectory() as home:
            os.environ["HOME"] = home
            shares = beside_peers(arguments.slow_repeats)
        if arguments.plot:
            from proof_plot import plot

            arguments.plot.write_text(plot(shares), encoding="utf-8")
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
