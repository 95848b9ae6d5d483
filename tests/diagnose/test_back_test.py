"""A cure is tested against the whole history, and against the checkout, before it is shown."""

import pytest
from support.failing import NOT_SET, then

from woodshed.core.advice import objection
from woodshed.features.drafting.backtests import back_test_text

MISSING = 'npm error Missing script: "test"'


def commit(git, repo, files):
    for name, text in files.items():
        (repo / name).write_text(text)
    git(repo, "add", ".")
    git(repo, "commit", "-m", "Add files")


def test_a_fix_shows_its_back_test(diagnose, cli):
    [finding] = diagnose(*[then("x test", NOT_SET, "x test --local")] * 3)

    told = "Would have prevented all 3 since 1 Mar; the old command never worked after that"
    assert finding.fix.backtest.summary.startswith(told)
    assert f"Back-test: {told}" in " ".join(cli("improve").out.split())


def test_a_cure_that_failed_in_other_runs_is_not_shown(diagnose):
    lucky, unlucky = then("x test", NOT_SET, "x test --local"), then("x test --local", NOT_SET)

    [finding] = diagnose(lucky, lucky, unlucky, unlucky)

    assert finding.fix is None
    assert "failed in the same way" in finding.no_fix


def test_a_command_that_works_in_other_runs_is_not_forbidden(diagnose):
    fails, works = then("x test", NOT_SET, "x test --local"), lambda run: run.bash("x test", "ok")

    [finding] = diagnose(fails, works, works, fails, works, fails)

    assert finding.fix is None
    assert "worked in 3 other runs" in finding.no_fix


@pytest.mark.parametrize(
    "steps",
    [
        ("git stash", "x check"),
        ("git checkout main", "x check"),
        ("rm -rf build", "x check"),
        ("docker rm -f db",),
        ("./tools/refresh.sh",),
    ],
)
def test_the_next_command_that_worked_is_no_cure(diagnose, steps):
    findings = diagnose(*[then("x check", "error: the vault is sealed", *steps)] * 3)

    assert not any(each.fix for each in findings)


@pytest.mark.parametrize(
    "refusal",
    [
        "Permission to use Bash with command git push has been denied.",
        "PreToolUse:Bash hook error: pushing is not allowed here",
    ],
)
def test_a_way_round_a_refusal_is_never_taught(diagnose, refusal):
    def script(run):
        run.call("Bash", {"command": "git push"}, refusal, error=True)
        run.bash("git -C . push", "main -> main")

    assert [each.fix for each in diagnose(script, script, script)] == [None]


def test_a_value_of_one_run_is_never_taught(diagnose):
    error = "error: could not determine the current branch"
    scripts = (then("gh pr checks", error, f"gh pr checks {number}") for number in (71, 84, 90))

    assert [each.fix for each in diagnose(*scripts)] == [None]


@pytest.mark.parametrize(
    ("text", "refused"),
    [
        ("Run `GOCACHE=/tmp/tmp.Ab12Cd34 go build`.", True),
        ("Run `git commit --no-verify`.", True),
        ("Run `psql` with [REDACTED].", True),
        ("Never run `git commit --no-verify`.", False),
    ],
)
def test_unfit_advice(text, refused):
    assert bool(objection(text)) is refused


def test_a_fix_keeps_the_words_that_matter(diagnose):
    error = "error: Cannot find package 'workers:test'"
    scripts = (then(f"bun test {x}", error, f"bun run test {x}") for x in ("a.ts", "b", "c/d.ts"))

    [finding] = diagnose(*scripts)

    assert finding.fix.text.startswith("Run `bun run test`, not `bun test`")


def test_a_script_that_the_checkout_lacks_is_not_taught(diagnose, workspace, repo, git):
    commit(git, repo, {"package.json": '{"scripts": {"check": "vitest"}}'})

    [finding] = diagnose(*[then("npm test", MISSING, "npm run test:unit")] * 3)

    assert finding.fix is None
    assert "this checkout does not have" in finding.no_fix

    commit(git, repo, {"package.json": '{"scripts": {"test:unit": "vitest"}}'})
    assert "npm run test:unit" in workspace.improve().findings[0].fix.text


def test_a_fix_never_contradicts_an_instruction_file(diagnose, repo, git):
    commit(git, repo, {"AGENTS.md": "Never run `pnpm vitest run`: it is too slow.\n"})

    [finding] = diagnose(*[then("npm test", MISSING, "pnpm vitest run")] * 3)

    assert finding.fix is None
    assert finding.no_fix.startswith("AGENTS.md forbids")


def test_the_line_that_asks_for_the_failing_command_is_changed(diagnose, workspace, repo, git):
    commit(git, repo, {"AGENTS.md": "# Work\n- Test with `npm test`.\n"})

    diagnose(*[then("npm test", MISSING, "pnpm vitest run")] * 3)

    [finding] = workspace.improve().findings
    assert finding.fix.component.new == "- Test with `pnpm vitest run`."


def test_a_reworded_fix_is_replayed(diagnose, workspace):
    cured, failed = then("x test", NOT_SET, "x test --local"), then("x test --ci", NOT_SET)
    [finding] = diagnose(cured, cured, cured, failed)

    def holds(text):
        return back_test_text(workspace.context, text, finding).holds

    assert holds("Run `x test --local`, not `x test`.")
    assert not holds("Run `x test --ci`, not `x test`.")


def test_an_outlier_stays_out_of_the_total(diagnose):
    def stuck(run):
        for _ in range(60):
            run.bash("x up", "fatal: no licence", 1)

    usual = then("x up", "fatal: no licence")

    [finding] = diagnose(usual, usual, stuck)

    assert (finding.occurrences, finding.cost.calls) == (62, 3)


def test_what_has_stopped_leaves_the_report(diagnose, workspace):
    fails, quiet = then("x test", NOT_SET, "x test --local"), lambda run: run.bash("ls", "a")

    assert diagnose(*[fails] * 4, *[quiet] * 6) == []
    assert ["Over", "Not seen in the 6 runs since."] in workspace.findings.list()[0].details[
        "summary"
    ]
