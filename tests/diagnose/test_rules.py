import pytest
from support.transcripts import Claude, wrong_test_command

from woodshed.core.sentences import standing_rules


def found(workspace, detector):
    return [each for each in workspace.improve().findings if each.detector == detector]


def test_a_correction_in_two_runs_and_two_wordings_is_one_rule(workspace, repo, logs):
    Claude(repo).bash("npm i").user("No, use pnpm, not npm.").save(logs)
    Claude(repo, 2).rejected("npm i", "please use pnpm instead of npm").save(logs)
    Claude(repo, 3).bash("ls").user("use npm, not pnpm").save(logs)

    [finding] = found(workspace, "correction")

    assert (finding.runs, finding.fix.text) == (2, "Use pnpm, not npm.")


def test_a_correction_inside_a_rejection_needs_a_second_run_of_its_own(workspace, repo, logs):
    Claude(repo).rejected("git stash", "do not stash anything").save(logs)
    Claude(repo, 2).bash("git stash && make").save(logs)
    assert found(workspace, "correction") == []

    Claude(repo, 3).rejected("git stash -u", "do not stash anything").save(logs)

    [finding] = found(workspace, "correction")
    assert finding.fix.text == "Do not stash anything. That rules out `git stash`."


@pytest.mark.parametrize(
    ("command", "said", "ruled_out"),
    [
        ("git push origin main", "Never push to main", "git push origin main"),
        ("git commit -m x", "Never commit secrets", None),
    ],
)
def test_a_rule_forbids_no_more_than_it_says(workspace, repo, logs, command, said, ruled_out):
    for day in (1, 2):
        Claude(repo, day).rejected(command, said).save(logs)

    assert [each.fix.avoid for each in found(workspace, "correction")] == [ruled_out]


def test_a_slash_command_or_an_opening_brief_corrects_nothing(workspace, repo, logs):
    for day in (1, 2):
        run = Claude(repo, day).user("Never use tabs.").bash("ls")
        run.user("Use spaces, not tabs.", isMeta=True).save(logs)

    assert found(workspace, "correction") == []


@pytest.mark.parametrize(
    "text",
    [
        "no dialog appeared",
        "don't commit yet",
        "don't do that",
        "never mind",
        "I don't know",
        "use a or b, not c?",
    ],
)
def test_what_is_no_standing_rule(text):
    assert standing_rules(text) == []


@pytest.mark.parametrize(
    ("command", "output", "rule"),
    [
        ("ruff check", "src/app.py:3:1: B904 Raise with `from`\nFound 1 error.", "B904"),
        ("ruff check", "B904 Raise with `from`\n  --> src/app.py:3:1\nFound 1 error.", "B904"),
        ("make lint", "src/app.py:3:1: result is not checked (errcheck)", "errcheck"),
        ("npm run lint", "/x/src/app.py\n  3:1  error  Unexpected any  ts/no-any\n", "ts/no-any"),
    ],
)
@pytest.mark.parametrize("edited", ["src/app.py", "src/other.py"])
def test_a_lint_rule_recurs_only_in_the_agents_own_edits(
    workspace, repo, logs, command, output, rule, edited
):
    for day in (1, 2):
        Claude(repo, day).edit(edited).bash(command, output, 1).save(logs)

    titles = [each.title for each in found(workspace, "lint-rule")]

    assert titles == [f"New code keeps breaking the lint rule `{rule}`"] * (edited == "src/app.py")


def test_a_dismissal_sticks_and_a_resolution_lasts_until_it_recurs(cli, lesson, repo, logs):
    cli("findings", "resolve", lesson.finding[:5])
    assert cli("improve", "--json").json["proposals"] == []

    wrong_test_command(repo, day=40_000).save(logs)
    assert [each["id"] for each in cli("improve", "--json").json["findings"]] == [lesson.finding]

    cli("findings", "dismiss", lesson.finding, "--reason", "known")
    wrong_test_command(repo, day=50_000).save(logs)
    assert cli("improve", "--json").json["findings"] == []
    assert cli("insights", "--closed", "--json").json[0]["status"] == "dismissed"
