"""Each peer's own code decides on a change to a simulated agent. See `proof.py`."""

from statistics import fmean
from types import SimpleNamespace

import gepa
from gepa.core.adapter import EvaluationBatch
from placebo_cli import stats
from skillopt_sleep.backend import Backend
from skillopt_sleep.consolidate import consolidate
from skillopt_sleep.types import EditRecord, TaskRecord

SEED_TEXT = "Do the task."
BOOTSTRAPS = 400
"""placebo's default of 4,000 would take this benchmark most of an hour."""
REFLECTION_RUNS = 6

stats.mean = fmean  # The same means, without the exact fractions that take most of its time.


def gepa_accepts(agent, budget, seed):
    """Every rewrite has the case's effect. Accepting is returning any prompt but the first."""

    class Adapter:
        propose_new_texts = None

        def evaluate(self, batch, candidate, capture_traces=False):
            changed = candidate["prompt"] != SEED_TEXT
            scores = [float(agent.passes(task, changed)) for task in batch]
            traces = scores if capture_traces else None
            return EvaluationBatch(outputs=scores, scores=scores, trajectories=traces)

        def make_reflective_dataset(self, candidate, batch, components):
            return {name: [{"scores": batch.scores}] for name in components}

    tasks = list(range(len(agent.chances)))
    result = gepa.optimize(
        seed_candidate={"prompt": SEED_TEXT},
        trainset=tasks[::2],
        valset=tasks[1::2],
        adapter=Adapter(),
        custom_candidate_proposer=lambda *_, **__: {"prompt": f"Rewrite {agent.runs}."},
        max_metric_calls=budget,
        logger=SimpleNamespace(log=lambda message: None),
        seed=seed,
    )
    return result.best_idx != 0


def skillopt_accepts(agent, budget, seed):
    """One edit, with as much of the budget as possible spent on the gate's three passes."""

    class Simulated(Backend):
        def attempt(self, task, skill, memory, sample_id=0):
            return "pass" if agent.passes(int(task.intent), skill != SEED_TEXT) else "fail"

        def judge(self, task, response):
            return float(response == "pass"), float(response == "pass"), ""

        def reflect(self, *_, **__):
            return [EditRecord(target="skill", op="add", content=f"Rule {seed}.")]

    splits = ["train"] * REFLECTION_RUNS + ["val"] * ((budget - REFLECTION_RUNS) // 3)
    tasks = [
        TaskRecord(id=str(n), project="", intent=str(n % len(agent.chances)), split=split)
        for n, split in enumerate(splits)
    ]
    return consolidate(Simulated(), tasks, SEED_TEXT, "", evolve_memory=False).accepted


def placebo_accepts(agent, budget, seed):
    """A third of the budget goes to its sham arm, which behaves like the baseline."""
    tasks = [n % len(agent.chances) for n in range(budget // 3)]
    trials = [
        stats.Trial(str(task), arm, agent.passes(task, arm == "treatment"))
        for arm in ("baseline", "treatment", "sham")
        for task in tasks
    ]
    against_baseline = stats.compare(trials, "treatment", "baseline", BOOTSTRAPS, seed)
    if against_baseline.ci95.low <= 0:
        return False
    against_sham = stats.compare(trials, "treatment", "sham", BOOTSTRAPS, seed + 1)
    return stats.verdict(trials, against_baseline, against_sham).label == "HELPS"
