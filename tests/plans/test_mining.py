"""Strategies and opportunities, from transcripts to findings."""

import subprocess
from itertools import combinations
from random import Random

from hypothesis import given
from hypothesis import strategies as st
from support import widgets
from support.transcripts import Claude

from woodshed.core.opportunities import opportunity_of
from woodshed.core.plans.mining import chance, closed_patterns, holds
from woodshed.core.plans.parameters import fill
from woodshed.core.plans.statements import statements


def found(workspace, detector):
    workspace.improve()
    return [each for each in workspace.findings.list() if each.detector == detector]


def work(repo, logs, day, commands, passed, request="Update the orders schema"):
    run = Claude(repo, day).user(request).call("Read", {"file_path": f"{repo}/src/app.py"}).edit()
    for command in commands:
        run.bash(command, "done")
    run.bash("pytest", "3 passed" if passed else "1 failed", int(not passed)).save(logs)


@given(st.lists(st.lists(st.sampled_from("abcd"), max_size=5).map(tuple), max_size=6, unique=True))
def test_mining_agrees_with_trying_every_subsequence(sequences):
    every = {part for each in sequences for n in range(1, 6) for part in combinations(each, n)}
    runs = {part: frozenset(str(each) for each in sequences if holds(each, part)) for part in every}
    closed = {
        part: seen
        for part, seen in runs.items()
        if len(seen) >= 2
        if not any(other != part and holds(other, part) and runs[other] == seen for other in every)
    }

    assert closed_patterns({each: frozenset([str(each)]) for each in sequences}, 2) == closed


def test_the_exact_test_gives_the_tea_tasters_odds():
    assert chance(4, 0, 4, 4) == 1 / 70
    assert chance(3, 1, 4, 4) == 17 / 70


def test_a_sequence_that_goes_with_success_becomes_a_plan_with_a_parameter(workspace, repo, logs):
    widgets.first_month(repo, logs)

    [strategy] = found(workspace, "strategy")
    [draft] = workspace.proposals.draft(strategy.id)

    assert "4 of 4 runs with it succeeded, against 0 of 3" in draft.proposal.rationale
    plan = draft.proposal.change.add
    assert [step.command for step in plan.steps] == [
        f"./scripts/{name}.sh {{{{name}}}}" for name in ("generate", "register", "test")
    ]
    assert "widget" in plan.cues
    assert strategy not in workspace.improve().findings


def test_reading_editing_and_testing_is_no_discovery(workspace, repo, logs):
    for day in range(6):
        work(repo, logs, day, ["git status", "ruff check ."], passed=True)
        Claude(repo, day).user("Update it").bash("pytest", "1 failed", 1).save(logs)

    assert found(workspace, "strategy") == []


def test_a_habit_that_failed_runs_share_is_no_strategy(workspace, repo, logs):
    for day in range(10):
        passed = day % 2 == 0
        run = Claude(repo, day).user("Update the schema").edit()
        run.bash("make generate && pytest", "3 passed" if passed else "1 failed", int(not passed))
        run.save(logs)

    assert found(workspace, "strategy") == []


def test_outcomes_drawn_by_lot_give_no_strategy(workspace, repo, logs):
    random, jobs = Random(0), [f"make {job}" for job in ("a", "b", "c", "d", "e", "f")]
    for day in range(60):
        work(repo, logs, day, random.sample(jobs, 3), passed=random.random() < 0.6)

    assert found(workspace, "strategy") == []


def test_two_strategies_for_one_problem_are_compared_by_cost(workspace, repo, logs):
    for day in range(6):
        work(repo, logs, day, ["make generate"], passed=True)
        work(repo, logs, day, ["make clean", "ls", "ls src", "make everything"], passed=True)
        work(repo, logs, day, [], passed=False)
        work(repo, logs, day, [], passed=False)

    slow, quick = sorted(found(workspace, "strategy"), key=lambda each: "generate" in each.title)

    assert slow.details["by_cost"] == [quick.id, slow.id]
    assert f"{quick.id[:8]} is cheaper" in dict(slow.details["summary"])["Rivals"]
    assert {each["name"] for each in quick.details["tools"]} == {"make generate", "pytest"}


def test_a_repeated_pipeline_keeps_uses_that_its_template_reproduces(workspace, repo, logs):
    for day, level in enumerate(["ERROR", "WARN", "disk full"]):
        (repo / f"day{day}.log").write_text(f"api {level}\ndb {level}\napi {level}\napi fine\n")
        line = f"grep '{level}' day{day}.log | awk '{{print $1}}' | sort | uniq -c | head -5"
        output = subprocess.check_output(line, shell=True, text=True)
        Claude(repo, day).user("Who is noisy?").bash(line, output).save(logs)

    [finding] = found(workspace, "opportunity")
    opportunity = opportunity_of(finding)

    assert opportunity.template == (
        "grep {{text}} {{path}} | awk '{print $1}' | sort | uniq -c | head -5"
    )
    assert len(opportunity.uses) == 3
    for use in opportunity.uses:
        again = subprocess.check_output(fill(opportunity.template, use.arguments), shell=True)
        assert again.decode().strip() == use.output.strip()


def test_paging_through_output_is_no_opportunity(workspace, repo, logs):
    for day in range(4):
        run = Claude(repo, day).user("Look").bash(f"nl -ba a.py | sed -n '1,{day}0p'", "1 x")
        run.bash("git log | grep fix | head", "fix").save(logs)

    assert found(workspace, "opportunity") == []


def test_a_chain_is_an_opportunity_unless_edits_break_it(workspace, repo, logs):
    for day in range(3):
        run = Claude(repo, day).user("Ship").bash("make fmt").bash("make docs").bash("make dist")
        run.user("More").bash("npm run a").edit().bash("npm run b").bash("npm run c").save(logs)

    [finding] = found(workspace, "opportunity")

    assert opportunity_of(finding).template == "make fmt && make docs && make dist"


def test_a_missing_program_is_a_gap_unless_another_does_its_job(workspace, repo, logs):
    for day in range(3):
        run = Claude(repo, day).user("Read the invoice")
        run.bash("python x.py", "bash: python: command not found", 127).bash("python3 x.py", "ok")
        run.bash("pdftotext a.pdf", "bash: pdftotext: command not found", 127).save(logs)

    [finding] = found(workspace, "opportunity")

    assert "`pdftotext`" in finding.title


def test_lines_that_cannot_be_repeated_safely_give_no_step():
    for line in ("make a &", "for x in a; do make $x; done", "make $(cat x)", "deploy [redacted]"):
        assert statements(line) == ()
    assert statements("ls | while read f; do make $f; done") == statements("a=1; make $a") == ()
    [step] = statements("cd web && CI=1 npm run gen 'a && b' 2>&1 | tail -5 || make other")
    assert (step.folder, step.name, step.words[-1]) == ("web", "npm run gen", "'a && b'")
