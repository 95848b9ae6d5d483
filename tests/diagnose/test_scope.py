"""A finding counts what its words say, and its fix is the one that the evidence calls for."""

import pytest
from support.transcripts import Claude

HOOK = "PreToolUse:Bash hook error: [~/guard.sh]: Do not commit to main. Make a branch first."
TOO_LARGE = "File content (31941 tokens) exceeds maximum allowed tokens (25000)."


def commit(repo, git, files):
    for name, text in files.items():
        (repo / name).parent.mkdir(parents=True, exist_ok=True)
        (repo / name).write_text(text)
    git(repo, "add", ".")
    git(repo, "commit", "-m", "Start")


def test_a_line_that_works_once_it_is_quoted_is_no_flake(diagnose):
    def story(run):
        run.bash("git add app/[id].ts", "(eval):1: no matches found: app/[id].ts", 1)
        run.bash("git add 'app/[id].ts'")

    [finding] = diagnose(story, story, story)

    assert "Quote every pattern" in finding.fix.text


def test_what_a_shell_prints_as_it_starts_is_no_failure_of_the_command(listed):
    noise = "/Users/dev/.zprofile:58: no matches found: (:h)"

    assert listed(*[lambda run: run.bash("rg cart src", noise, 1)] * 3) == []


def test_only_the_files_that_are_named_are_counted(listed):
    def story(run):
        for path in (f"{run.folder}/big.ts", f"/var/log/{run.session}.log"):
            run.call("Read", {"file_path": path}, TOO_LARGE, error=True)

    [finding] = listed(story, story, story)

    assert ("big.ts" in finding.title, finding.occurrences) == (True, 3)


def test_what_a_hook_asks_for_is_taught(diagnose):
    [finding] = diagnose(*[lambda run: run.call("Bash", {"command": "git commit"}, HOOK, True)] * 3)

    assert "“Do not commit to main. Make a branch first.”" in finding.fix.text


def test_a_command_that_prints_a_hooks_words_is_not_obeyed(listed):
    assert not any(each.fix for each in listed(*[lambda run: run.bash("./try", HOOK, 1)] * 3))


def test_the_checkout_says_where_a_program_can_run(diagnose, repo, git):
    commit(repo, git, {"api/go.mod": "", "cli/go.mod": "", "api/testdata/go.mod": ""})
    error = "go: go.mod file not found in current directory or any parent directory"

    [finding] = diagnose(*[lambda run: run.bash("go test ./...", error, 1)] * 3)

    assert "(`api`, `cli`)" in finding.fix.text


@pytest.mark.parametrize(
    ("files", "fix"),
    [
        ({"CLAUDE.md": "- `app/commands`: the commands\n"}, "Remove the line about `app/commands`"),
        ({"app/command/a.py": ""}, "The nearest name is `app/command`."),
    ],
)
def test_a_missing_path_is_traced_to_the_checkout(diagnose, repo, git, files, fix):
    commit(repo, git, files)

    def story(run):
        missing = {"pattern": "x", "path": f"{run.folder}/app/commands"}
        run.call("Grep", missing, f"Path does not exist: {missing['path']}", error=True)

    [finding] = diagnose(*[story] * 4)

    assert fix in finding.fix.text


def test_a_cure_that_needs_a_new_value_each_time_is_none(listed):
    def story(run):
        run.bash("queue claim", "error: nothing to claim", 1)
        run.bash(f"queue claim --input {run.session} --json", "claimed")

    assert not any(each.fix for each in listed(story, story, story))


def test_builds_of_any_width_are_one_cure(diagnose):
    def after(build):
        def story(run):
            run.bash("bun test", "error: Cannot find module '@shop/core'", 1)
            run.bash(build, "built").bash("bun test", "3 pass\n0 fail")

        return story

    builds = ("bun run build --filter core", "bun run build", "bun run build --filter cli")
    [finding] = diagnose(*map(after, builds))

    assert finding.fix.use == "bun run build"


def test_a_minor_finding_gets_a_proposal_only_on_request(workspace, repo, logs, cli):
    for day in range(1, 31):
        run = Claude(repo, day).user("go").bash("ls")
        if day > 28:
            run.bash("cat -A notes", "cat: illegal option -- A", 1)
        run.save(logs)

    assert workspace.improve().proposals == ()
    [finding] = workspace.findings.list()
    cli("propose", finding.id)
    assert "cat -et" in workspace.proposals.list()[0].diff
