"""Jobs on a real PostgreSQL, with real workers and sandboxes.

    python benchmarks/jobs.py [storm] [throughput] [backlog] [footprint]

It needs bubblewrap and the programs that scripts/parts/postgresql.sh installs.
"""

import os
import random
import secrets
import statistics
import sys
import tempfile
import time
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path

from msgspec.structs import replace

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from support.postgresql import Server
from support.team import WorkerPool, add_task, storm, wait_for

from woodshed import Workspace
from woodshed.features.jobs import submission
from woodshed.features.jobs.records import JobStatus
from woodshed.features.jobs.tables import jobs
from woodshed.worker import upkeep

WAITS_A_SECOND = {"agent": "sh -c 'sleep 1; touch done'", "tasks": ["small"]}
JOBS_PER_WORKER = 20
BACKLOG = 10_000
PICK_UPS = 30


@contextmanager
def team(server):
    with tempfile.TemporaryDirectory() as folder, WorkerPool(Path(folder)) as pool:
        kept = {name: os.environ[name] for name in ("PATH", "LANG") if name in os.environ}
        os.environ.clear()
        os.environ.update(kept, HOME=folder, WOODSHED_DATABASE_URL=server.new_database())
        settings = Path(folder, "app/.woodshed/settings.toml")
        settings.parent.mkdir(parents=True)
        settings.write_text("[jobs]\nday_runs = 100_000\n")
        with Workspace(Path(folder, "app")) as workspace:
            yield workspace, pool


def survives(server):
    seed = random.randrange(1000)
    with team(server) as (workspace, pool):
        tally = storm(workspace, pool, server, jobs=200, kills=12, seed=seed)
    print(f"200 jobs, 12 kills and a database crash (seed {seed})")
    for name, number in tally.items():
        print(f"  {name}: {number or 0}")
    whole = tally["jobs with exactly one result"] == tally["jobs that passed"] == 200
    return whole and not tally["sandboxes left"]


def jobs_a_second(server, workers):
    with team(server) as (workspace, pool):
        add_task(workspace)
        for number in range(workers):
            pool.start(f"w{number}")

        def do(many):
            ids = [
                workspace.jobs.submit("practice", WAITS_A_SECOND, again=True).id
                for _ in range(many)
            ]
            while workspace.jobs.list(JobStatus.QUEUED, 1):
                time.sleep(1)
            wait_for(lambda: not workspace.jobs.list(JobStatus.RUNNING, 1))
            found = [workspace.jobs.get(each) for each in ids]
            assert {each.status for each in found} == {JobStatus.DONE}
            return found

        warm = set()
        while len(warm) < workers:  # A worker's first job loads what the later ones share.
            warm |= {each.worker for each in do(2 * workers)}
        done = do(JOBS_PER_WORKER * workers)
    span = max(each.ended_at for each in done) - min(each.created_at for each in done)
    return len(done) / span.total_seconds()


def scales(server):
    one, four = jobs_a_second(server, 1), jobs_a_second(server, 4)
    print(f"Jobs a second: {one:.2f} with one worker, {four:.2f} with four: {four / one:.2f} times")
    return four / one >= 3.5


def pick_up_seconds(workspace, worker):
    """From the end of one job to the start of the next, on a worker that has more to do."""
    request = {"agent": "idle", "tasks": ["small"]}
    ids = [
        workspace.jobs.submit("practice", request, priority=1, again=True).id
        for _ in range(PICK_UPS + 1)
    ]
    process = worker()
    while any(workspace.jobs.get(each).open for each in ids[::-1]):
        time.sleep(1)
    process.terminate()
    process.wait()
    done = sorted(map(workspace.jobs.get, ids), key=lambda each: each.started_at)
    return statistics.median(
        (later.started_at - earlier.ended_at).total_seconds() for earlier, later in pairwise(done)
    )


def bears_a_backlog(server):
    with team(server) as (workspace, pool):
        add_task(workspace)
        store = workspace.context.store
        short = pick_up_seconds(workspace, lambda: pool.start("w"))
        model = submission.prepare(workspace.context, "practice", WAITS_A_SECOND)
        with store.write() as db:
            for _ in range(BACKLOG + 200):
                submission.add(db, replace(model, id=secrets.token_hex(6)), again=True)
        began, filler = time.monotonic(), pool.start("w")

        def all_in_the_queue():
            time.sleep(1)
            with store.read() as db:
                return not jobs.to_hand_over(db, 1)

        wait_for(all_in_the_queue, 1200)
        filling = time.monotonic() - began
        filler.terminate()
        filler.wait()
        long = pick_up_seconds(workspace, lambda: pool.start("w"))
        waiting = workspace.jobs.activity().counts[JobStatus.QUEUED]
    print(f"Pick-up: {short * 1000:.0f} ms, and {long * 1000:.0f} ms with {waiting:,} jobs queued")
    print(f"  {long / short:.2f} times. Handing the backlog to DBOS took {filling:.0f} s.")
    return long / short <= 2 and waiting >= BACKLOG


def footprint(server):
    """What one worker asks of the database. It has no target, and feeds the sums in the docs."""
    with team(server) as (workspace, pool):
        add_task(workspace)
        pool.start("w")
        job = workspace.jobs.submit("practice", WAITS_A_SECOND)
        wait_for(lambda: not workspace.jobs.get(job.id).open)
        workspace.close()

        def sample():
            time.sleep(15)
            with workspace.context.store.read() as db:
                row = db.exec_driver_sql(
                    "SELECT xact_commit + xact_rollback, numbackends - 1 FROM pg_stat_database "
                    "WHERE datname = current_database()"
                ).one()
            return time.monotonic(), *row

        (began, before, _), (ended, after, connections) = sample(), sample()
        [worker], turns = workspace.jobs.workers(), []
        for _ in range(200):
            start = time.perf_counter()
            upkeep.beat(workspace.context.store, worker, ())
            turns.append(time.perf_counter() - start)
    rate = (after - before) / (ended - began)
    print(f"An idle worker: {connections} connections, {rate:.0f} transactions a second")
    print(f"  The smallest write takes {statistics.median(turns) * 1000:.1f} ms.")
    return True


if __name__ == "__main__":
    parts = {"storm": survives, "throughput": scales, "backlog": bears_a_backlog}
    parts["footprint"] = footprint
    with Server(durable=True) as started:
        met = [parts[name](started) for name in sys.argv[1:] or parts]
    sys.exit(0 if all(met) else "A target was missed.")
