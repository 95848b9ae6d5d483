"""Checks a library's tasks, and marks which of them can be used."""

from collections.abc import Sequence

from woodshed.core.callbacks import Tell
from woodshed.core.records import Record
from woodshed.integrations.tasks.library import Entry, Library
from woodshed.practice.controls import IDLE, Flaw, flaw_of, side_by_side
from woodshed.practice.runner import Runner


class TaskCheck(Record, frozen=True, kw_only=True):
    id: str
    checked: bool
    reason: str | None = None
    detail: str | None = None


def check_tasks(
    runner: Runner, library: Library, entries: Sequence[Entry], repeats: int, tell: Tell
) -> list[TaskCheck]:
    results = []

    def judge(entry: Entry) -> Flaw | None:
        if entry.task is None:
            return Flaw(reason="it cannot be read", detail=entry.problem or "")
        return flaw_of(runner, entry.task, repeats)

    runner.prepare(IDLE, [entry.task for entry in entries if entry.task])
    with side_by_side(runner) as pool:
        for entry, flaw in zip(entries, pool.map(judge, entries), strict=True):
            if entry.task:
                library.mark(entry.task, checked=flaw is None)
            results.append(_result(entry.id, flaw))
            tell(f"{entry.id}: {flaw.reason if flaw else 'checked'}")
    return results


def _result(task_id: str, flaw: Flaw | None) -> TaskCheck:
    if flaw is None:
        return TaskCheck(id=task_id, checked=True)
    return TaskCheck(id=task_id, checked=False, reason=flaw.reason, detail=flaw.detail or None)
