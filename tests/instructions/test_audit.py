"""Verdicts and fixes, on a real repository whose instructions change over time."""

import pytest
from support.transcripts import Claude, Codex

from woodshed.core.components import Edit


@pytest.fixture
def commit(repo, git, monkeypatch):
    """Writes files, or removes those given as None, on a day in March 2026."""

    def write(files, day=0):
        for name, text in files.items():
            path = repo / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.unlink() if text is None else path.write_bytes(text.encode())
        when = f"2026-03-{day:02}T05:00:00Z" if day else "2026-02-01T05:00:00Z"
        monkeypatch.setenv("GIT_COMMITTER_DATE", when)
        git(repo, "add", "-A")
        git(repo, "commit", "-m", "Change")

    return write


@pytest.fixture
def run(repo, logs):
    """Saves a run. A step is a command, or a function that adds to the transcript."""

    def save(day, *steps):
        transcript = Claude(repo, day).user("Fix the cart")
        for step in steps:
            step(transcript) if callable(step) else transcript.bash(step)
        transcript.say("Done.").save(logs)

    return save


def edit(transcript):
    transcript.edit()


def verdicts(workspace):
    workspace.observe()
    return {(f.path, line.line): line for f in workspace.instructions().files for line in f.lines}


def proposed(workspace):
    report = workspace.improve()
    ours = {each.id for each in report.findings if each.detector == "instructions"}
    return [each for each in report.proposals if each.finding in ours]


def test_each_verdict(workspace, commit, run, cli):
    text = (
        "- Run `make lint` before every commit.\n- Tests: `pytest`\n- Site: `make site`\n"
        "- Be kind.\n- Routes are in `src/routes.py`.\n- Never use `yarn`.\n\n@docs/more.md\n"
    )
    commit({"CLAUDE.md": "\ufeff" + text.replace("\n", "\r\n"), "src/routes.py": "routes = 1\n"})
    commit({"docs/more.md": "- Install: `yarn install`\n", "src/routes.py": None})
    run(1, edit, "pytest -q", "make lint", "git commit -m one")
    run(2, edit, "git commit -m two")
    run(3, edit, "make check", "git commit -m three")
    run(4, "git commit -m four")

    found = verdicts(workspace)
    assert [found["CLAUDE.md", line].verdict for line in range(1, 7)] == [
        "broken",
        "followed",
        "never_came_up",
        "cannot_be_checked",
        "stale",
        "in_conflict",
    ]
    rule = found["CLAUDE.md", 1]
    assert (rule.runs, rule.followed, rule.broken) == (4, 1, 1)
    assert [each.action for each in rule.evidence] == ["git commit -m two"]
    assert "docs/more.md:1" in cli("instructions").out
    assert "git commit -m two" in cli("instructions", "CLAUDE.md:1").out
    assert "No agent loads" in cli("instructions", "README.md", status=2).err
    assert cli("instructions", "--json").json["files"][0]["tokens_sent"] > 0


def test_a_run_is_judged_by_the_text_and_the_files_that_it_had(workspace, commit, run, repo, logs):
    commit({"CLAUDE.md": "Be kind.\n", "web/CLAUDE.md": "Never use `npx`.\n"})
    commit({"CLAUDE.md": "Use pnpm, not npm.\n"}, day=2)
    run(1, "npm install", "npx tsc")
    run(3, "pnpm install", "cd /tmp/other && npm install")
    Codex(repo, 4).user("Fix it").bash("npm install").save(logs.parent, "app/codex.jsonl")

    found = verdicts(workspace)
    rule = found["CLAUDE.md", 1]
    assert (rule.verdict, rule.runs, rule.broken) == ("followed", 1, 0)
    assert (found["web/CLAUDE.md", 1].verdict, found["web/CLAUDE.md", 1].runs) == (
        "cannot_be_checked",
        0,
    )


def test_what_never_came_up_or_tells_of_the_past_is_left_alone(workspace, commit, run):
    text = "- Deploy: `make deploy`\n- `old/cli.py` was removed.\n- Output goes to `out/a.js`.\n"
    commit({"CLAUDE.md": text, "old/cli.py": "x\n", "out/a.js": "y\n"})
    commit({"old/cli.py": None, "out/a.js": None, ".gitignore": "out\n"})
    for day in (1, 2, 3):
        run(day, "pytest")

    found = [each.verdict for each in verdicts(workspace).values()]
    assert found == ["never_came_up", "cannot_be_checked", "cannot_be_checked"]
    assert not workspace.improve().proposals


def test_a_moved_file_and_a_dropped_script_get_edits(workspace, commit, run, repo):
    text = "- See [the guide](docs/guide.md).\n- `npm run e2e` - browser tests\n- Be kind.\n"
    scripts = '{"scripts": {"e2e": "x"}}'
    commit({"CLAUDE.md": text, "docs/guide.md": "How to.\n", "package.json": scripts})
    commit({"docs/guide.md": None, "manual/guide.md": "How to.\n", "package.json": "{}"})
    run(1, "ls")
    run(2, "ls")

    for proposal in workspace.improve().proposals:
        workspace.proposals.approve(proposal.id)
        workspace.proposals.apply(proposal.id)
    assert (repo / "CLAUDE.md").read_text() == "- See [the guide](manual/guide.md).\n- Be kind.\n"


def test_a_file_that_never_existed_is_told_by_the_runs(workspace, commit, run, repo):
    def look(transcript):
        missing = {"file_path": f"{repo}/lint.yml"}
        transcript.call("Read", missing, "File does not exist.", error=True)
        transcript.call("Read", {"file_path": f"{repo}/lint.yaml"})

    commit({"CLAUDE.md": "Read `lint.yml` first.\n", "lint.yaml": "a: 1\n"})
    for day in (1, 2, 3):
        run(day, look)
    assert [each.change.add.new for each in proposed(workspace)] == ["Read `lint.yaml` first."]


@pytest.mark.parametrize("works_later", [False, True])
def test_a_command_that_cannot_start_gets_the_form_that_did(workspace, commit, run, works_later):
    def fail(transcript):
        transcript.bash("pytest", "bash: pytest: command not found", 127)

    commit({"CLAUDE.md": "Run `pytest` for the pytest suite.\n"})
    for day in (1, 2, 3):
        run(day, fail, "uv run pytest")
    run(4, "pytest" if works_later else "ls")

    changes = [each.change.add for each in workspace.improve().proposals]
    edits = [each.new for each in changes if isinstance(each, Edit)]
    assert edits == ([] if works_later else ["Run `uv run pytest` for the pytest suite."])


def test_a_checklist_that_is_skipped_becomes_one_check(workspace, commit, run):
    commit({"CLAUDE.md": "## Before committing\n\n```sh\nmake lint\nmake test\n```\n"})
    for day in (1, 2, 3):
        run(day, edit, "git commit -m change")

    (proposal,) = proposed(workspace)
    check = proposal.change.add
    assert (check.commands, check.needs_all, check.before) == (
        ("make lint", "make test"),
        True,
        "git commit",
    )

    for day in range(4, 9):
        run(day, edit, "make lint && make test", "git commit -m change")
    assert not proposed(workspace)


def test_a_broken_ban_becomes_a_guard_that_insisting_does_not_retire(workspace, commit, run, repo):
    commit({"CLAUDE.md": "Use pnpm, not npm.\n"})
    for day in (1, 2, 3):
        run(day, "npm install")

    (proposal,) = proposed(workspace)
    workspace.proposals.approve(proposal.id)
    workspace.proposals.apply(proposal.id)
    (file,) = (repo / ".woodshed/guards").iterdir()
    assert "CLAUDE.md says: Use pnpm, not npm." in file.read_text()
    assert "known to fail" not in file.read_text()

    run(4000, "npm install # woodshed: insist")
    assert not any(each.change.remove for each in workspace.improve().proposals)
