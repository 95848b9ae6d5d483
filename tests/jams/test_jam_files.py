"""Jam files and presets. Nothing here needs a sandbox."""

import hashlib
import json

import pytest

from woodshed.core.errors import WoodshedError

GOOD = "goal: Make the file done.\nchecks: [test -f done]\nroster: [idle]\n"


def write(repo, text, name="chore.yaml"):
    path = repo / ".woodshed/jams" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def test_create_writes_a_file_and_keeps_its_checksum(cli, repo):
    cli("profiles", "create", "ann", "--agent", "oracle")
    command = "jam create tidy --preset git-cleanup --profile ann --profile idle --json".split()
    made = cli(*command).json
    content = (repo / ".woodshed/jams/tidy.yaml").read_bytes()
    assert made["checksum"] == hashlib.sha256(content).hexdigest()
    assert cli("jam", "inspect", "tidy", "--json").json["jam"] == made
    assert cli("jam", "--json").json[0]["roster"] == ["ann", "idle"]
    assert cli("jam", "leaderboard", "tidy", "--json").json == []
    assert "exists already" in cli(*command, status=2).err


def test_create_asks_for_what_is_left_out(cli, repo):
    cli("jam", "create", typed="first\n2\noracle, idle\n")
    cli("jam", "create", "second", typed="own\nWrite: done #1\ntest -f done\nidle\n")
    first, second = cli("jam", "--json").json
    assert first["goal"].startswith("Merge") and first["roster"] == ["oracle", "idle"]
    assert second["goal"] == "Write: done #1"
    assert "--profile" in cli("jam", "create", "third", typed="1\n", status=2).err
    assert "nobody" in cli("jam", "create", "third", typed="1\nnobody\n", status=1).err
    assert "cannot name a jam" in cli("jam", "create", "../third", status=2).err
    assert len(list((repo / ".woodshed/jams").iterdir())) == 2


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is no jam"),
        ("goal: [", "line 1"),
        (GOOD.replace("roster", "rooster"), "did you mean `roster`"),
        (GOOD + "goal: Another.", "`goal` is there twice"),
        (GOOD.replace("[test -f done]", ""), "`checks` is missing"),
        (GOOD.replace("[idle]", ""), "`roster` is missing"),
        (GOOD.replace("idle", "nobody"), "'nobody' is no practice profile"),
        (GOOD + "scoring: {weights: {tokens: -1}}", "scoring.weights.tokens"),
        (GOOD + "scoring: {par: {tokens: 0}}", "scoring.par.tokens"),
        (GOOD + "workspace: {files: {../out: x}}", "must stay inside"),
        (GOOD + "workspace: {commit: abcdef0}", "does not have commit"),
        (GOOD + "task: other", "`task` takes the place"),
        (GOOD.replace("idle", "{name: a, agent: touch x}"), "must be one of"),
        (GOOD.replace("idle", "{name: a, agent: builtin, model: 'command:x'}"), "name a command"),
    ],
)
def test_a_wrong_file_names_the_cause_and_queues_nothing(workspace, repo, text, cause):
    path = write(repo, text)
    for start in (workspace.jams.run, lambda name: workspace.jobs.submit("jam", {"name": name})):
        with pytest.raises(WoodshedError) as refusal:
            start("chore")
        assert cause in str(refusal.value) and str(path) in str(refusal.value)
    assert not workspace.jobs.list() and not workspace.profiles.list()


def test_json_and_what_windows_saves_make_the_same_jam(workspace, repo):
    data = {"goal": "Make the file done.", "checks": ["test -f done"], "roster": ["idle"]}
    windows = GOOD.replace("\n", "\r\n").encode("utf-16")
    ids = set()
    for name, text in {"a.yaml": GOOD, "a.json": json.dumps(data), "a.YML": windows}.items():
        path = write(repo, text, name)
        ids.add(workspace.jams.load("a")[0].id)
        path.unlink()
    assert len(ids) == 1


def test_only_an_edit_of_the_task_starts_a_new_board(workspace, repo):
    write(repo, GOOD)
    first, _ = workspace.jams.load("chore")
    write(repo, GOOD + "scoring: {max_score: 0.5}")
    rescored, _ = workspace.jams.load("chore")
    assert (rescored.id, rescored.created_at) == (first.id, first.created_at)
    assert rescored.checksum != first.checksum
    write(repo, GOOD.replace("-f", "-s"))
    assert workspace.jams.load("chore")[0].id != first.id


def test_one_wrong_file_hides_no_other_and_the_repository_comes_first(workspace, repo, caplog):
    own = workspace.context.store.folder / "jams"
    own.mkdir()
    for name in ("chore", "mine"):
        (own / f"{name}.yaml").write_text(GOOD.replace("Make", "Touch"))
    write(repo, GOOD)
    write(repo, "goal: [", "broken.yaml")
    goals = {each.jam.name: each.jam.goal.split()[0] for each in workspace.jams.list()}
    assert goals == {"chore": "Make", "mine": "Touch"}
    assert "broken.yaml" in caplog.text


def test_a_preset_from_git_brings_no_roster(workspace, git, tmp_path):
    team = tmp_path / "team"
    write(team, GOOD.replace("idle", "claude-code") + "rounds: 50")
    (team / "presets").mkdir()
    (team / "presets/other.yaml").write_text(GOOD.replace("Make", "Touch"))
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Share"]):
        git(team, *arguments)
    jams, url = workspace.jams, team.as_uri()
    jam = jams.create("a", ["idle"], preset=f"{url}#chore")
    assert (jam.goal, jam.players, jam.rounds) == ("Make the file done.", ["idle"], 1)
    assert jams.create("b", ["idle"], preset=f"{url}#other").goal.startswith("Touch")
    with pytest.raises(WoodshedError, match="#chore, #other"):
        jams.create("c", ["idle"], preset=url)
    with pytest.raises(WoodshedError, match="Cannot fetch presets"):
        jams.create("c", ["idle"], preset=f"{url}-gone")


def test_a_task_that_judges_fixes_cannot_be_jammed(cli, repo, git):
    git(repo, "commit", "--allow-empty", "-m", "Start")
    for split in ("practice", "held-out"):
        cli("tasks", "new", split, "--instruction", "Go.", "--check", "false", "--split", split)
    assert cli(*"jam create a --task practice --profile idle --json".split()).json["goal"] == "Go."
    refusal = cli(*"jam create b --task held-out --profile idle".split(), status=1)
    assert "practice split" in refusal.err
