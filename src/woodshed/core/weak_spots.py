"""Which tasks most need practice. A class of tasks is a tag."""

from collections import Counter
from collections.abc import Iterable, Sequence

from woodshed.core.tasks import Task


def weakest_first(
    tasks: Sequence[Task], results: Iterable[tuple[str, bool]]
) -> list[tuple[Task, float]]:
    """Each task with the pass rate of its weakest class. `results` are by task id.

    Rates start from one pass and one failure, so an untried class comes after a failing one and
    before a passing one. Among equals, the least practised task goes first.
    """
    by_id = {task.id: task for task in tasks}
    tried, passed, runs = Counter[str](), Counter[str](), Counter[str]()
    for task_id, success in results:
        runs[task_id] += 1
        for name in _classes(by_id[task_id]) if task_id in by_id else ():
            tried[name] += 1
            passed[name] += success
    rated = [
        (task, min((passed[name] + 1) / (tried[name] + 2) for name in _classes(task)))
        for task in tasks
    ]
    return sorted(rated, key=lambda each: (each[1], runs[each[0].id], each[0].id))


def _classes(task: Task) -> set[str]:
    return set(task.tags) or {f"task {task.id}"}
