"""Choosing, following, refining, installing and proving plans."""

import re
import subprocess
from collections import Counter
from random import Random

import pytest
from support import widgets
from support.sandboxes import use_sandbox
from support.scripted_model import ScriptedBackend

from woodshed import Terms
from woodshed.core.components.plan import Parameter, Plan, Step
from woodshed.core.events import Status, ToolCall
from woodshed.core.plans.choice import Score, choose
from woodshed.core.plans.execution import follow
from woodshed.core.plans.refinement import Mend, refine
from woodshed.core.root_causes import Remedy
from woodshed.store import plans


class Shell:
    def __init__(self, answer=None):
        self.answer, self.waits, self.logged = answer, [], []

    def run(self, command):
        done = subprocess.run(["bash", "-c", command], capture_output=True, text=True)
        status = Status.FAILURE if done.returncode else Status.SUCCESS
        output = done.stdout + done.stderr
        return ToolCall(
            id="", run="", tool="", status=status, exit_code=done.returncode, output=output
        )

    def value(self, parameter):
        return self.answer

    def wait(self, seconds):
        self.waits.append(seconds)

    def log(self, plan, step, status, detail):
        self.logged.append((step, status))


def plan_with(*steps, id="p", **fields):
    return Plan(id=id, name="p", problem="any", when="Always.", steps=steps, **fields)


def next_plan(workspace):
    workspace.improve()
    workspace.proposals.draft()
    return next(each for each in workspace.proposals.queue() if each.change.kind == "plan")


def install(workspace, proposal):
    workspace.proposals.approve(proposal.id)
    workspace.proposals.apply(proposal.id)


@pytest.mark.parametrize(
    ("script", "remedy", "use", "replaces"),
    [
        ("[ -f ready ]", Remedy.PREPARE, "touch ready", None),
        ("exit 1", Remedy.REPLACE, "true", None),
        ("[ -f job.sh ] && [ -f here ]", Remedy.FOLDER, "sub dir", None),
        ('[ -f "$1" ]', Remedy.FIX_ARGUMENT, "sub dir/here", "old.txt"),
        ("echo >> tries; [ $(wc -l < tries) = 3 ]", Remedy.RETRY, None, None),
    ],
)
def test_each_remedy_turns_a_failing_plan_into_a_working_one(home, script, remedy, use, replaces):
    (home / "sub dir").mkdir()
    for path in ("job.sh", "sub dir/job.sh", "sub dir/here"):
        (home / path).write_text(script)
    plan = plan_with(Step(name="sh job.sh", command="sh job.sh old.txt"))
    mend = Mend(action="sh job.sh old.txt", error="no", remedy=remedy, use=use, replaces=replaces)

    refined = refine(plan, mend)

    assert not follow(plan, "", Shell())
    assert follow(refined, "", Shell())
    assert refine(refined, mend) is None


def test_a_failure_behind_exit_status_0_becomes_an_expectation(home):
    (home / "job.sh").write_text("echo 'error: lost 12 rows on the way to the table'")
    plan = plan_with(Step(name="sh job.sh", command="sh job.sh"), Step(name="on", command="true"))
    error = "error: lost 7 rows on the way to the table"
    shell = Shell()

    refined = refine(plan, Mend(action="sh job.sh", error=error, remedy=Remedy.CHECK_OUTPUT))

    assert follow(plan, "", Shell())
    assert not follow(refined, "", shell)
    assert shell.logged == [("sh job.sh", Status.FAILURE)]


def test_waits_double_and_a_missing_output_fails_the_step():
    shell = Shell()
    step = Step(name="say", command="echo no", expects="yes", retries=3, backoff_seconds=1)

    assert not follow(plan_with(step), "", shell)
    assert shell.waits == [1, 2, 4]


def test_a_value_stays_one_word(home):
    step, value = Step(name="say", command="echo {{text}} > said"), "a; touch hit $(touch hit)"

    assert follow(plan_with(step, parameters=(Parameter(name="text"),)), "", Shell(value))
    assert (home / "said").read_text() == f"{value}\n"
    assert not (home / "hit").exists()


def test_the_bandit_settles_on_the_better_plan_and_skips_one_that_does_not_fit():
    rates, random = {"good": 0.8, "poor": 0.4, "other": 1}, Random(0)
    rivals = [plan_with(id=key, cues=("release" if key == "other" else "widget",)) for key in rates]
    ended, chosen = Counter(), Counter()
    for _ in range(200):
        scores = {
            key: Score(successes=ended[key, True], failures=ended[key, False]) for key in rates
        }
        key = choose(rivals, "Add two widgets", scores, random).id
        chosen[key] += 1
        ended[key, random.random() < rates[key]] += 1

    assert chosen["good"] > 170 and chosen["poor"] > 0 and chosen["other"] == 0


def test_a_plan_is_installed_as_a_skill_refined_and_taken_back(workspace, repo, logs):
    widgets.first_month(repo, logs)
    mined = next_plan(workspace)
    install(workspace, mined)
    [skill] = repo.glob(".claude/skills/*/SKILL.md")
    original = skill.read_text()
    name, when = skill.parent.name, mined.change.add.when
    assert original.startswith(f'---\nname: {name}\ndescription: "{when}"\n---\n')
    assert re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", name)

    widgets.second_month(repo, logs)
    refinement = next_plan(workspace)
    install(workspace, refinement)

    assert "First run `./scripts/schema.sh`" in skill.read_text()
    relations = {edge.relation for edge in workspace.graph.around(mined.finding).edges}
    assert relations >= {"SOLVES_EFFICIENTLY", "REQUIRED_FOR"}
    workspace.proposals.rollback(refinement.id)
    assert skill.read_text() == original
    workspace.proposals.rollback(mined.id)
    assert not skill.exists()


def test_one_explained_run_refines_the_live_plan(cli, workspace, repo, logs):
    widgets.first_month(repo, logs)
    install(workspace, next_plan(workspace))
    widgets.record(repo, logs, 40, "dial", ["generate", "schema", "generate"], strict=True)
    workspace.observe()
    run = workspace.runs.list()[0].id

    first, again = (cli("diagnose", "--explain", run, "--json").json for _ in range(2))

    assert "First run `./scripts/schema.sh`" in workspace.proposals.get(first["proposal"]).diff
    assert again["proposal"] == first["proposal"]


def test_a_failure_with_no_plan_gets_one_only_on_request(workspace, lesson):
    assert all(each.change.kind != "plan" for each in workspace.proposals.list())

    [draft] = workspace.proposals.draft(lesson.finding, kind="plan")

    assert draft.proposal.change.add.steps[0].fallback == "pnpm vitest run"


@pytest.mark.slow
def test_a_mined_plan_and_its_refinement_are_proved(workspace, repo, logs, monkeypatch):
    """The model only ever gives up, so this tests the plumbing. The commands are real."""
    use_sandbox("bubblewrap", monkeypatch)
    idle = ScriptedBackend({"command": "", "done": True})
    monkeypatch.setattr("woodshed.integrations.agents.builtin.agent.backend_named", lambda *_: idle)
    for strict, month in enumerate((widgets.first_month, widgets.second_month)):
        month(repo, logs)
        proposal = next_plan(workspace)
        terms = Terms(agent="builtin", tasks=widgets.tasks(strict), max_runs=48, seed=1)

        verdict = workspace.trials.prove(proposal.id, terms).verdict

        assert (verdict.outcome, verdict.candidate_rate) == ("improved", 1)
        install(workspace, proposal)
    with workspace.context.store.read() as db:
        score = plans.scores(db)[proposal.change.add.id]
    assert score.successes > score.failures > 0
