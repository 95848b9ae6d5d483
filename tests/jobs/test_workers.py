"""Real workers, killed for real."""

import os
import signal
import sys
from datetime import timedelta

import pytest
from support.team import add_task, running, storm, wait_for

from woodshed import Workspace
from woodshed.core.records import now
from woodshed.core.tasks import Seed
from woodshed.features.jobs.records import Worker
from woodshed.features.jobs.tables import workers
from woodshed.store import runs
from woodshed.worker import upkeep

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")]


def test_a_laptop_does_jobs_by_priority_and_outlives_bad_ones(workspace, write, pool, cli):
    write("settings.toml", "[jobs]\nmax_minutes = 0.1")
    add_task(workspace)
    marker, submit = f"stuck-{os.getpid()}", workspace.jobs.submit
    late = submit("practice", {"agent": "oracle"}, priority=90)
    stuck = submit("practice", {"agent": f"sh -c 'sleep 600; :' {marker}"}, priority=2)
    wrong = submit("harvest", priority=1)
    dropped = workspace.jobs.cancel(submit("maintenance").id)
    said = pool.drain()

    wrong, stuck, late, dropped = (workspace.jobs.get(e.id) for e in (wrong, stuck, late, dropped))
    assert wrong.started_at < stuck.started_at < late.started_at
    assert "Tasks start from a commit" in wrong.result.summary in said
    assert "ran out of time" in stuck.result.summary
    assert (late.status, dropped.tries, running(marker)) == ("done", 0, [])
    assert "1 done, 2 failed, 1 cancelled" in cli("status").out
    assert workspace.jobs.workers() == []
    [log] = workspace.context.store.folder.glob("logs/worker-*.log")
    assert "1 of 1 run passed" in log.read_text()


def test_a_job_outlives_its_workers_and_its_sandbox_does_not(workspace, pool, cli):
    add_task(workspace)
    marker = f"long-{os.getpid()}"
    job = workspace.jobs.submit("practice", {"agent": f"sh -c 'sleep 600; :' {marker}"})

    def under_way(tries):
        wait_for(lambda: workspace.jobs.get(job.id).tries == tries and running(marker))

    first = pool.start()
    under_way(1)
    with workspace.jobs.background_worker():
        wait_for(lambda: len(workspace.jobs.workers()) == 2)
        assert workspace.jobs.get(job.id).tries == 1
        assert f"{job.id[:8]} on" in cli("status").out
        sandbox = set(running(marker))
        first.send_signal(signal.SIGKILL)
        wait_for(lambda: sandbox.isdisjoint(running(marker)))
        under_way(2)
    assert (workspace.jobs.get(job.id).status, running(marker)) == ("queued", [])

    (workspace.context.store.folder / "woodshed-queue.db").unlink()
    pool.start()
    under_way(3)
    workspace.jobs.cancel(job.id)
    wait_for(lambda: not running(marker))


def test_silence_counts_only_while_ones_own_beats_land(workspace, monkeypatch):
    class Queue:
        recovered = ()

        def in_flight(self):
            return {"job-0": "far"}

        def recover(self, dead):
            self.recovered += tuple(dead)

    def worker(name):
        at = now() - timedelta(hours=1)  # Its clock is wrong, which must not matter.
        return Worker(id=name, machine=name, host=name, pid=1, user="", started_at=at, seen_at=at)

    store, queue, clock = workspace.context.store, Queue(), [0]
    with store.write() as db:
        workers.put(db, worker("far"))
    monkeypatch.setattr(upkeep, "monotonic", lambda: clock[0])
    rounds = upkeep.Upkeep(store, queue, worker("me"))
    for clock[0] in range(0, 135, 5):
        if not 10 <= clock[0] < 100:
            upkeep.beat(store, worker("me"), ())
        rounds.make()
    assert (queue.recovered, workspace.jobs.workers()[0].health) == ((), "silent")
    clock[0] = 135
    rounds.make()
    assert (queue.recovered, len(workspace.jobs.workers())) == (("far",), 1)


@pytest.fixture
def team(postgresql, repo, pool, monkeypatch):
    monkeypatch.setenv("WOODSHED_DATABASE_URL", postgresql.new_database())
    with Workspace() as workspace:
        yield workspace


def test_a_worker_needs_nothing_from_the_submitters_disk(team, pool, repo, git, tmp_path):
    (repo / "price.txt").write_text("3")
    git(repo, "add", ".")
    git(repo, "commit", "-m", "Open the shop")
    seed = Seed(commit=git(repo, "rev-parse", "HEAD").strip(), repository=str(repo))
    add_task(team, check="grep -qx 3 price.txt && test -f done", seed=seed)
    shared, own = team.jobs.submit("practice", {"agent": "oracle"}), team.jobs.submit("harvest")
    repo.rename(tmp_path / "away")
    repo.mkdir()

    pool.drain("far")
    [run] = team.jobs.get(shared.id).result.details["runs"]
    assert run["passed"]
    with team.context.store.read() as db:
        assert runs.find(db, run["run"]).project == "example.com/team/app"
    assert team.jobs.get(own.id).status == "queued"


def test_every_job_has_one_result_after_kills_and_a_database_crash(team, pool, postgresql):
    tally = storm(team, pool, postgresql, jobs=15, kills=2, seed=1)
    assert tally["jobs with exactly one result"] == tally["jobs that passed"] == 15
    assert tally["sandboxes left"] == 0
