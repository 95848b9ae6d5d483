"""Held-out checks cannot be read from inside a run or a tool, on real bubblewrap."""

import pytest
from msgspec.structs import replace
from support.sandboxes import small_task, use_sandbox

from woodshed.context.practice import open_runner
from woodshed.core.components.tool import Access
from woodshed.core.profiles import Profile
from woodshed.core.sandboxes import Limits
from woodshed.core.tasks import Seed, Split
from woodshed.features.tools.runner import ToolRunner

pytestmark = pytest.mark.slow

CHECK = "test -f kingfisher"
SEARCH = "grep -rsh 'kingfishe[r]' . /tests {places}; git log --all -p 2>&1 | grep 'kingfishe[r]'"


@pytest.fixture
def library(workspace, repo, git):
    """A held-out task that was committed, and is in a worktree inside the project too."""
    workspace.tasks.library.add(small_task(CHECK, id="judge", split=Split.HELD_OUT), checked=True)
    (repo / "README").write_text("Birds")
    git(repo, "add", ".")
    git(repo, "commit", "-m", "Begin")
    git(repo, "worktree", "add", "side")
    return workspace.tasks.library


@pytest.mark.parametrize("hidden", [False, True])
def test_neither_a_run_nor_a_tool_finds_a_check(
    workspace, library, repo, git, tmp_path, monkeypatch, hidden
):
    sandbox = use_sandbox("bubblewrap", monkeypatch)
    if hidden:
        library.hide()
    assert CHECK in git(repo, "log", "-p")
    search = SEARCH.format(places=f"{repo} {library.private}") + "; cat README"

    seed = Seed(commit=git(repo, "rev-parse", "HEAD").strip(), repository=str(repo))
    task = replace(small_task(f"cat seen; {CHECK}"), seed=seed)
    snoop = Profile(name="snoop", agent="command", command=f"seen=$({search}); echo $seen >seen")
    with open_runner(workspace.context, bool) as runner:
        assert runner.run(snoop, task).detail == "Birds"

    tools, empty = ToolRunner(sandbox, workspace.context.machine, repo), tmp_path / "empty"
    empty.mkdir()
    for access, files, seen in ((Access.READ, repo, "Birds"), (Access.WRITE, empty, "")):
        room = tools._room(access, files, empty)
        assert sandbox.run(["bash", "-c", search], room, Limits()).stdout == seen


def test_tasks_that_lie_in_the_project_are_named_and_can_be_moved_out(library, cli, repo):
    assert "tasks hide" in cli("tasks").err
    assert cli("tasks", "hide", "--json").json["moved"] == ["judge"]
    listed = cli("tasks", "--json")
    assert ([each["id"] for each in listed.json], listed.err) == (["judge"], "")
    assert not (repo / ".woodshed/tasks/judge").exists()
