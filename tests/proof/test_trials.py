"""What a trial does with its runs' results. The runs themselves are simulated."""

import itertools
import threading
import time

import pytest
from msgspec.structs import replace
from support.simulated import MISTAKE, REMEDY, Simulated, played, tasks

from woodshed import Terms, WoodshedError
from woodshed.core.attempts import Ending
from woodshed.core.components import Guard
from woodshed.core.conclusions import conclusion
from woodshed.core.guards import BLOCKED
from woodshed.core.profiles import Change, Profile
from woodshed.core.proposals import Author
from woodshed.core.runs import Run
from woodshed.core.tasks import Split, script
from woodshed.core.trials import Metric
from woodshed.integrations.tasks.library import Library
from woodshed.loop.prove.planning import held_out
from woodshed.store import proposals, runs

CANONICAL = tasks(2, "canonical", Split.REGRESSION)


def helps(taught, task):
    return taught


@pytest.fixture
def prove(workspace, lesson):
    def run(behave, announce=None, **given):
        run.practice = Simulated(behave)
        terms = Terms(**{"agent": "claude-code", "tasks": tasks(8), "parallel": 1} | given)
        return run.practice.trials(workspace).prove(lesson.id, terms, announce=announce)

    return run


def save(workspace, proposal):
    with workspace.context.store.write() as db:
        proposals.put(db, proposal, "tester", "revised")


def test_a_fix_that_ends_the_mistake_is_proven_even_where_every_run_passes(prove, cli, lesson):
    trial = prove(
        lambda taught, _: played(True, REMEDY) if taught else played(True, MISTAKE, REMEDY)
    )
    assert (trial.plan.metric, trial.verdict.outcome) == ("finding", "improved")
    assert len(prove.practice.calls) == trial.verdict.runs < 60
    assert [each.recurred for each in trial.totals()] == [trial.verdict.runs / 2, 0]
    shown = cli("proposals", "show", lesson.id, "--json").json
    assert (shown["evidence"], shown["trials"][0]["id"]) == ("improved", trial.id)
    assert "improved, +100 points" in cli("proposals", "show", lesson.id).out


@pytest.mark.parametrize(
    ("command", "output", "exit_code", "recurs"),
    [
        ("npm test > output.txt 2>&1", "", 1, True),
        ("npm test &> output.txt; echo done", "done", 0, True),
        ("npm test > output.txt 2>&1", BLOCKED, 2, True),
        ("pnpm vitest run > output.txt", "", 1, False),
        ("echo 'npm test' > notes.txt", "", 0, False),
    ],
)
def test_a_mistake_counts_when_its_error_goes_to_a_file(prove, command, output, exit_code, recurs):
    call = {"command": command, "output": output, "exit_code": exit_code}
    assert prove(lambda *_: played(True, call), max_runs=2).results[0].recurred is recurs


def test_doing_nothing_cannot_win_and_cannot_be_approved(prove, cli, lesson):
    trial = prove(lambda taught, _: played(False) if taught else played(True, MISTAKE, REMEDY))
    assert trial.verdict.outcome == "regressed"
    again = prove(helps, agent="codex")
    assert again.verdict.outcome == "improved" and "That stands" in again.note
    assert "regressed" in cli("review", lesson.id, "--approve", status=1).err


def test_a_broken_regression_task_stands_whoever_replays_it(workspace, cli, lesson):
    for agent, behave, canonical in (
        ("claude-code", lambda taught, _: not taught, CANONICAL),
        ("codex", lambda *_: True, CANONICAL),
        ("codex", None, ()),
    ):
        terms = Terms(agent=agent, regression_tasks=canonical)
        Simulated(behave).trials(workspace).replay(lesson.id, terms)
        assert "broke the regression" in cli("review", lesson.id, "--approve", status=1).err


@pytest.mark.parametrize(("flails", "improved"), [(1, False), (3, True)])
def test_a_guard_is_judged_by_the_calls_that_it_saves(prove, workspace, lesson, flails, improved):
    guard = Guard(id="6a4d00c0de00", avoid="npm test", use="pnpm vitest run", error="Missing")
    save(workspace, replace(lesson, change=Change(add=guard)))
    stopped = MISTAKE | {"output": BLOCKED}
    trial = prove(
        lambda taught, _: played(True, *[stopped] if taught else [MISTAKE] * flails, REMEDY)
    )
    without, with_it = trial.totals()
    assert (trial.verdict.outcome == "improved") is improved
    assert (without.calls_per_run, with_it.calls_per_run) == (flails + 1, 2)
    assert with_it.recurred == with_it.runs


@pytest.mark.parametrize(
    ("untaught", "max_runs", "ending"),
    [
        ((MISTAKE,), 10, "passed with it and 5 without); this does not show that success held."),
        ((MISTAKE,), 90, "that it helps on other work or with another agent."),
        ((), 90, "even without the change; this does not show that it prevents it."),
    ],
)
def test_the_conclusion_says_what_was_not_shown(prove, untaught, max_runs, ending):
    trial = prove(lambda taught, _: played(True, *() if taught else untaught), max_runs=max_runs)
    said = conclusion(trial)
    assert said.startswith("For claude-code on ") and said.endswith(ending)
    assert f"{len(trial.results)} runs, {len(trial.results)}k tokens" in said


@pytest.mark.parametrize(("broken", "outcome"), [((), "improved"), ("012", "regressed")])
def test_a_saving_counts_only_while_success_holds(prove, broken, outcome):
    def behave(taught, task):
        return played(not (taught and task.id[-1] in broken), tokens=100 if taught else 900)

    assert prove(behave, metric=Metric.TOKENS, seed=1).verdict.outcome == outcome


def test_the_plan_and_its_cost_come_before_any_run(prove, workspace):
    seen = []

    def refuse(trial, estimate):
        seen.append((estimate.runs, estimate.basis, round(trial.plan.detectable_effect, 1)))
        raise WoodshedError("No.")

    with pytest.raises(WoodshedError):
        prove(helps, refuse)
    assert (seen, prove.practice.calls, workspace.trials.list()) == ([(90, "field", 0.3)], [], [])


def test_an_interrupted_trial_goes_on_and_repeats_no_run(prove, cli, lesson):
    counter = itertools.count()

    def interrupted(taught, task):
        if next(counter) == 7:
            raise KeyboardInterrupt
        return taught

    with pytest.raises(KeyboardInterrupt):
        prove(interrupted, max_runs=40)
    assert f"woodshed prove {lesson.id}" in cli("status").out
    (begun,) = cli("status", "--json").json["trials"]
    trial = prove(helps)
    assert (trial.id, trial.plan.max_runs, trial.plan.attempt) == (begun["id"], 40, 1)
    assert len(prove.practice.calls) == trial.verdict.runs - 7


def test_a_usage_limit_pauses_and_another_plan_is_another_try(prove, workspace, lesson):
    counter = itertools.count()
    limit = {"ending": Ending.LIMITED, "retry_after": 3600}
    paused = prove(lambda taught, _: limit if next(counter) >= 4 else taught)
    assert (paused.status, paused.verdict, len(paused.results)) == ("paused", None, 4)
    assert workspace.proposals.get(lesson.id).evidence == "untested"
    assert prove(helps, tasks=tasks(9)).plan.attempt == 2
    assert workspace.trials.get(paused.id).status == "abandoned"


def test_waiting_sleeps_through_a_usage_limit(prove):
    counter = itertools.count()
    limit = {"ending": Ending.LIMITED, "retry_after": 0.01}
    trial = prove(lambda taught, _: limit if next(counter) == 3 else taught, wait=True)
    assert (trial.verdict.outcome, trial.verdict.candidate_rate) == ("improved", 1)


def test_a_broken_run_is_tried_again_and_never_counted(prove):
    counter = itertools.count()
    trial = prove(lambda taught, _: taught if next(counter) % 3 else {"ending": Ending.BROKEN})
    assert (trial.verdict.effect, trial.retries > 3) == (1, True)


def test_a_run_that_keeps_breaking_makes_the_trial_invalid_but_costs_no_try(prove, cli, lesson):
    trial = prove(lambda *_: {"ending": Ending.BROKEN, "detail": "no route to the model"})
    assert (trial.verdict.outcome, len(prove.practice.calls)) == ("invalid", 3)
    assert "no route to the model" in trial.verdict.reason
    cli("review", lesson.id, "--approve", status=1)
    assert prove(helps).plan.attempt == 1


def test_each_try_at_one_finding_must_show_more(prove):
    needed = [prove(helps, max_runs=12).verdict.outcome for _ in range(3)]
    assert needed == ["improved", "improved", "inconclusive"]


def test_runs_overlap_and_the_order_in_which_they_end_changes_nothing(prove):
    together = threading.Barrier(4, timeout=30)
    counter = itertools.count()

    def behave(taught, task):
        if next(counter) < 4:
            together.wait()
        time.sleep(0.02 * (task.id == "task-0"))
        return taught and task.id != "task-0"

    trial = prove(behave, parallel=4, seed=3)
    assert [pair.baseline.pair for pair in trial.pairs()] == list(range(trial.verdict.runs // 2))
    assert replace(trial, results=trial.results[::-1]).replay()[1] == trial.verdict


def test_two_processes_cannot_run_one_trial(prove):
    def meanwhile(taught, task):
        with pytest.raises(WoodshedError, match="right now"):
            prove(helps)
        return taught

    assert prove(meanwhile, max_runs=2).verdict.runs == 2


def test_a_verdict_does_not_follow_a_change_that_was_redrafted(prove, workspace, lesson):
    def redrafting(taught, task):
        text = replace(lesson.change.add, text="Something else.")
        save(workspace, replace(lesson, change=Change(add=text)))
        return taught

    assert prove(redrafting).verdict.outcome == "improved"
    now = workspace.proposals.get(lesson.id)
    assert (now.evidence, now.regression) == ("untested", "not_run")


def test_what_the_proposer_saw_never_judges(prove, workspace, lesson, repo):
    for task in [*tasks(3), *tasks(2, "seen", Split.PRACTICE)]:
        Library(repo).add(replace(task, tests=(script("test.sh", "true"),)), checked=True)
    run = Run(id="r", source="s", native_id="r", practice=True, context={"task": "task-0"})
    with workspace.context.store.write() as db:
        runs.grow(db, run)
    save(workspace, replace(lesson, runs=("r",)))
    prove(helps, tasks=None)
    assert {task for _, task, _ in prove.practice.calls} == {"task-1", "task-2"}


def test_a_findings_own_drills_go_with_as_many_ordinary_tasks():
    pool = [*tasks(5, "own", finding="f"), *tasks(5, "other", finding="g"), *tasks(9)]
    names = [task.id.split("-")[0] for task in held_out(pool, "f")]
    assert names == ["own"] * 5 + ["task"] * 5


def test_copies_of_one_task_are_refused(prove):
    (task,) = tasks(1)
    with pytest.raises(WoodshedError, match="at least 2 held-out tasks"):
        prove(helps, tasks=[task, replace(task, id="copy")])


@pytest.mark.parametrize(
    ("canonical", "behave", "checks"),
    [
        (CANONICAL, lambda taught: True, "passed"),
        (CANONICAL, lambda taught: not taught, "failed"),
        (CANONICAL, lambda taught: False, "empty"),
        ((), None, "empty"),
    ],
)
def test_the_regression_tasks_feed_the_gate(
    prove, workspace, cli, lesson, canonical, behave, checks
):
    prove(
        lambda taught, task: behave(taught) if task in canonical else taught,
        regression_tasks=canonical,
    )
    assert workspace.proposals.get(lesson.id).regression == checks
    limits = {steps for _, task, steps in prove.practice.calls if task.startswith("canonical")}
    assert limits == ({20} if canonical else set())
    cli("review", lesson.id, "--approve", status=int(checks == "failed"))


def test_an_agents_own_change_must_face_the_regression_tasks(workspace, lesson, cli):
    save(workspace, replace(lesson, author=Author.AGENT))
    assert "--regression-only" in cli("review", lesson.id, "--approve", status=1).err
    assert cli("prove", lesson.id, "--regression-only", "--json").json["checks"] == "empty"
    cli("review", lesson.id, "--approve", status=1)
    cli("review", lesson.id, "--approve", "--without-regression")


def test_a_fix_for_one_client_is_tested_with_that_client(prove, workspace, lesson):
    save(
        workspace, replace(lesson, change=Change(add=replace(lesson.change.add, agents=("codex",))))
    )
    assert prove(helps, agent=None, max_runs=2).plan.candidate.agent == "codex"
    with pytest.raises(WoodshedError, match="only for codex"):
        prove(helps)


def test_two_profiles_are_compared_without_a_proposal(workspace, lesson):
    plain = Profile(name="pupil", agent="idle")
    trials = Simulated(helps).trials(workspace)
    trial = trials.compare("sham", plain, plain.changed(lesson.change), Terms(tasks=tasks(8)))
    assert (trial.verdict.outcome, workspace.trials.get(trial.id[:6])) == ("improved", trial)


def test_one_unlucky_run_breaks_nothing_and_golden_metrics_only_warn(workspace, lesson):
    def replay(behave):
        terms = Terms(agent="claude-code", regression_tasks=CANONICAL[:1])
        return Simulated(behave).trials(workspace).replay(lesson.id, terms)

    counter = itertools.count()
    first = replay(lambda *_: next(counter) > 0)
    assert (first.checks, first.tasks[0].drift) == ("passed", [])
    replay(lambda *_: played(True, tokens=1400))
    costly = replay(lambda *_: played(True, tokens=2100))
    assert (costly.checks, costly.tasks[0].drift) == ("passed", ["tokens rose from 1,000 to 2,100"])
