import shutil

import pytest
from support.transcripts import Claude, Codex, wrong_test_command

from woodshed.core.projects import project_of_remote

APP = "example.com/team/app"


def projects(cli):
    cli("observe")
    return sorted(run["project"] for run in cli("runs", "--all", "--json").json)


@pytest.mark.parametrize(
    "url",
    [
        "git@example.com:team/app.git",
        "https://user:hunter2@Example.com/Team/App/",
        "ssh://git@example.com:22/team/app",
    ],
)
def test_every_spelling_of_a_remote_is_one_project(url):
    assert project_of_remote(url) == APP


def test_subfolders_worktrees_and_clones_are_one_project(cli, repo, logs, git, tmp_path):
    git(repo, "commit", "--allow-empty", "-m", "start")
    git(repo, "worktree", "add", tmp_path / "tree")
    git(tmp_path, "clone", repo, "clone")
    (repo / "sub").mkdir()
    for folder in (repo / "sub", tmp_path / "tree", tmp_path / "clone"):
        Claude(folder).bash("ls").save(logs)
    Codex("/gone", git={"repository_url": "https://example.com/team/app"}).bash("ls").save(logs)
    Claude("/far").bash("git push", "To example.com:team/app.git\n  a..b").save(logs)

    assert projects(cli) == [APP] * 5


def test_a_deleted_checkout_is_remembered(cli, repo, logs, home, monkeypatch):
    Claude(repo).bash("ls").save(logs)
    cli("observe")
    monkeypatch.chdir(home)
    shutil.rmtree(repo)
    Claude(repo / "sub").bash("ls").save(logs)

    assert projects(cli) == [APP, APP]


def test_inside_a_known_project_commands_show_that_project(cli, repo, logs, home, monkeypatch):
    for folder in (repo, repo, "/other", "/other", "/other"):
        wrong_test_command(folder).save(logs)
    cli("improve")

    assert [each["runs"] for each in cli("findings", "--json").json] == [2]
    assert [each["runs"] for each in cli("findings", "--all", "--json").json] == [3, 2]
    monkeypatch.chdir(home)
    assert cli("runs", "stats", "--json").json["runs"] == 5


def test_naming_a_project_joins_runs_that_were_already_read(cli, logs):
    wrong_test_command("/one").save(logs)
    wrong_test_command("/two").save(logs)
    assert cli("improve", logs, "--json").json["findings"] == []

    [finding] = cli("improve", logs, "--project", "app", "--json").json["findings"]

    assert finding["projects"] == ["app"]


@pytest.mark.parametrize(
    ("gone", "branch", "joins"),
    [
        ("café app.worktrees/feat/coupons", "feat/coupons", True),
        ("café app__worktrees/one/src", "main", True),
        ("café app/.worktrees/one", "main", True),
        ("café app-fix-totals", "fix/totals", True),
        ("home/.codex/worktrees/3f2a/café app", "HEAD", True),
        ("café app-docs", "main", False),
        ("other.worktrees/one", "one", False),
    ],
)
def test_a_removed_worktree_joins_its_repository(cli, repo, logs, gone, branch, joins):
    Claude(repo.parent / gone).user("go", gitBranch=branch).save(logs)
    Claude(repo).bash("ls").save(logs)

    assert projects(cli).count(APP) == 1 + joins


def test_the_spellings_of_a_windows_folder_are_one_project(cli, logs):
    for folder in (r"c:\work\store", r"C:\work\store", "C:/Work/Store", r"C:\work\blog"):
        Claude(folder).bash("ls").save(logs)
        found = projects(cli)

    assert len(set(found)) == 2
