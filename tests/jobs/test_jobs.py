"""Jobs, tried in this process. `test_workers.py` has the real workers."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from datetime import UTC, datetime, timedelta

import pytest
from support.sandboxes import small_task
from support.scripted_model import ScriptedBackend
from support.team import add_task
from support.transcripts import Claude

from woodshed.core.components.adapter import Adapter, Manifest
from woodshed.core.errors import WoodshedError
from woodshed.core.profiles import Profile
from woodshed.core.records import now
from woodshed.core.settings import Settings
from woodshed.core.tasks import Split
from woodshed.core.weak_spots import weakest_first
from woodshed.features.jobs import attachments, tries
from woodshed.features.jobs.kinds import LaterError, Order
from woodshed.features.jobs.meter import JobMeter
from woodshed.features.jobs.records import JobStatus, Result
from woodshed.features.jobs.watcher import Watcher
from woodshed.integrations.models import adapters
from woodshed.store.database import Store
from woodshed.worker.performing import WorkerSetup, perform

DOER = "sh -c 'touch done'"
FOLLOWER = "sh -c 'grep -qs vitest AGENTS.md CLAUDE.md && touch done'"


def take(workspace, job, worker="one"):
    return tries.take(workspace.context, job.id, job.round, worker)


def done(summary):
    return tries.Report(status=JobStatus.DONE, result=Result(summary=summary))


@pytest.fixture
def do(workspace, pool):
    def run(job):
        context = workspace.context
        setup = WorkerSetup(machine=context.machine, data=context.store.folder, url=None, yes=False)
        taken = take(workspace, job)
        return tries.record_outcome(context, taken, perform(setup, taken))

    return run


def add_judges(workspace):
    for number in range(8):
        add_task(workspace, f"t{number}", instruction=f"Job {number}", split=Split.HELD_OUT)


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        (["trail"], 2, "none of the kinds"),
        (["trial"], 2, "`proposal`"),
        (["trial", "3f2a"], 2, "KEY=VALUE"),
        (["trial", "proposal=3f2a"], 1, "No proposal"),
        (["practice", "agent=idle", "runs=many"], 2, "`runs`"),
        (["practice", "agent=idle", "runs=201"], 2, "a job may have 200"),
        (["practice", "agent=idle", "tasks=small,large"], 1, "'large'"),
        (["practice", "agent=idle", "tag=git"], 1, "tagged git"),
        (["practice", "agent=clod"], 2, "none of the agents"),
        (["jam", "name=nothing"], 1, "nothing"),
        (["training", "recipe=nothing"], 1, "nothing"),
    ],
)
def test_a_wrong_job_is_refused_before_it_is_queued(cli, workspace, words, status, cause):
    add_task(workspace)
    assert cause in cli("jobs", "add", *words, status=status).err
    assert workspace.jobs.list() == []


def test_a_job_is_queued_once_shown_and_cancelled(cli, repo):
    assert "woodshed worker" in cli("jobs", "add", "harvest", "limit=3").out
    job = cli("jobs", "add", "harvest", "limit=3", "--json").json
    assert [each["id"] for each in cli("jobs", "--json").json] == [job["id"]]
    assert "limit=3" in cli("jobs", "show", job["id"][:5]).out
    assert "1 queued" in cli("status").out
    cli("jobs", "cancel", job["id"])
    assert "ended already" in cli("jobs", "cancel", job["id"], status=1).err


def test_only_a_worker_imports_dbos(repo):
    code = "import sys, woodshed; w = woodshed.Workspace(); w.jobs.submit('harvest'); w.status()"
    subprocess.run([sys.executable, "-c", f"{code}; assert 'dbos' not in sys.modules"], check=True)


@pytest.mark.usefixtures("database")
def test_only_the_latest_try_can_give_a_result(workspace):
    job = workspace.jobs.submit("harvest")
    frozen, heir = take(workspace, job), take(workspace, job, "two")
    assert tries.record_outcome(workspace.context, frozen, done("Late.")) is None
    with pytest.raises(WoodshedError, match="taken over"):
        JobMeter(workspace.context.store, frozen).admit(runs=1)
    assert tries.record_outcome(workspace.context, heir, done("First.")).worker == "two"
    assert tries.record_outcome(workspace.context, heir, done("Again.")) is None
    assert take(workspace, job) is None
    assert workspace.jobs.get(job.id).result.summary == "First."


def test_a_job_that_keeps_crashing_is_given_up(workspace):
    job = workspace.jobs.submit("harvest")
    while job.open:
        job = tries.record_outcome(
            workspace.context, take(workspace, job), tries.interruption("Died.")
        )
    assert (job.status, job.tries) == ("failed", tries.MAX_SETBACKS)
    assert "cut short 10 times" in workspace.jobs.activity().notices[0].message


@pytest.mark.usefixtures("database")
def test_the_days_runs_are_shared_by_jobs_that_race(workspace, write):
    write("settings.toml", "[jobs]\nday_runs = 25")
    taken = [take(workspace, workspace.jobs.submit("harvest", again=True)) for _ in range(4)]

    def spend(job):
        meter = JobMeter(workspace.context.store, job)
        with suppress(LaterError):
            while True:
                meter.admit(runs=1)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(spend, taken))
    assert sum(each.spent.runs for each in workspace.jobs.list()) == 25
    assert workspace.jobs.activity().spent_today.runs == 25


def test_spent_tokens_stop_the_next_call(workspace, write):
    write("settings.toml", "[jobs]\nmax_tokens = 100")
    meter = JobMeter(workspace.context.store, take(workspace, workspace.jobs.submit("harvest")))
    meter.charge(99)
    meter.admit()
    meter.charge(1)
    with pytest.raises(WoodshedError, match="max_tokens = 100"):
        meter.admit()


@pytest.mark.slow
def test_a_job_waits_for_tomorrow_and_goes_on_where_it_was(workspace, write, do, monkeypatch):
    write("settings.toml", "[jobs]\nday_runs = 2")
    add_task(workspace)
    job = do(workspace.jobs.submit("practice", {"agent": DOER, "runs": 3}))
    tomorrow = now() + timedelta(days=1)
    assert (job.status, job.not_before.date()) == ("queued", tomorrow.date())
    assert "day_runs = 2" in workspace.jobs.activity().notices[0].message

    monkeypatch.setattr("woodshed.features.jobs.meter.now", lambda: tomorrow)
    job = do(job)
    assert (job.result.summary, job.spent.runs) == ("3 of 3 runs passed.", 3)


def test_failing_classes_come_before_untried_and_passing_ones():
    tags = {"a": ("css",), "b": ("git",), "c": ("sql",), "d": ("git", "css")}
    tasks = [small_task(id=name, tags=each) for name, each in tags.items()]
    ranked = weakest_first(tasks, [("a", True), ("b", False), ("b", False), ("gone", False)])
    assert [task.id for task, _ in ranked] == ["d", "b", "c", "a"]


@pytest.mark.slow
def test_practice_goes_to_the_class_that_failed(workspace, do):
    add_task(workspace, "css", tags=("css",))
    for name in ("git-1", "git-2"):
        add_task(workspace, name, tags=("git",), check="false")
    do(workspace.jobs.submit("practice", {"agent": DOER, "tasks": ["css", "git-1"]}))
    weak = workspace.jobs.submit("practice", {"agent": DOER, "runs": 1})
    strong = workspace.jobs.submit("practice", {"agent": DOER, "tag": "css"})
    assert weak.priority < strong.priority
    assert [each["task"] for each in do(weak).result.details["runs"]] == ["git-2"]


@pytest.mark.slow
def test_an_agents_request_is_practised_once(workspace, do):
    add_task(workspace, tags=("git",))
    add_task(workspace, "hidden", tags=("git",), split=Split.HELD_OUT)
    workspace.profiles.create("junior", agent="oracle")
    workspace.practice_requests.create("junior", "Rebase", "git", by="junior")
    watcher = Watcher(workspace.context)
    [job] = watcher.look()
    do(job)
    assert watcher.look() == []
    assert workspace.practice_requests.list()[0].result == "1 of 1 run passed."


@pytest.mark.slow
def test_maintenance_drafts_a_fix_and_queues_its_trial(workspace, repo, logs, do):
    add_judges(workspace)
    for day in (1, 2, 3):
        run = Claude(repo, day).bash("npm test", 'npm error Missing script: "test"', 1)
        run.bash("pnpm vitest run", "Tests  12 passed (12)").save(logs)
    job = do(workspace.jobs.submit("maintenance", {"prove": 1}))
    [trial] = map(workspace.jobs.get, job.result.details["trials"])
    assert workspace.proposals.get(trial.request["proposal"]).status == "pending"


@pytest.mark.slow
def test_a_trial_reaches_a_verdict(workspace, lesson, do):
    add_judges(workspace)
    request = {"proposal": lesson.id[:6], "agent": FOLLOWER, "metric": "success"}
    job = do(workspace.jobs.submit("trial", request))
    assert (job.status, job.result.details.get("outcome")) == ("done", "improved"), job.result
    assert job.spent.runs >= len(workspace.trials.get(job.result.details["trial"]).results)
    assert workspace.proposals.get(lesson.id).evidence == "improved"


def test_an_alarm_queues_one_confirming_trial(workspace, lesson, repo, logs):
    add_judges(workspace)
    for day in range(4, 11):
        Claude(repo, day).user("Look").bash("ls").save(logs)
    workspace.observe()
    workspace.proposals.approve(lesson.id)
    workspace.proposals.apply(lesson.id)
    watcher, queued = Watcher(workspace.context), []
    assert watcher.look() == []
    for _ in range(8):
        run = Claude(repo)
        run.clock = datetime.now(UTC)
        run.user("Go").bash("npm test", 'npm error Missing script: "test"', 1).save(logs)
        workspace.observe()
        queued += [workspace.jobs.cancel(job.id) for job in watcher.look()]
    assert [(job.kind, job.request["proposal"]) for job in queued] == [("trial", lesson.id)]


@pytest.mark.slow
def test_a_jam_is_played_and_its_champion_fires_a_trigger(workspace, cli, write, do):
    write("triggers.toml", '[[trigger]]\nname = "a"\njob = "harvest"\nevent = "jam.champion"')
    watcher = Watcher(workspace.context)
    watcher.look()
    for name in ("oracle", "idle"):
        workspace.profiles.create(name, agent=name)
    cli("jam", "create", "tidy", "--preset=git-cleanup", "--profile=oracle", "--profile=idle")
    job = do(workspace.jobs.submit("jam", {"name": "tidy", "rounds": 1}))
    assert job.result.summary == "2 submissions. oracle leads."
    assert [each.trigger for each in watcher.look()] == ["a"]


@pytest.mark.slow
def test_a_recipe_is_run_from_its_file(workspace, repo, do, monkeypatch):
    recipe = {
        "teamDynamics": {"roles": {"pupil": {"type": "student"}}},
        "pipeline": [{"command": "ai/generate"}, {"command": "genome/capture-interaction"}],
        "exercises": [{"prompt": f"Question {number}", "expect": "fine"} for number in range(3)],
    }
    (repo / "team.json").write_text(json.dumps(recipe))
    backend = ScriptedBackend("fine")
    monkeypatch.setattr("woodshed.context.models.backend_named", lambda *_: backend)
    job = do(workspace.jobs.submit("training", {"recipe": "team.json", "model": "x:y", "seed": 4}))
    [played] = workspace.recipes.runs()
    assert (job.result.details["recipe_run"], played.seed) == (played.id, 4)
    assert played.messages > 0


def test_an_adapters_weights_reach_another_data_folder(workspace, tmp_path):
    store = workspace.context.store
    folder = store.folder / "adapters/pupil"
    folder.mkdir(parents=True)
    for name in ("adapter_config.json", "adapter_model.safetensors"):
        (folder / name).write_bytes(name.encode())
    adapter = Adapter(
        id="0" * 12,
        base_model="tiny",
        folder="pupil",
        sha256=adapters.digest_of(folder),
        manifest=Manifest(),
    )
    order = Order(title="", request=None, profiles=[Profile(name="a", components=(adapter,))])
    keys = attachments.send(store, Settings(), order, far=True)
    with closing(Store(tmp_path / "far", store.url)) as far:
        attachments.receive(far, keys)
    assert adapters.folder_of(adapter, tmp_path / "far").is_relative_to(tmp_path.resolve() / "far")
