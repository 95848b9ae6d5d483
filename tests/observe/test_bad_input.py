import codecs
import random
import signal
import subprocess
import sys
import time
import tracemalloc

import pytest
from support.transcripts import Claude, Codex

from woodshed import Workspace
from woodshed.integrations.agents import jsonl

OBSERVE = [sys.executable, "-m", "woodshed", "observe"]


def sample(client=Claude):
    return client().user("go").bash("make", "boom", 2).bash("ls", "a.py")


def counts(workspace):
    stats = workspace.runs.stats()
    return stats.tool_calls, stats.failed_calls


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        (b'{"type": "user", broken', "not valid JSON"),
        (b"[1, 2]", "not a JSON object"),
        (b"\x00\xff\xfe garbage", "not valid JSON"),
        (b'{"a":' + b"[" * 200_000, "nested too deeply"),
        (b'{"type": "assistant", "message": {"usage": {"output_tokens": "3"}}}', "output_tokens"),
        (b'{"type": "assistant", "message": {"usage": {"input_tokens": 1e99}}}', "input_tokens"),
    ],
    ids=range(6),
)
def test_a_bad_line_is_reported_and_costs_only_itself(cli, workspace, logs, line, reason):
    lines = sample().content.splitlines(keepends=True)
    (logs / "a.jsonl").write_bytes(b"".join([*lines[:2], line + b"\n", *lines[2:]]))

    [skipped] = cli("observe", "--json").json["skipped"]

    assert skipped["reason"].startswith("line 3: ")
    assert reason in skipped["reason"]
    assert counts(workspace) == (2, 1)


def test_a_line_past_the_limit_is_skipped(workspace, logs):
    (logs / "a.jsonl").write_bytes(b"x" * (jsonl.MAX_LINE_BYTES + 9) + b"\n" + sample().content)

    assert [each.reason for each in workspace.observe().skipped] == ["line 1: longer than 64 MB"]
    assert counts(workspace) == (2, 1)


def test_a_bad_file_is_reported_and_costs_only_itself(cli, workspace, logs):
    sample().save(logs)
    (logs / "empty.jsonl").touch()
    (logs / "notes.md").write_text("not a transcript, and not expected to be one")
    (logs / "noise.jsonl").write_bytes(random.Random(1).randbytes(5000))
    (logs / "broken.jsonl.zst").write_bytes(b"\x28\xb5\x2f\xfd" + b"\xff" * 99)
    (logs / "dangling.jsonl").symlink_to(logs / "gone")

    result = cli("observe", "--json")

    names = sorted(each["path"].rpartition("/")[2] for each in result.json["skipped"])
    assert names == ["broken.jsonl.zst", "dangling.jsonl", "noise.jsonl"]
    assert "damaged" in result.err
    assert counts(workspace) == (2, 1)


@pytest.mark.parametrize("client", [Claude, Codex])
@pytest.mark.parametrize(
    "resave",
    [
        lambda content: codecs.BOM_UTF8 + content,
        lambda content: content.replace(b"\n", b"\r\n"),
        lambda content: content.replace(b"boom", b"b\xffm"),
        lambda content: content.rstrip(),
        lambda content: content + b'{"type": "new-kind", "message": 3, "payload": []}\n\n',
    ],
)
def test_a_resaved_file_reads_the_same(workspace, logs, client, resave):
    (logs / "a.jsonl").write_bytes(resave(sample(client).content))

    assert workspace.observe().skipped == ()
    assert counts(workspace) == (2, 1)


@pytest.mark.parametrize("client", [Claude, Codex])
def test_reading_a_file_as_it_grows_equals_reading_it_whole(repo, logs, tmp_path, client):
    content, path = sample(client).content, logs / "a.jsonl"
    with Workspace(data=tmp_path / "piecemeal") as piecemeal, Workspace() as whole:
        for size in [*range(0, len(content), 97), len(content)]:
            path.write_bytes(content[:size])
            piecemeal.observe()
        whole.observe()

        [run] = whole.runs.list()
        assert piecemeal.runs.list() == [run]
        assert piecemeal.runs.events(run.id) == whole.runs.events(run.id)


def test_a_replaced_file_is_read_from_its_start(workspace, logs):
    sample().save(logs, "a.jsonl")
    workspace.observe()
    sample().bash("pwd").save(logs, "a.jsonl")

    workspace.observe()

    assert counts(workspace) == (5, 2)


def test_a_large_file_is_streamed(workspace, logs, monkeypatch):
    monkeypatch.setattr(jsonl, "_BATCH_BYTES", 1_000_000)
    run = Claude()
    for _ in range(300):
        run.bash("cat big", "word " * 40_000)
    size = run.save(logs).stat().st_size

    tracemalloc.start()
    workspace.observe()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()

    assert counts(workspace) == (300, 0)
    assert peak < size / 4


def test_a_missing_path_is_an_error(cli):
    assert "nowhere does not exist" in cli("observe", "nowhere", status=1).err


def test_kills_and_commands_at_once_lose_and_double_nothing(repo, logs):
    for _ in range(300):
        sample().save(logs)
    for delay in (0.4, 0.6, 0.8, 1.0, 1.2):
        process = subprocess.Popen(OBSERVE)
        time.sleep(delay)
        process.send_signal(signal.SIGKILL)
        process.wait()

    racers = [subprocess.Popen(OBSERVE) for _ in range(3)]

    assert [racer.wait() for racer in racers] == [0, 0, 0]
    with Workspace() as workspace:
        assert counts(workspace) == (600, 300)
