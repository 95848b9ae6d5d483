import pytest
from support.failing import NOT_SET, then
from support.transcripts import Claude, Codex


@pytest.mark.parametrize("client", [Claude, Codex])
@pytest.mark.parametrize(
    ("failing", "error", "working"),
    [
        ("npm test", 'npm error Missing script: "test"', "pnpm vitest run"),
        ("pytest -q", "E   ModuleNotFoundError: No module named 'app'", "uv run pytest -q"),
        ("make test", "make: *** No rule to make target 'test'.  Stop.", "make check"),
        ("cargo test", "error: package needs the feature `x`", "cargo test --features x"),
        ("./migrate up", NOT_SET, "DATABASE_URL=sqlite:dev.db ./migrate up"),
        ("./test.sh", "bash: ./test.sh: No such file or directory", "./scripts/test.sh"),
        ("npm test", "Error: no config\nTests: 3 failed, 3 total", "npm run test:unit"),
    ],
)
def test_a_variant_that_works_is_named(diagnose, client, failing, error, working):
    script = then(failing, error, "ls", working, "git status")

    [finding] = diagnose(script, script, script, client=client)

    assert (finding.runs, finding.of_runs, finding.fix.exact) == (3, 3, True)
    assert f"`{working}`" in finding.fix.text
    assert f"not `{failing}`" in finding.fix.text


@pytest.mark.parametrize("client", [Claude, Codex])
def test_a_script_that_may_not_start_needs_its_launcher_whatever_it_is_given(diagnose, client):
    error = "bash: ./gradlew: Permission denied"
    script = then("./gradlew test", error, "ls", "bash ./gradlew test", "git status")

    [finding] = diagnose(script, script, script, client=client)

    assert finding.fix.exact
    assert finding.fix.text.startswith("Run `bash ./gradlew`, not `./gradlew`,")


def test_a_missing_program_is_missing_whatever_it_is_given(diagnose):
    error = "bash: python: command not found"

    [finding] = diagnose(*(then(f"python {x}", error, f"python3 {x}") for x in ("a.py", "-m b")))

    assert finding.fix.text.startswith("Run `python3`, not `python`")
    assert finding.fix.personal


def test_one_cause_however_the_line_is_dressed(diagnose):
    [finding] = diagnose(
        then("x test", NOT_SET, "x test --local"),
        then("x test 2>&1", NOT_SET, "x test --local 2>&1"),
        then("cd a && x test", NOT_SET, "cd a && x test --local"),
        then("x test 2>&1 | tail -5", NOT_SET, "x test --local | tail", exit_code=0),
    )

    assert finding.runs == 4
    assert finding.fix.text == f"Run `x test --local`, not `x test`, which fails with `{NOT_SET}`."


def test_two_errors_behind_one_exit_code_are_two_findings(listed):
    errors = [NOT_SET, "fatal: port 8080 is in use", NOT_SET, "fatal: port 9090 is in use"]

    findings = listed(*(then("x up", error) for error in errors))

    assert [(each.runs, each.fix) for each in findings] == [(2, None), (2, None)]
    assert all("No cure" in each.no_fix for each in findings)


def test_what_differs_between_runs_is_left_open(diagnose):
    error = "bash: pytest: command not found"
    scripts = [then(f"pytest {path}", error, f"uv run pytest {path}") for path in ("a.py", "b.py")]

    [finding] = diagnose(*scripts)

    assert (finding.fix.use, finding.fix.avoid) == ("uv run pytest …", "pytest …")


@pytest.mark.parametrize(
    ("steps", "text"),
    [
        (["make generate", "make build"], "Run `make generate` before `make build`"),
        (["cd server && make build"], "Run `make build` from `server`"),
    ],
)
def test_a_prerequisite_or_a_folder_is_a_fix(diagnose, steps, text):
    script = then("make build", "error: schema.h is missing", *steps)

    [finding] = diagnose(script, script)

    assert finding.fix.text.startswith(text)


def test_a_tool_argument_is_a_fix_for_that_client_alone(diagnose):
    def script(name):
        def play(run):
            run.call("Task", {"kind": name}, f"Agent type '{name}' not found.", error=True)
            run.call("Task", {"kind": f"team:{name}"})

        return play

    [finding] = diagnose(script("reviewer"), script("planner"))

    assert "`team:planner`, not `planner`" in finding.fix.text
    assert finding.fix.agents == ("claude-code",)


RED = "FAILED tests/test_a.py::test_one - assert 1 == 2\n1 failed, 3 passed"


@pytest.mark.parametrize(
    "script",
    [
        then("grep -r needle .", "", "grep -ri needle ."),
        then("pytest", RED, "pytest -k two"),
        then("pytest", RED, "pytest tests/test_b.py"),
        lambda run: run.bash("pytest", RED, 1).edit().bash("pytest -x", "4 passed"),
        lambda run: run.bash("./run", "Error: bad value", 1).edit().bash("./run"),
        then("git push", "fatal: Could not resolve host: example.com", "git push backup"),
        then("npm ci", "npm error 503 Service Unavailable", "npm ci --offline"),
        then("git merge main", "CONFLICT (content): Merge conflict in a.py", "git merge --abort"),
        then("./deploy", "error: lost a race", "./deploy"),
        then("cat notes.md", "cat: notes.md: No such file or directory"),
        then("gh pr checks", "lint\tfail\t24s"),
        then("cat build.log | tail", "error: unknown flag --x", exit_code=0),
        lambda run: run.call("Read", {}, "Sibling tool call errored", error=True),
        lambda run: run.rejected("make deploy"),
    ],
)
def test_ordinary_work_is_no_finding(diagnose, script):
    assert diagnose(script, script, script) == []


def test_one_run_is_never_enough(diagnose):
    def script(run):
        for _ in range(9):
            then("x test", NOT_SET, "x test --local")(run)

    assert diagnose(script) == []


def test_a_bypass_is_never_taught(diagnose):
    script = then("git commit -m x", "error: hook refused", "git commit -m x --no-verify")

    [finding] = diagnose(script, script)

    assert finding.fix is None
    assert "--no-verify" in finding.no_fix


def test_moving_on_is_no_fix(diagnose):
    script = then("bats t", "bash: bats: command not found", "git add -A", "git commit -m x")

    [finding] = diagnose(script, script, script)

    assert finding.fix is None


def test_a_command_that_works_again_is_no_longer_a_finding(diagnose):
    script = then("x test", NOT_SET, "x test --local")

    assert diagnose(script, script, lambda run: run.bash("x test", "3 passed")) == []


def test_cost_decides_the_rank_and_a_fix_only_breaks_a_near_tie(diagnose):
    def script(run):
        for _ in range(25):
            run.bash("costly", "fatal: no licence", 1)
        run.bash("unsolved", "fatal: no key", 1).bash("unsolved", "fatal: no key", 1)
        then("a test", NOT_SET, "a test --local")(run)
        then("b build", "error: no target", "ls", "cat README", "ls docs", "b build --local")(run)

    findings = diagnose(script, script)

    assert [each.title.split()[0] for each in findings] == ["`costly`", "`b", "`a", "`unsolved`"]
    cost = findings[1].cost
    assert (cost.calls, cost.tokens, cost.seconds) == (8, 10_000, 48)


def test_backticks_in_double_quotes_are_found_though_the_command_succeeds(diagnose):
    script = then('git commit -m "fix `parse`"', "bash: parse: command not found", exit_code=0)

    [finding] = diagnose(script, script)

    assert "backticks" in finding.fix.text


def test_a_flag_that_one_script_rejects_is_not_taken_from_all(listed):
    error = "error: unknown option '--write'"

    [finding] = listed(
        then("npm run check -- --write", error, "npm run check"),
        then("npm run format -- --write", error),
    )

    assert finding.title.startswith("`npm run` fails") and finding.fix is None


def test_another_mode_of_a_tool_is_no_cure_for_a_missing_argument(listed):
    def script(run):
        error = "Parameter `old` is required for command: replace."
        run.call("mcp__files__change", {"command": "replace", "new": "a"}, error, error=True)
        run.call("mcp__files__change", {"command": "insert", "new": "a"})

    [finding] = listed(script, script, script)

    assert finding.fix is None


@pytest.mark.parametrize("flag", ["-h", "--help"])
def test_asking_for_help_is_no_cure(listed, flag):
    error = "ERROR: unrecognized arguments: --rule x"
    script = then("cloud rule create --rule x", error, f"cloud rule create {flag}")

    [finding] = listed(script, script)

    assert finding.fix is None
