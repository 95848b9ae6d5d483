import subprocess

import pytest
from support.transcripts import Claude

WISHES = {1: "you forgot the release notes", 2: "发布说明呢？", 4: "and what do users get told?"}


@pytest.fixture
def history(workspace, repo, logs):
    """Six runs. In three the user asks for one step, in words that have nothing in common."""
    for day in range(1, 7):
        run = Claude(repo, day).user(f"Add the {'abcdef'[day - 1] * 3} widget").edit().say("Done.")
        if day in WISHES:
            run.user(WISHES[day]).bash("make notes", "written")
        if day in (2, 3, 5):
            run.bash("npm test", 'npm error Missing script: "test"', 1)
            run.bash("pnpm vitest run", "12 passed")
        run.save(logs)
    (repo / "Makefile").write_text("notes:\n\t./notes\n")
    (repo / "CLAUDE.md").write_text("# Rules\n\nKeep users informed.\n")
    subprocess.run(["git", "add", "Makefile"], cwd=repo, check=True)
    return workspace.improve()


@pytest.fixture
def ask(workspace):
    def call(operation, refused=False, **arguments):
        reply = workspace.deep.call(operation, arguments)
        assert reply.failed == refused, reply.text
        return reply.text

    return call


@pytest.fixture
def quote(ask):
    """A true quote of the first step that a matcher fits."""

    def find(who, text, **matcher):
        address = ask("search", match=[matcher]).split("\n")[1].split()[1]
        return {"at": address, "who": who, "text": text}

    return find


@pytest.fixture
def claim(history, quote):
    return {
        "kind": "correction",
        "title": "The user has to ask for release notes",
        "fix": "After a change that users will see, run `make notes`.",
        "match": [{"user": "release notes|发布说明"}, {"user": "users", "then": "make notes"}],
        "quotes": [quote("user", "forgot the release notes", user="forgot")],
    }
