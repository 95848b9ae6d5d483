"""A trial's effect on each of its tasks. It describes; only the verdict decides."""

from woodshed.core.records import Record
from woodshed.core.statistics.counts import Counts
from woodshed.core.trials import Trial

_Z_90 = 1.645


class TaskEffect(Record, frozen=True, kw_only=True):
    task: str
    pairs: int
    baseline: int
    candidate: int
    effect: float
    interval: tuple[float, float]
    """A 90% score interval, which makes no allowance for early stopping or for many tasks."""


def effects_by_task(trial: Trial) -> list[TaskEffect]:
    """Those that the change hurt come first, and those never reached last."""
    counted = {task: Counts() for task, _ in trial.plan.tasks}
    for pair in trial.pairs():
        counted[pair.baseline.task].add(pair.baseline.task, *pair.met(trial.plan.metric))
    effects = [
        TaskEffect(
            task=task,
            pairs=counts.pairs,
            baseline=counts.baseline,
            candidate=counts.candidate,
            effect=counts.effect,
            interval=(counts.bound(_Z_90), counts.bound(-_Z_90)),
        )
        for task, counts in counted.items()
    ]
    return sorted(effects, key=lambda each: (not each.pairs, each.effect, each.task))
