"""Transcripts that Entire committed, read from git."""

import json

import pytest
from support import formats
from support.transcripts import Claude, wrong_test_command

BRANCH = "entire/checkpoints/v1"
APP = "example.com/team/app"


@pytest.fixture
def commit(tmp_path, git):
    """Adds a checkpoint to the team's repository."""
    team = tmp_path / "team"
    git(tmp_path, "init", "--initial-branch", BRANCH, team)
    git(team, "config", "uploadpack.allowFilter", "true")

    def add(session, *chunks):
        folder = team / "ab" / str(len(list(team.glob("ab/*")))) / "0"
        folder.mkdir(parents=True)
        (folder / "metadata.json").write_text(json.dumps({"session_id": session}))
        for number, chunk in enumerate(chunks):
            (folder / ("full.jsonl" + (f".{number:03}" if number else ""))).write_bytes(chunk)
        git(team, "add", "--all")
        message = f"Checkpoint\n\nEntire-Session: {session}"
        git(team, "commit", "--author", "Ana <ana@example.com>", "-m", message)

    return add


@pytest.fixture
def fetch(repo, git, tmp_path):
    def run(into=f"refs/remotes/origin/{BRANCH}"):
        git(repo, "fetch", tmp_path / "team", f"{BRANCH}:{into}")

    return run


def counts(cli):
    stats = cli("runs", "stats", "--json").json
    return stats["runs"], stats["tool_calls"]


@pytest.mark.parametrize(
    "ref", [f"refs/remotes/origin/{BRANCH}", f"refs/heads/{BRANCH}", "refs/entire/checkpoints/a/b"]
)
def test_a_clone_gives_its_report_and_nothing_is_checked_out(cli, repo, commit, fetch, ref):
    for day in (1, 2, 3):
        run = wrong_test_command(f"/home/dev{day}/app", day)
        commit(run.session, run.content)
    fetch(ref)

    report = cli("improve", "--yes", "--json").json

    assert report["projects"] == [APP]
    assert "npm test" in report["findings"][0]["title"] and report["findings"][0]["runs"] == 3
    assert {run["user"] for run in cli("runs", "--json").json} == {"Ana"}
    assert [each.name for each in repo.iterdir()] == [".git"]


def test_it_asks_once(cli, commit, fetch):
    commit("s", Claude(session="s").bash("ls").content)
    fetch()

    assert "add --yes" in cli("observe").err
    assert "Read them too?" in cli("observe", typed="n\n").err
    assert cli("observe", typed="y\n").err == ""
    assert counts(cli) == (0, 0)
    cli("observe", "--yes")
    assert counts(cli) == (1, 1)
    again = cli("observe", "--json")
    assert (again.err, again.json["files"]) == ("", 0)


def test_a_session_counts_once_at_its_longest(cli, commit, fetch):
    run = Claude(session="s").bash("ls")
    commit("s", run.content)
    fetch()
    cli("observe", typed="y\n")
    first, _, rest = run.bash("pwd").content.partition(b"\n")
    commit("s", first, rest)
    fetch()

    assert cli("observe", "--json").json["skipped"] == []
    assert counts(cli) == (1, 2)


def test_a_document_that_was_cut_into_chunks_is_joined(cli, commit, fetch):
    whole = formats.opencode([("ls", "", 0), ("pwd", "", 0)])
    halves = (whole | {"messages": part} for part in (whole["messages"][:2], whole["messages"][2:]))
    commit("ses_1", *(formats.as_document(half).encode() for half in halves))
    fetch()

    assert cli("observe", "--yes", "--json").json["skipped"] == []
    assert counts(cli) == (1, 2)


def test_a_run_in_the_users_own_logs_counts_once_though_its_ids_were_scrubbed(
    cli, repo, logs, commit, fetch
):
    run = Claude(repo, session="s").bash("ls")
    run.save(logs)
    commit("s", run.content.replace(run.records[0]["message"]["content"][0]["id"].encode(), b"X"))
    fetch()

    cli("observe", "--yes")

    assert counts(cli) == (1, 1)


def test_a_partial_clone_fetches_nothing(cli, commit, git, tmp_path, monkeypatch):
    commit("small", Claude(session="small").bash("ls").content)
    commit("large", Claude(session="large").bash("ls", "a file\n" * 2000).content)
    clone, url = tmp_path / "clone", (tmp_path / "team").as_uri()
    git(tmp_path, "clone", "--no-checkout", "--filter=blob:limit=5k", url, clone)
    monkeypatch.chdir(clone)
    before = git(clone, "count-objects", "-v")

    told = cli("observe", "--yes").err

    assert "1 session is not in this clone" in told
    assert counts(cli) == (1, 1)
    assert git(clone, "count-objects", "-v") == before


@pytest.mark.parametrize(("settings", "warns"), [("{}", True), ('{"cleanupPeriodDays": 9}', False)])
def test_it_warns_once_that_claude_code_deletes_its_logs(cli, home, logs, settings, warns):
    (home / ".claude/settings.json").write_text(settings, "utf-8-sig")
    Claude().bash("ls").save(logs)

    assert ("after 30 days" in cli("observe").err) == warns
    assert cli("observe").err == ""
