"""The statistics of a trial, for people who have their own harness."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from woodshed.core.errors import UsageError
from woodshed.core.statistics.sequential import SequentialTest, Verdict, schedule

T = TypeVar("T")


def compare(
    tasks: Iterable[T],
    baseline: Callable[[T], object],
    candidate: Callable[[T], object],
    *,
    max_runs: int,
    seed: int | None = None,
) -> Verdict:
    """Runs both on the same tasks, in pairs, until the answer is clear or `max_runs` is spent.

    `baseline` and `candidate` take a task and return whether it passed. `max_runs` counts calls
    of both, and `seed` fixes their order. What they raise is raised here.
    """
    distinct: list[T] = []
    listed = list(tasks)
    if not listed:
        raise UsageError("There are no tasks to compare on.")
    if max_runs < 2:
        raise UsageError(f"One pair takes 2 runs, and max_runs is {max_runs}.")
    test, verdict = SequentialTest(max_runs // 2), None
    plan = schedule(len(listed), max_runs // 2, seed)
    while verdict is None:
        index, candidate_first = next(plan)
        task = listed[index]
        if candidate_first:
            after, before = _passed(candidate, task), _passed(baseline, task)
        else:
            before, after = _passed(baseline, task), _passed(candidate, task)
        verdict = test.add(_place(task, distinct), (before, after))
    return verdict


def _passed(arm: Callable[[T], object], task: T) -> bool:
    """A score of 0.2, or None from a forgotten `return`, must not count as an answer."""
    result = arm(task)
    if result not in (True, False):
        raise UsageError(f"A run must return whether it passed, not {result!r:.60}.")
    return bool(result)


def _place(task: T, distinct: list[T]) -> int:
    """A task that is listed twice is still one task. Tasks need not be hashable."""
    for index, known in enumerate(distinct):
        try:
            if known is task or known == task:
                return index
        except ValueError:  # Arrays refuse to say whether they are equal.
            continue
    distinct.append(task)
    return len(distinct) - 1
