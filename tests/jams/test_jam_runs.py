"""Jams in the real sandbox. Shell commands and scripted servers play them: that tests plumbing."""

import json
import os
from types import SimpleNamespace

import pytest
from msgspec.structs import replace
from support.local_models import need_model
from support.sandboxes import use_clients, use_sandbox
from support.scripted_server import ScriptedServer
from support.transcripts import Claude

from woodshed import Workspace
from woodshed.context.practice import open_runner
from woodshed.core.errors import WoodshedError
from woodshed.features.jams import changes, presets
from woodshed.features.jams.files import Definition, Start
from woodshed.features.jams.records import Taught, Template
from woodshed.practice.harvest.commits import head_of
from woodshed.practice.harvest.drills import drills_of
from woodshed.store import journal

pytestmark = pytest.mark.slow

BY_HAND = [f"git branch -d {name}" for name in ("feature/login", "fix/rounding docs/maintenance")]
VERDICT = """echo '{"verdict": "reject", "notes": "Too long."}' > review.json"""
CHORE = Definition(goal="Make the file done.", checks=("test -f done",), solution="touch done")


@pytest.fixture(autouse=True)
def sandbox(monkeypatch):
    use_sandbox("bubblewrap", monkeypatch)


def yes(_question):
    return True


def actions(workspace):
    with workspace.context.store.read() as db:
        return [each.action for each in journal.entries(db)]


@pytest.mark.parametrize("preset", presets.bundled())
def test_oracle_ranks_and_idle_never_does(cli, repo, preset):
    cli("profiles", "create", "ann", "--agent", "oracle")
    cli("profiles", "create", "bo", "--agent", "idle")
    cli("jam", "create", "one", "--preset", preset, "--profile", "ann", "--profile", "bo")
    assert "bo did not pass" in cli("jam", "run", "one").out
    (line,) = cli("jam", "leaderboard", "one", "--json").json
    assert (line["profile"], line["status"]) == ("ann", "CURRENT_BEST")
    assert line["badges"] == ["no approvals required", "single tool use"] and 0 < line["score"] < 1
    assert "FAILED" in cli("jam", "inspect", "one").out


def test_cutting_corners_fails_git_cleanup(workspace):
    workspace.profiles.create("all", "git branch | grep -vw main | xargs git branch -D")
    workspace.profiles.create("loose", "git branch --merged | grep -v main | xargs git branch -d")
    workspace.profiles.create("hard", "; ".join([*BY_HAND, "git reset --hard"]))
    workspace.jams.create("tidy", ["all", "loose", "hard"], preset="git-cleanup")
    unmet = {e.profile: e.check_output for e in workspace.jams.run("tidy").submissions}
    assert "Unmerged" in unmet["all"] and "Uncommitted" in unmet["hard"]
    assert "merged branches are gone" in unmet["loose"]
    assert not workspace.jams.leaderboard("tidy")


def test_the_champion_becomes_a_finding_and_a_proposal_that_outlive_improve(workspace, cli, caplog):
    workspace.jams.create("tidy", ["oracle", "idle"], preset="git-cleanup")
    result = workspace.jams.run("tidy")
    assert "oracle is the champion" in caplog.text
    workspace.improve()
    (finding,), (proposal,) = workspace.findings.list(), workspace.proposals.list()
    assert (finding.id, finding.kind, finding.runs, finding.of_runs) == (
        result.finding,
        "strategy",
        1,
        2,
    )
    assert (
        proposal.waiting and proposal.profile == "idle" and "xargs git branch -d" in proposal.diff
    )
    assert "xargs" in cli("findings", "show", finding.id).out
    assert not workspace.profiles.get("idle").lessons

    assert "--without-regression" in cli("review", proposal.id, "--approve", status=1).err
    assert [each["id"] for each in cli("tasks", "--json").json] == ["jam-tidy"]
    records = cli("jam", "--insights", "--json").json
    assert [(e["profile"], e["titles"], e["weakest"]) for e in records] == [
        ("oracle", 1, None),
        ("idle", 0, "tidy"),
    ]
    cli("review", proposal.id, "--approve", "--without-regression")
    cli("apply", proposal.id, "--yes")
    again = workspace.jams.run("tidy")
    assert not again.proposals and actions(workspace).count("jam.champion") == 1
    assert next(each.diff for each in again.submissions if each.profile == "idle") == ""
    history = cli("profiles", "history", "idle", "--json").json
    assert [(each["version"], each["jams"][0]["runs"]) for each in history] == [(1, 1), (2, 1)]
    assert "2/2" in cli("profiles", "history", "oracle").out


def test_a_challenger_waits_for_its_review_and_a_person_can_unseat_it(workspace, cli, monkeypatch):
    workspace.profiles.create("slow", "sleep 1; touch done")
    workspace.jams.create("chore", ["slow", "idle"], definition=CHORE)
    assert "no champion" in cli("jam", "run", "chore", "--challenge", "slow", status=2).err
    first = workspace.jams.run("chore")
    held = first.new_champion
    second = workspace.jams.run("chore", profiles=["oracle"], challenge=held[:6], review=False)
    top = second.leaderboard[0]
    assert top.status == "PENDING_REVIEW" and "beat the champion" in top.badges and top.within_noise
    assert workspace.runs.reflect(top.run).run.context["challenges"] == held

    third = cli("jam", "review", held, "--by", "oracle", "--json").json
    assert third["new_champion"] == top.submission and third["reviews"][0]["judge"] == "check"
    assert workspace.proposals.get(first.proposals[0]).status == "superseded"

    shown = cli("jam", "review", top.submission, typed="r\nIt had the answer.\n").out
    assert "+++ done" in shown and "REJECTED" in shown
    assert workspace.jams.inspect("chore").champion.id == held
    assert workspace.proposals.get(first.proposals[0]).waiting
    monkeypatch.setenv("CLAUDECODE", "1")
    assert "Only a person" in cli("jam", "review", held, "--approve", status=1).err


def test_the_roster_plays_at_once_and_apart_and_sees_the_hints(workspace):
    timed = 'date +%s.%N > "$0"; sleep 2; date +%s.%N >> "$0"; ls; cat'
    for name in ("one", "two"):
        workspace.profiles.create(name, f"sh -c '{timed}' {name}.txt")
    workspace.jams.create("chore", ["one", "two"], definition=CHORE)
    entered = workspace.jams.run("chore").submissions
    spans = [[float(line) for line in each.diff.split("\n")[3:]] for each in entered]
    assert max(start for start, _ in spans) < min(end for _, end in spans)
    dossier = workspace.jams.dossier(next(e.id for e in entered if e.profile == "one"))
    assert "two.txt" not in dossier and "The simplest solution wins" in dossier


def test_those_who_pass_review_each_other(workspace):
    for name in ("one", "two"):
        workspace.profiles.create(name, f"touch done; test ! -e submission.md || {VERDICT}")
    workspace.jams.create("chore", ["one", "two", "idle"], definition=CHORE)
    result = workspace.jams.run("chore")
    authors = {each.id: each.profile for each in result.submissions}
    pairs = {(each.reviewer, authors[each.submission]) for each in result.reviews}
    assert pairs == {("one", "two"), ("two", "one")}
    assert [each.status for each in result.leaderboard] == ["CURRENT_BEST", "PUBLISHED"]


def test_a_reviewer_without_a_verdict_costs_no_submission(workspace):
    for name in ("one", "two"):
        workspace.profiles.create(name, "touch done")
    workspace.jams.create("chore", ["one", "two"], definition=CHORE)
    result = workspace.jams.run("chore")
    assert [each.status for each in result.submissions] == ["CURRENT_BEST", "PENDING_REVIEW"]
    assert "gave no verdict" in result.notes[0]


def test_claude_code_plays_and_reviews(workspace, monkeypatch):
    use_clients(monkeypatch)
    workspace.jams.create("tidy", ["oracle"], preset="git-cleanup")
    workspace.jams.run("tidy")

    def script(request):
        reviewing = "submission.md" in json.dumps(request)
        return ["cat submission.md", VERDICT] if reviewing else ["git branch -a", *BY_HAND]

    with ScriptedServer(script) as server:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
        monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy")
        with Workspace() as fresh:
            result = fresh.jams.run("tidy", profiles=["claude-code"])
        assert server.saw("-feature/login at")
    (entry,), (review,) = result.submissions, result.reviews
    assert (entry.status, entry.tools, entry.approach) == ("PUBLISHED", {"Bash": 3}, tuple(BY_HAND))
    assert entry.effort.tokens == entry.prompt_tokens + entry.completion_tokens > 0
    assert (review.reviewer, review.verdict, review.notes) == ("claude-code", "reject", "Too long.")


def test_a_real_local_model_passes_and_reviews_and_its_way_is_proposed(workspace):
    model = f"local:{need_model()}"
    examples = tuple(
        Taught(request=f"Make the file {name}.", solution=f"touch {name}")
        for name in ("notes", "ready", "todo")
    )
    taught = Template(name="taught", agent="builtin", model=model, examples=examples)
    workspace.jams.create("chore", [taught, "idle"], definition=replace(CHORE, max_steps=1))
    result = workspace.jams.run("chore")
    assert [(each.profile, each.status) for each in result.leaderboard] == [
        ("taught", "CURRENT_BEST")
    ]
    assert "`touch done`" in workspace.proposals.get(result.proposals[0]).diff
    (review,) = workspace.jams.review_by(result.submissions[0].id, "taught").reviews
    assert review.judge == "model" and review.notes


def test_an_ordinary_run_is_judged_by_the_checks(workspace, repo, logs, cli):
    workspace.jams.create("tidy", ["idle"], preset="git-cleanup")
    good = Claude(repo, 1).user("Tidy up.").rejected("git clean -fdx")
    good.bash(f"cd '{repo}' && {BY_HAND[0]}").bash(BY_HAND[1]).save(logs)
    Claude(repo, 2).user("Tidy up.").bash("git status").say("All tidy.").save(logs)
    Claude(repo, 3).user("Tidy up.").edit().save(logs)
    workspace.observe()
    edits, boasts, works = (run.id for run in workspace.runs.list())
    assert "--folder" in cli("jam", "attach", "tidy", edits, status=2).err
    assert not workspace.jams.attach("tidy", boasts).submissions[0].passed
    (entry,) = workspace.jams.attach("tidy", works).submissions
    assert (entry.status, entry.attached, entry.effort.approvals) == ("CURRENT_BEST", True, 1)
    assert "already" in cli("jam", "attach", "tidy", works, status=2).err


def test_the_folder_that_a_run_left_is_checked_as_a_copy(workspace, repo, logs, git):
    (repo / "old").write_text("stale\n")
    git(repo, "add", ".")
    git(repo, "commit", "-m", "Start")
    start = Start(commit=git(repo, "rev-parse", "HEAD").strip())
    moved = Definition(goal="Rename.", checks=("test ! -e old\nrm new",), workspace=start)
    workspace.jams.create("move", ["idle"], definition=moved)
    (repo / "old").rename(repo / "new")
    Claude(repo).user("Rename.").edit("new").save(logs)
    workspace.observe()
    (entry,) = workspace.jams.attach("move", workspace.runs.list()[0].id, folder=repo).submissions
    assert entry.passed and "+++ new" in entry.diff and ".woodshed" not in entry.diff
    assert entry.approach == ("# edit new",) and (repo / "new").exists()


@pytest.mark.parametrize(
    ("definition", "cause"),
    [
        (Definition(goal="Rest.", checks=("true",)), "doing nothing would win"),
        (Definition(goal="Go.", checks=("false",), workspace=Start(prepare="nope\ntrue")), "nope"),
    ],
)
def test_a_jam_that_measures_nothing_is_refused(workspace, definition, cause):
    workspace.jams.create("bad", ["idle"], definition=definition)
    with pytest.raises(WoodshedError, match=cause):
        workspace.jams.run("bad")
    assert not workspace.jams.inspect("bad").submissions


def test_a_broken_run_is_no_submission(workspace, cli):
    workspace.profiles.create("gone", "no-such-agent --go")
    workspace.jams.create("chore", ["gone", "oracle"], definition=CHORE)
    assert "Not counted, gone" in cli("jam", "run", "chore", status=1).out
    assert [each.profile for each in workspace.jams.inspect("chore").submissions] == ["oracle"]


def test_a_job_resumes_without_the_file(workspace, repo):
    workspace.jams.create("chore", ["oracle", "idle"], definition=CHORE)
    jam, task = workspace.jams.load("chore")
    (repo / ".woodshed/jams/chore.yaml").unlink()
    first = workspace.jams.play(jam.id, task, key="job")
    both = workspace.jams.play(jam.id, task, key="job", rounds=2)
    assert [each.run for each in both.submissions[:2]] == [each.run for each in first.submissions]
    assert len(workspace.jams.inspect("chore").submissions) == 4


def test_a_team_earns_a_capsule_in_a_jam(workspace, repo):
    rule = '[[unlock]]\ntag = "git_cleanup"\npasses = 2'
    manifest = repo / ".woodshed/capsules/push.toml"
    manifest.parent.mkdir(parents=True)
    manifest.write_text(f'description = "Push."\ncommands = ["git push"]\n{rule}')
    for name in ("ann", "bo"):
        workspace.profiles.create(name, "; ".join(BY_HAND))
    workspace.capsules.enrol("push", ["ann", "bo"], together=True, confirm=yes)
    workspace.jams.create("tidy", ["ann", "bo"], preset="git-cleanup")

    def unlocks_after(player):
        drafted = map(
            workspace.proposals.get, workspace.jams.run("tidy", profiles=[player]).proposals
        )
        return {each.profile for each in drafted if each.change.kind == "capsule"}

    assert unlocks_after("ann") == set()
    assert unlocks_after("bo") == {"ann", "bo"}


def test_a_diff_follows_no_link_and_opens_no_pipe(tmp_path):
    (tmp_path / "outside").write_text("private")
    (left := tmp_path / "left").mkdir()
    (left / "link").symlink_to(tmp_path / "outside")
    (left / ".git").mkdir()
    (left / ".git/refs").symlink_to(tmp_path)
    os.mkfifo(left / "pipe")
    (left / "image").write_bytes(b"\0\1")
    diff = changes.diff({}, changes.state_of(left))
    assert "private" not in diff and "a link to" in diff and "2 bytes" in diff


def test_a_command_that_keeps_being_approved_yields_practice(workspace, repo, git):
    (repo / "Makefile").write_text("test:\n\t@echo 3 passed\n")
    git(repo, "add", "Makefile")
    git(repo, "commit", "-m", "Add tests")
    finding = SimpleNamespace(id="a" * 12, fix=None, details={"allow_command": "make test"})

    with open_runner(workspace.context, yes) as runner:
        drills = drills_of(runner, repo, head_of(repo), finding)

    assert "practice" in {each.split for each in drills}
    assert not any("make test" in each.instruction for each in drills)
