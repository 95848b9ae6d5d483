"""Real workers, and a team that shares nothing but a database."""

import os
import random
import subprocess
import sys
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

from support.sandboxes import small_task
from woodshed.features.jobs.records import JobStatus
from woodshed.store import journal

PASSED = "1 of 1 run passed."


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.1)
    return found


def add_task(workspace, name="small", **fields):
    return workspace.tasks.library.add(small_task(id=name, **fields), checked=True)


def running(marker):
    """The processes whose command line holds this text."""
    found = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            found += [int(path.parent.name)] * (marker.encode() in path.read_bytes())
    return found


class WorkerPool:
    """`woodshed worker` processes. With a name, one has a home, a store and a folder of its own."""

    def __init__(self, folder):
        self.folder, self.processes = folder, []

    def start(self, name=None, *options):
        own = self.folder / (name or "pool")
        (own / "tmp").mkdir(parents=True, exist_ok=True)
        apart = {"HOME": own, "WOODSHED_HOME": own / "data", "TMPDIR": own / "tmp"} if name else {}
        with (own / "output").open("a") as output:
            process = subprocess.Popen(
                [sys.executable, "-m", "woodshed", "worker", *options],
                cwd=own if name else None,
                env={**os.environ, **apart},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        self.processes.append(process)
        return process

    def drain(self, name=None):
        """Does every job, and returns what the worker said."""
        status = self.start(name, "--until-idle").wait(300)
        said = (self.folder / (name or "pool") / "output").read_text()
        assert status == 0, said
        return said

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.processes:
            process.terminate()
        for process in self.processes:
            with suppress(subprocess.TimeoutExpired):
                process.wait(30)
            process.kill()


def storm(workspace, pool, server, jobs, kills, seed):
    """Three workers do `jobs` while they are killed and the database crashes. Returns the tally."""
    chance, marker = random.Random(seed), f"storm-{os.getpid()}-{seed}"
    add_task(workspace)
    request = {"agent": f"sh -c 'sleep 0.5; touch done' {marker}", "tasks": ["small"]}
    ids = [workspace.jobs.submit("practice", request, again=True).id for _ in range(jobs)]
    team = {name: pool.start(name) for name in ("ada", "ben", "cy")}

    def ended():
        counts = workspace.jobs.activity().counts
        return jobs - counts[JobStatus.QUEUED] - counts[JobStatus.RUNNING]

    mishaps = [*(chance.choice(list(team)) for _ in range(kills)), "database"]
    chance.shuffle(mishaps)
    moments = sorted(chance.uniform(0, 0.7 * jobs) for _ in mishaps)
    for victim, moment in zip(mishaps, moments, strict=True):
        wait_for(lambda at=moment: ended() >= at, 600)
        time.sleep(chance.random())
        if victim == "database":
            server.crash()
            time.sleep(2)
            server.start()
        else:
            team[victim].kill()
            team[victim].wait()
            team[victim] = pool.start(victim)
        # One that starts during the outage exits with an error, and a supervisor would restart it.
        team |= {name: pool.start(name) for name, each in team.items() if each.poll() is not None}
    wait_for(lambda: ended() == jobs, 600)
    for each in team.values():
        each.kill()
    time.sleep(1)
    found = [workspace.jobs.get(each) for each in ids]
    with workspace.context.store.read() as db:
        endings = ("job.done", "job.failed", "job.cancelled")
        results = Counter(each.subject for each in journal.entries(db) if each.action in endings)
    return {
        "jobs with exactly one result": sum(results[each] == 1 for each in ids),
        "jobs that passed": sum(each.result.summary == PASSED for each in found),
        "other results": {each.result.summary for each in found} - {PASSED},
        "jobs that took another try": sum(each.tries > 1 for each in found),
        "workers that took part": len({each.worker for each in found}),
        "sandboxes left": len(running(marker)),
    }
