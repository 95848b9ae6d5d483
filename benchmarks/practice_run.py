"""What a practice run costs beside `python -c pass`: `idle` on bubblewrap, checked and stored.

    python benchmarks/practice_run.py [--runs 100] [--files 200 100000]

Exits with 1 if a size misses the target.
"""

import argparse
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from woodshed import Workspace
from woodshed.context.practice import open_runner
from woodshed.core.components import Lesson
from woodshed.core.profiles import Profile
from woodshed.core.tasks import Seed, Task, script

TARGET = 3
PROFILE = Profile(name="idle", agent="idle", components=(Lesson(id="0" * 12, text="Be brief."),))


def repository(folder, files):
    """A commit of so many different 1 KB files, 50 to a folder."""
    git = ["git", "-C", folder]
    subprocess.run([*git, "init", "--quiet"], check=True)
    lines = ["commit refs/heads/bench", "committer B <b@example.com> 0 +0000", "data 0"]
    for number in range(files):
        text = f"{number:09}\n" * 100
        lines += [f"M 644 inline src/{number // 50}/{number}.txt", f"data {len(text)}", text]
    subprocess.run([*git, "fast-import", "--quiet"], input="\n".join(lines).encode(), check=True)
    commit = subprocess.check_output([*git, "rev-parse", "bench"], text=True).strip()
    return Seed(commit=commit, repository=str(folder))


def clocks():
    """Seconds on the wall, and of CPU in this process and those that it started."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.perf_counter(), time.process_time() + children.ru_utime + children.ru_stime


def timed(work):
    before = clocks()
    work()
    return [after - began for began, after in zip(before, clocks(), strict=True)]


def measure(files, runs, python):
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, "project")
        root.mkdir()
        check = script("test.sh", "test -f done")
        task = Task(id="bench", instruction="Wait.", seed=repository(root, files), tests=(check,))
        with (
            Workspace(root, data=Path(scratch, "data")) as workspace,
            open_runner(workspace.context, lambda question: False) as runner,
        ):

            def practise():
                attempt = runner.run(PROFILE, task)
                assert attempt.ending == "failed", attempt.detail

            def bare():
                subprocess.run([python, "-c", "pass"], check=True)

            first = timed(practise)
            rows = [timed(practise) + timed(bare) for _ in range(runs)]
    ours, our_cpu, theirs, their_cpu = (
        statistics.median(column) * 1000 for column in zip(*rows, strict=True)
    )
    print(f"{files:,} files; the first run took {first[0]:.2f} s ({first[1]:.2f} s of CPU)")
    for clock, run, base in (("wall", ours, theirs), ("CPU", our_cpu, their_cpu)):
        print(f"  {clock:4} {run:7.1f} ms a run, {base:.1f} ms for Python: {run / base:.1f} times")
    return ours / theirs


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--files", type=int, nargs="+", default=[200])
    options = parser.parse_args()
    os.environ["WOODSHED_SANDBOX"] = "bubblewrap"
    with tempfile.TemporaryDirectory() as empty:
        # An environment with no packages, whose start-up hooks would flatter the ratio.
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", empty], check=True)
        ratios = [measure(files, options.runs, f"{empty}/bin/python") for files in options.files]
    print(f"Target: at most {TARGET} times.")
    return int(max(ratios) > TARGET)


if __name__ == "__main__":
    sys.exit(main())
