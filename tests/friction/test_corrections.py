"""What people keep having to say: each kind, and the near misses that must stay silent."""

import subprocess

import pytest
from support.transcripts import Claude

from woodshed.core.components import Check, Plan
from woodshed.core.findings import Severity

PR = "gh pr create --fill"


@pytest.fixture
def told(found, workspace):
    """The corrections that reach the report."""

    def play(story, runs=3):
        found(story, runs)
        shown = (each for each in workspace.findings.list() if each.severity is not Severity.LOW)
        return [each for each in shown if each.detector == "correction"]

    return play


@pytest.mark.parametrize(
    "rule",
    [
        "Não use npm neste projeto, use sempre o pnpm.",
        "コミットメッセージは必ず英語で書いてください。",
        "Never open a draft pull request.",
    ],
)
def test_a_rule_is_kept_in_the_users_words_in_any_language(told, rule):
    [finding] = told(lambda run, day: run.edit().say("Done.").user(rule).user("Obrigado!"))
    assert (finding.fix.text, finding.runs, finding.cost.interventions) == (rule, 3, 3)


def test_invisible_characters_are_left_out_of_a_rule(told):
    rule = "Always write commit\u200b messages in English\U000e006f."
    [finding] = told(lambda run, day: run.edit().say("Done.").user(rule))
    assert finding.fix.text == "Always write commit messages in English."


@pytest.mark.parametrize(
    "said",
    [
        "yes",
        "continue",
        "ありがとうございます",
        "Don't Save ボタンが表示されないのはなぜですか？",
        "It printed this:\n\n[12:01:07] starting\nDo not restart the workers manually.",
        "まだコミットしないでください",
        "don't change anything",
        "staging smoke passed",
        "動作確認しました",
        "Medium Severity",
        "deploy to staging",
    ],
)
def test_assent_questions_pastes_reports_and_a_persons_calls_are_no_habit(told, said):
    assert told(lambda run, day: run.edit().say("Done.").user(said).edit(), runs=5) == []


def test_a_ban_that_the_user_mostly_lifts_is_no_rule(told):
    def story(run, day):
        run.edit().say("Done.").user("never squash" if day < 3 else "squash it").say("OK.")

    assert told(story, runs=6) == []


def test_wordings_that_lead_to_one_check_yield_a_check(told):
    def story(run, day):
        said = ["lint fails", "fix the lint errors", "lint を実行して"][day - 1]
        run.edit().say("Done.").user(said).bash("make lint").bash("git commit -am x")

    [finding] = told(story)
    assert "run `make lint` before you commit or push" in finding.fix.text
    assert isinstance(finding.fix.component, Check)
    assert finding.fix.component.commands == ("make lint",)


def test_a_check_that_had_passed_since_the_last_edit_was_not_left_out(told):
    def story(run, day):
        run.edit().bash("make lint").say("Done.").user("lint fails").bash("make lint")

    assert told(story) == []


@pytest.mark.parametrize(
    "said, path, expected",
    [
        ("Please update the changelog too.", "HISTORY.md", "what `HISTORY.md` records"),
        ("add a changeset", ".changeset/{day}.md", "add it in `.changeset/`"),
    ],
)
def test_a_record_that_is_left_behind(told, said, path, expected):
    def story(run, day):
        run.edit().say("Done.").user(said).edit(path.format(day=day))

    [finding] = told(story)
    assert expected in finding.fix.text


@pytest.mark.parametrize(
    "said, command, expected",
    [
        (
            ["レビューの指摘に対応して", "see what the bot says", "more comments"],
            "gh api repos/a/b/pulls/7/comments",
            "read `gh pr view --comments`",
        ),
        (
            ["CI failed", "the checks are red", "CIが落ちています"],
            "gh run view 7 --log-failed",
            "wait for `gh pr checks --watch --fail-fast`",
        ),
    ],
)
def test_what_follows_a_pull_request_in_any_words(told, said, command, expected):
    def story(run, day):
        run.edit().bash(PR).say("It is open.").user(said[day - 1]).bash(command).edit()

    [finding] = told(story)
    assert expected in finding.fix.text


def test_a_value_that_the_user_keeps_naming_becomes_the_default(told):
    def story(run, day):
        run.edit().say("Done.").user("file it under GraphQuery")
        run.call("mcp__tracker__create", {"title": f"Bug {day}", "project": "GraphQuery"})

    [finding] = told(story)
    assert "set `project` to `GraphQuery`" in finding.fix.text


def test_a_skill_that_the_user_keeps_asking_for(told):
    def story(run, day):
        run.edit().say("Done.").user("do a threat review first")
        run.call("Skill", {"skill": "threat-review"}).bash(PR)

    [finding] = told(story)
    assert finding.fix.text.startswith("Use the `threat-review` skill before you open a pull")


def test_a_chore_becomes_a_skill_with_the_commands_that_did_it(told):
    def story(run, day):
        run.say("Ready.").user("publish the nightly snapshot")
        run.bash("make snapshot").bash(f"./notify.sh {day}").bash("./upload.sh nightly")

    [finding] = told(story)
    assert isinstance(finding.fix.component, Plan)
    commands = [step.command for step in finding.fix.component.steps]
    assert commands == ["make snapshot", "./upload.sh nightly"]


@pytest.mark.parametrize("written, reminded", [("2026-01-01", True), ("2026-06-01", False)])
def test_what_is_written_already_gets_a_check_if_it_was_asked_for_since(
    told, repo, written, reminded
):
    (repo / "CLAUDE.md").write_text("- Update HISTORY.md with each change.\n")
    subprocess.run(["git", "add", "."], cwd=repo, check=True)
    who = ["-c", "user.name=Dev", "-c", "user.email=dev@example.com"]
    commit = ["git", *who, "commit", "-qm", "Rules", f"--date={written}T00:00"]
    subprocess.run(commit, cwd=repo, check=True)

    found = told(lambda run, day: run.edit().say("Done.").user("and the log").edit("HISTORY.md"))

    assert [type(each.fix.component) for each in found] == [Check] * reminded


def test_a_tools_error_that_sounds_like_a_rejection_is_no_rule(told):
    error = "The user doesn't want to share it. Earlier the user said: Always refund in full."
    assert told(lambda run, day: run.call("mcp__desk__ticket", {"id": day}, error, True)) == []


def test_status_counts_a_rule_that_had_to_be_said_again(told, workspace, repo, logs):
    rule = "Never open a draft pull request."
    told(lambda run, day: run.edit().say("Done.").user(rule))
    [lesson] = workspace.improve().proposals
    workspace.proposals.approve(lesson.id)
    workspace.proposals.apply(lesson.id)
    for day, said in ((5000, "Never open a draft pull request here."), (5001, "Thanks")):
        Claude(repo, day).user("Go on").edit().say("Done.").user(said).save(logs)
    workspace.observe()

    [watch] = workspace.status().fixes

    assert (watch.before.mistakes.runs, watch.before.mistakes.of_runs) == (3, 3)
    assert (watch.after.mistakes.runs, watch.after.mistakes.of_runs) == (1, 2)


def test_enough_of_something_is_no_standing_rule(told):
    assert told(lambda run, day: run.edit().say("Done.").user("Don't add more examples")) == []


def test_a_request_whose_value_differs_in_each_task_is_no_habit(told):
    def story(run, day):
        run.edit().say("Done.").user(f'Now send notice --text "{"ABCDE"[day]} is done"').edit()

    assert told(story, runs=4) == []
