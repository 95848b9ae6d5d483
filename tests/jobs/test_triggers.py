import hashlib
import hmac
import json
import threading
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from support.transcripts import Claude, wrong_test_command

from woodshed import Workspace
from woodshed.core.records import now
from woodshed.features.jobs import cron, watcher
from woodshed.features.jobs.notices import emit, notify
from woodshed.features.jobs.trigger_format import WebhookError
from woodshed.features.jobs.watcher import Watcher

SECRET = "correct-horse-battery"
NIGHTLY = '[[trigger]]\nname = "nightly"\njob = "maintenance"\n'


def signed(body):
    return "sha256=" + hmac.new(SECRET.encode(), body, hashlib.sha256).hexdigest()


@pytest.fixture
def watching(workspace, write):
    def start(cause):
        write("triggers.toml", NIGHTLY + cause)
        started = Watcher(workspace.context)
        assert started.look() == []
        return started

    return start


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ('cron = "0 25 * * *"', "the hour cannot be '25'"),
        ('cron = "0 2 * * funday"', "the day of the week cannot be 'funday'"),
        ('cron = "*/0 * * * *"', "the minute cannot be '*/0'"),
        ('cron = "0 2 * *"', "needs five fields"),
        ('cron = "* * * * * *"', "and has 6"),
        ('cron = ""', "and has 0"),
        ('cron = "0 0 31 2 *"', "never comes"),
        ('cron = "@daily"\ntimezone = "Mars/Base"', "no time zone"),
        ('crom = "@daily"', "did you mean `cron`"),
        ('cron = "@daily"\nevent = "jam.champion"', "cron and event"),
        ('event = "findings.new"', "Did you mean `finding.new`"),
        ("every = 3", "`every` goes with `event`"),
        ("priority = 0", "priority"),
        ('files = ["../secrets/*"]', "inside the repository"),
        ('secret_env = "hunter2-hunter2"', "name of a variable"),
        ("with = { proove = 1 }", "did you mean `prove`"),
        (NIGHTLY, "same name"),
        ('[[trigger]]\nname = "b"\njob = "trail"', "none of the kinds of job"),
        ('[[trigger]]\nname = "b"\njob = "trial"', "`proposal`"),
    ],
)
def test_a_wrong_trigger_is_named_and_queues_nothing(cli, write, lines, cause):
    write("triggers.toml", NIGHTLY + lines)
    for command in (["jobs", "triggers"], ["jobs", "fire", "nightly"]):
        said = cli(*command, status=1).err
        assert cause in said
        assert "triggers.toml" in said
    assert cli("jobs", "--json").json == []


def test_cron_fires_once_for_all_workers_and_all_missed_times(workspace, watching, monkeypatch):
    first, second = watching('cron = "0 2 * * *"\npriority = 7'), Watcher(workspace.context)
    monkeypatch.setattr(watcher, "now", lambda: now() + timedelta(days=3))
    [job] = first.look()
    assert (job.trigger, job.priority) == ("nightly", 7)
    workspace.jobs.cancel(job.id)
    assert second.look() == first.look() == []


def test_cron_keeps_the_wall_clock_when_summer_time_begins():
    saturday_noon = datetime(2027, 3, 27, 12, tzinfo=UTC)
    due = cron.following("0 9 * * *", "Europe/Berlin", saturday_noon)
    assert due == datetime(2027, 3, 28, 7, tzinfo=UTC)


def test_files_fire_once_they_have_stopped_changing(watching, repo):
    (repo / "docs/deep").mkdir(parents=True)
    watcher = watching('files = ["docs", "*.lock"]')
    (repo / "other.txt").touch()
    assert watcher.look() == watcher.look() == []
    for name in ("docs/deep/a.md", "uv.lock"):
        (repo / name).touch()
        assert watcher.look() == []
    assert len(watcher.look()) == 1


def test_every_third_run_fires(workspace, watching, repo, logs):
    watcher, fired = watching('event = "run.observed"\nevery = 3'), []
    for day in range(1, 8):
        workspace.observe([wrong_test_command(repo, day).save(logs)])
        fired += [(day, workspace.jobs.cancel(job.id)) for job in watcher.look()]
    assert [day for day, _ in fired] == [3, 6]


def test_a_new_finding_fires_once_and_only_in_its_project(workspace, watching, repo, logs, home):
    watcher = watching('event = "finding.new.fail*"')
    for day in (1, 2, 3):
        elsewhere = Claude(home / "other", day).bash(
            "python x.py", "python: command not found", 127
        )
        elsewhere.bash("python3 x.py", "ok").save(logs)
    assert workspace.improve().findings
    assert watcher.look() == []
    for day in (4, 5, 6, 7):
        wrong_test_command(repo, day).save(logs)
        workspace.improve()
        for job in watcher.look():
            workspace.jobs.cancel(job.id)
    assert len(workspace.jobs.list()) == 1


def test_a_trigger_does_not_hear_its_own_jobs(workspace, watching):
    watcher = watching('event = "job.*"')
    emit(workspace.context, "jam.champion", "a")
    assert watcher.look() == []
    workspace.jobs.submit("harvest")
    [job] = watcher.look()
    workspace.jobs.cancel(job.id)
    assert watcher.look() == []


def test_a_bad_edit_leaves_the_old_triggers_in_force(workspace, watching, write, caplog):
    watcher = watching('event = "jam.champion"')
    write("triggers.toml", NIGHTLY + 'cron = "soon"')
    emit(workspace.context, "jam.champion", "a")
    assert len(watcher.look() + watcher.look()) == 1
    assert caplog.text.count("needs five fields") == 1


def test_a_trigger_that_cannot_queue_says_why(workspace, write):
    write("triggers.toml", NIGHTLY.replace("maintenance", "practice") + 'event = "jam.champion"')
    watcher = Watcher(workspace.context)
    watcher.look()
    emit(workspace.context, "jam.champion", "a")
    assert watcher.look() == watcher.look() == []
    [notice] = workspace.jobs.activity().notices
    assert "The trigger nightly queued nothing" in notice.message


@pytest.fixture
def hooked(repo, write, monkeypatch):
    monkeypatch.setenv("CI_SECRET", SECRET)
    others = (
        '[[trigger]]\nname = "unset"\njob = "harvest"\nsecret_env = "UNSET"\n'
        '[[trigger]]\nname = "manual"\njob = "harvest"\n'
    )
    write("triggers.toml", f'{NIGHTLY}secret_env = "CI_SECRET"\n{others}')
    with Workspace() as workspace:
        yield workspace.jobs


@pytest.mark.parametrize(
    ("name", "headers", "status", "cause"),
    [
        ("nightly", {}, 401, "no secret"),
        ("nightly", {"Authorization": "Bearer é"}, 401, "secret is wrong"),
        ("nightly", {"X-Hub-Signature-256": signed(b"other")}, 401, "not the signature"),
        (
            "nightly",
            {"Authorization": f"Bearer {SECRET}", "Content-Type": "application/json"},
            400,
            "not valid JSON",
        ),
        ("unset", {"Authorization": "Bearer "}, 503, "Set UNSET"),
        ("manual", {"Authorization": f"Bearer {SECRET}"}, 404, "no webhook"),
        ("weekly", {"Authorization": f"Bearer {SECRET}"}, 404, "no trigger called"),
    ],
)
def test_a_wrong_webhook_is_named_and_queues_nothing(hooked, name, headers, status, cause):
    with pytest.raises(WebhookError, match=cause) as raised:
        hooked.accept_webhook(name, headers, b"{oops")
    assert raised.value.status == status
    assert hooked.list() == []


def test_a_delivery_queues_one_job_and_its_body_chooses_nothing(hooked):
    body = b'{"prove": 50}'
    headers = {"x-hub-signature-256": signed(body), "X-GitHub-Delivery": "1"}
    job = hooked.accept_webhook("nightly", headers, body)
    assert job.request["prove"] == 0
    hooked.cancel(job.id)
    assert hooked.accept_webhook("nightly", headers, body).id == job.id
    assert hooked.accept_webhook("nightly", {"Authorization": f"Bearer {SECRET}"}, b"").id != job.id


def test_a_notice_reaches_the_terminal_status_and_a_webhook(repo, cli, monkeypatch, caplog):
    calls = []

    class Chat(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            calls.append((json.loads(body), self.headers["X-Hub-Signature-256"] == signed(body)))
            self.send_response(200 if len(calls) == 1 else 403)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Chat) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("WOODSHED_NOTIFY_URL", f"http://127.0.0.1:{server.server_port}/T0KEN")
        monkeypatch.setenv("WOODSHED_NOTIFY_SECRET", SECRET)
        with Workspace() as workspace:
            for _ in range(2):
                notify(workspace.context, "jam.champion", "a", "<!channel> leads")
        server.shutdown()

    assert (calls[0][0]["text"], calls[0][1]) == ("&lt;!channel&gt; leads", True)
    assert "<!channel> leads" in caplog.text
    assert "it answered 403" in caplog.text
    assert "T0KEN" not in caplog.text
    assert "<!channel> leads" in cli("status").out
