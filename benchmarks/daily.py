"""How long `improve` takes on real histories: the first time, and after one more run.

    python benchmarks/daily.py HISTORY... [--many N]

Each HISTORY is a folder with one project's transcripts. For each in turn, one transcript is
held back, and read into the full store and into an empty one. `--many` also fills a store with N
short runs, a thousand to a project, and adds one more. Linux only.
"""

import argparse
import json
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from speed import JSON_LOADS, WOODSHED, row, seconds, watched

RUNS_A_PROJECT = 1000


def copy_all_but_one(history: Path, target: Path) -> Path:
    """Returns the one that is held back: the middle one by size."""
    files = sorted(history.rglob("*.json*"), key=lambda path: path.stat().st_size)
    held = files.pop(len(files) // 2)
    target.mkdir(parents=True)
    for path in files:
        shutil.copy(path, target)
    return held


def one_more(home: Path, scratch: Path, project: str, transcript: Path) -> tuple[float, float]:
    """The seconds with the store of `home`, and with one that is new but has its tables."""
    empty = Path(tempfile.mkdtemp(dir=scratch))
    seconds(empty, WOODSHED, "runs")
    command = (WOODSHED, "improve", str(transcript), "--project", project)
    return seconds(home, *command), seconds(empty, *command)


def real(histories: list[Path], scratch: Path) -> None:
    home, logs = scratch / "real", scratch / "real/logs"
    held = [copy_all_but_one(each, logs / str(n)) for n, each in enumerate(histories)]
    parse = seconds(home, sys.executable, "-c", JSON_LOADS, str(logs))
    first, peak = watched(home, WOODSHED, "improve", str(logs))
    row("first improve, real", first / parse, "x json.loads", "at most 3", f"{first:.1f} s")
    row("memory, real", peak, "MB", "under 500", "")
    for number in range(len(histories)):
        seconds(home, WOODSHED, "improve", str(logs / str(number)), "--project", f"p{number}")
    pairs = [one_more(home, scratch, f"p{number}", each) for number, each in enumerate(held)]
    ratios = [full / empty for full, empty in pairs]
    spread = f"{min(ratios):.1f} to {max(ratios):.1f}, by project"
    row("one more run, real", statistics.median(ratios), "x an empty store", "at most 1.5", spread)


def short_run(number: int) -> str:
    project = f"made-up/{number // RUNS_A_PROJECT}"
    at = f"2026-03-{1 + number % 28:02}T09:00:00Z"
    failed = number % 10 == 0
    records = [
        {"woodshed": 1, "kind": "run", "id": f"run-{number}", "project": project},
        {"kind": "message", "actor": "user", "text": f"Task {number}", "at": at},
        {"kind": "tool_call", "command": "npm test", "exit_code": int(failed), "at": at}
        | {"output": 'Missing script: "test"' if failed else "3 passed"},
        {"kind": "tool_call", "command": "pnpm vitest run", "exit_code": 0, "at": at},
    ]
    return "".join(json.dumps(each) + "\n" for each in records)


def many(runs: int, scratch: Path) -> None:
    home = scratch / "many"
    (home / "logs").mkdir(parents=True)
    for start in range(0, runs, RUNS_A_PROJECT):
        numbers = range(start, min(start + RUNS_A_PROJECT, runs))
        (home / f"logs/{start}.jsonl").write_text("".join(map(short_run, numbers)))
    seconds(home, WOODSHED, "improve", str(home / "logs"))
    (scratch / "new.jsonl").write_text(short_run(0).replace("run-0", "run-new"))
    full, empty = one_more(home, scratch, "made-up/0", scratch / "new.jsonl")
    row(f"one more run, {runs:,}", full / empty, "x an empty store", "at most 3", f"{full:.1f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("histories", nargs="*", type=Path, metavar="HISTORY")
    parser.add_argument("--many", type=int, metavar="N")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if given.histories:
            real([each.resolve() for each in given.histories], Path(scratch))
        if given.many:
            many(given.many, Path(scratch))


if __name__ == "__main__":
    main()
