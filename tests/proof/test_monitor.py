"""After `apply`: the field score, alarms, confirmed regressions and stale lessons."""

from datetime import UTC, datetime, timedelta

import pytest
from support.simulated import MISTAKE, REMEDY, Simulated, played, tasks
from support.transcripts import Claude

from woodshed import Terms

TERMS = Terms(agent="claude-code", tasks=tasks(8), parallel=1)


@pytest.fixture
def applied(workspace, lesson, repo, logs):
    """The mistake was in 3 of 10 runs before it."""
    for day in range(4, 11):
        Claude(repo, day).user("Tidy up").bash("ls").save(logs)
    workspace.observe()
    workspace.proposals.approve(lesson.id)
    return workspace.proposals.apply(lesson.id)


@pytest.fixture
def work(workspace, repo, logs):
    def run(number, command, output="", exit_code=0):
        for _ in range(number):
            transcript = Claude(repo)
            transcript.clock = datetime.now(UTC) - timedelta(seconds=4)
            transcript.user("Add a button").bash(command, output, exit_code)
            transcript.bash(REMEDY["command"], REMEDY["output"]).save(logs)
        workspace.observe()

    return run


def test_status_works_on_an_empty_store(cli):
    assert cli("status", "--json").json["runs"] == 0
    assert "woodshed improve" in cli("status").out


def test_the_field_rate_is_shown_before_and_after(applied, work, cli, lesson):
    assert "3 of 10 runs (30%) before, no runs observed after" in cli("status").out
    work(1, **MISTAKE)
    work(9, "ls")
    for command in (["status"], ["proposals", "show", lesson.id]):
        out = cli(*command).out
        assert "3 of 10 runs (30%) before, 1 of 10 runs (10%) after" in out
        assert "Alarm" not in out
    field = cli("proposals", "show", lesson.id, "--json").json["field"]
    assert field == cli("status", "--json").json["fixes"][0]


def test_an_alarm_only_names_the_trial_which_then_settles_it(applied, work, cli, workspace, lesson):
    work(6, **MISTAKE)
    assert f"woodshed prove {lesson.id}" in cli("status").out
    assert "more common" in cli("proposals", "show", lesson.id).out
    trial = Simulated(lambda taught, _: taught).trials(workspace).prove(lesson.id, TERMS)
    assert (trial.removal, trial.verdict.outcome) == (True, "improved")
    assert workspace.status().fixes[0].alarm is None
    assert [each.status for each in workspace.proposals.list() if each.id == lesson.id] == [
        "applied"
    ]


def test_more_failed_runs_raise_an_alarm(applied, work, workspace):
    work(5, "ls")
    for place, run in enumerate(workspace.runs.list()):
        workspace.runs.rate(run.id, up=place >= 5)
    assert "end in failure" in workspace.status().fixes[0].alarm


def test_a_confirmed_regression_rolls_back_and_alerts(applied, workspace, lesson, repo, cli):
    Simulated(lambda taught, _: not taught).trials(workspace).prove(lesson.id, TERMS)
    undone = workspace.proposals.get(lesson.id)
    assert (undone.status, undone.evidence) == ("rolled_back", "regressed")
    assert [path.name for path in repo.iterdir()] == [".git"]
    assert "was rolled back" in cli("status").out


def test_a_broken_regression_task_rolls_back_too(applied, workspace, lesson):
    terms = Terms(agent="claude-code", regression_tasks=tasks(1, "canonical"))
    Simulated(lambda taught, _: not taught).trials(workspace).replay(lesson.id, terms)
    (alert,) = workspace.status().alerts
    assert alert.rolled_back
    assert "canonical-0" in alert.message


def test_a_hand_edit_is_kept_and_the_alert_says_the_fix_is_live(applied, workspace, lesson, repo):
    path = repo / applied.files[0].path
    edited = path.read_text().replace("pnpm vitest run", "pnpm vitest --mine")
    path.write_text(edited)
    Simulated(lambda taught, _: not taught).trials(workspace).prove(lesson.id, TERMS)
    assert path.read_text() == edited
    assert "still live" in workspace.status().alerts[0].message


def test_a_lesson_that_is_no_longer_needed_retires_through_review(applied, workspace, lesson, repo):
    trial = Simulated(lambda *_: True).trials(workspace).prove(lesson.id, TERMS)
    (removal,) = [each for each in workspace.improve().proposals if each.change.remove]
    assert removal.id in trial.note
    workspace.proposals.approve(removal.id)
    workspace.proposals.apply(removal.id)
    assert [path.name for path in repo.iterdir()] == [".git"]
    assert workspace.profiles.get().lessons == ()


@pytest.mark.parametrize(
    "behave", [lambda *_: False, lambda taught, _: played(taught, MISTAKE, REMEDY)]
)
def test_a_trial_that_shows_nothing_retires_nothing(applied, workspace, lesson, behave):
    Simulated(behave).trials(workspace).prove(lesson.id, TERMS)
    assert not any(each.change.remove for each in workspace.proposals.list())
