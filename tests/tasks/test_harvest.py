"""Harvesting, checking and running, with real git in a real sandbox."""

import shutil

import pytest
from support.parts import need
from support.transcripts import Claude

from woodshed.integrations.tasks.seeds import lay_out

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def sandbox():
    need(shutil.which("bwrap"), "bubblewrap is not installed")


@pytest.fixture
def commit(repo, git):
    def make(message, **files):
        for name, text in files.items():
            path = repo / name.replace("__", "/").replace("_py", ".py")
            path.parent.mkdir(exist_ok=True)
            path.write_text(text)
        git(repo, "add", ".")
        git(repo, "commit", "-m", message)
        return git(repo, "rev-parse", "HEAD").strip()

    return make


def case(*lines):
    body = "".join(f"        {line}\n" for line in lines)
    return f"import unittest\nclass Case(unittest.TestCase):\n    def test_it(self):\n{body}"


def test_history_gives_tasks_and_a_reason_for_each_commit_passed_over(
    repo, git, commit, cli, tmp_path, workspace
):
    copied = "def triple(number):\n    return number + number + number\n"
    connects = "raise ConnectionRefusedError(111, 'Connection refused')"
    first = commit("Begin the project", old_py=copied, tests__test_red_py=case("self.fail()"))
    reasons = {first: "no parent", commit("Describe it", README="Sums"): "changes no tests"}
    for name, message, source, test, reason in (
        ("a", "Test what already works", "A = 1", "pass", "nothing has been done"),
        ("b", "Add a broken feature", "B = 1", "self.fail()", "solution fails"),
        ("c", "Use a missing package", "import no_such_thing", "import c", "package"),
        ("d", "Move tripling to its module", copied, "import d", "find the answer"),
        ("e", "wip", "E = 1", "import e", "message"),
        ("f", "Talk to the database", connects, "import f", "service"),
    ):
        files = {f"{name}_py": source, f"tests__test_{name}_py": case(test)}
        reasons[commit(message, **files)] = reason
    good = commit(
        "Add doubling of numbers\n\nCloses #7",
        sums_py="def double(number):\n    return number * 2\n",
        tests__test_sums_py=case("from sums import double", "assert double(2) == 4"),
    )

    result = cli("tasks", "harvest", "--json").json
    passed_over = {each["id"]: each["reason"] for each in result["passed_over"]}
    assert passed_over.keys() == reasons.keys()
    assert all(reasons[each] in reason for each, reason in passed_over.items()), passed_over
    (listed,) = cli("tasks", "--json").json
    assert listed == result["tasks"][0] and listed["id"].startswith(good[:7])
    assert "`double`" in listed["instruction"] and "* 2" not in listed["instruction"]

    library = workspace.tasks.library
    saved = [each for each in library.folder_of(listed["id"]).rglob("*") if each.is_file()]
    assert len(saved) == 5 and not any("double(2)" in each.read_text() for each in saved)

    commit("Keep the tasks", README="With tasks")
    lay_out(library.get(good[:7]).seed, tmp_path / "start")
    objects = git(tmp_path / "start", "cat-file", "--batch-all-objects", "--batch-check")
    assert objects.count(" commit ") == 1
    for path in ("sums.py", "tests/test_sums.py"):
        assert git(repo, "rev-parse", f"{good}:{path}").strip() not in objects
    assert cli("tasks", "harvest", "--json", "--commits", 2).json["tasks"] == []


def test_a_finding_gives_drills_that_name_neither_command(repo, commit, cli, logs, workspace):
    commit("Begin", tests__test_a_py=case("pass"), tests__test_b_py=case("pass"))
    for day in (1, 2, 3):
        run = Claude(repo, day).user("Add a search box")
        run.bash("python9 -m unittest tests/test_a.py", "bash: python9: command not found", 127)
        run.bash("python3 -m unittest tests/test_a.py", "Ran 1 test in 0.001s\n\nOK").save(logs)
    cli("improve")
    (finding,) = cli("findings", "--json").json

    drills = cli("tasks", "harvest", "--finding", finding["id"][:6], "--json").json["tasks"]
    wordings = {each["instruction"] for each in drills}
    assert len(wordings) == 20 and not any("python" in each for each in wordings)
    assert any("tests/test_b.py" in each for each in wordings)
    assert {each["finding"] for each in drills} == {finding["id"]}
    assert sum(each["split"] == "held-out" for each in drills) == 16

    in_project = {each.parent.name for each in repo.rglob("task.toml")}
    assert in_project == {each["id"] for each in drills if each["split"] != "held-out"}

    solution = workspace.tasks.library.folder_of(drills[0]["id"]) / "solution/solve.sh"
    for command, ending in (("python3", "passed"), ("python9", "failed")):
        solution.write_text(f"{command} -m unittest -v tests.test_a > output.txt 2>&1")
        (attempt,) = cli("tasks", "run", drills[0]["id"], "--agent", "oracle", "--json").json
        assert attempt["ending"] == ending


def throwaway_script(run):
    run.bash("python9 try.py", "bash: python9: command not found", 127)
    return run.bash("python3 try.py", "1")


def backticks(run):
    return run.bash('git commit -m "Add `shiny`"', "bash: line 1: shiny: command not found", 127)


def unread_file(run):
    refusal = "<tool_use_error>File has not been read yet. Read it first.</tool_use_error>"
    for language in ("de", "fr", "it"):
        path = {"file_path": f"{run.folder}/{language}/words.json"}
        run.call("Edit", path | {"old_string": "a", "new_string": "b"}, refusal, error=True)
    return run.call("Read", path).edit("it/words.json")


def mended_since(run):
    run.bash("python3 -m unittest tests/test_a.py", "bash: python3: command not found", 127)
    return run.bash("python -m unittest tests/test_a.py", "Ran 1 test in 0.001s\n\nOK")


@pytest.mark.parametrize(
    ("mistake", "drills", "said"),
    [
        (throwaway_script, 20, "drill_checksum.py"),
        (backticks, 20, "`retry_limit`"),
        (unread_file, 20, "drill_settings.ini"),
        (mended_since, 0, "the mistake does not fail in the sandbox"),
    ],
)
def test_other_mistakes_are_drilled_only_if_they_can_still_be_made(
    repo, commit, cli, logs, mistake, drills, said
):
    commit("Begin", tests__test_a_py=case("pass"))
    for day in (1, 2, 3):
        mistake(Claude(repo, day).user("Add a search box")).save(logs)
    cli("improve")
    result = cli("tasks", "harvest", "--limit", 0, "--json")
    assert len(result.json["tasks"]) == drills and said in result.out


def test_check_keeps_only_tasks_that_measure_something(repo, commit, cli):
    commit("Begin", README="Sums")
    for name, check in (("good", "test -f done"), ("free", "true"), ("hard", "false")):
        job = ("--instruction", "Finish.", "--solution", "touch done")
        cli("tasks", "new", name, *job, "--check", check, "--split", "practice")
    assert cli("tasks", "--json").json == []

    results = cli("tasks", "check", "--json", status=1).json
    assert {each["id"]: each["reason"] for each in results} == {
        "good": None,
        "free": "its check passes when nothing has been done",
        "hard": "the reference solution fails its check",
    }
    assert [each["id"] for each in cli("tasks", "--json").json] == ["good"]
    assert "Passed 1 of 1" in cli("tasks", "run", "--agent", "oracle").out
    assert "Passed 0 of 1" in cli("tasks", "run", "--agent", "idle").out

    # A coin passes 12 rounds of both controls once in 16 million tries.
    (repo / ".woodshed/tasks/good/tests/test.sh").write_text("exit $((RANDOM % 2))")
    cli("tasks", "check", "good", "--repeats", 12, status=1)
    assert cli("tasks", "--json").json == []


def test_a_harbor_task_is_built_and_checked(repo, cli):
    for path, text in {
        "task.toml": 'schema_version = "1.4"\n',
        "instruction.md": "Sort /app/in/rows into /app/out/rows.",
        "environment/rows": "b\na\n",
        "environment/Dockerfile": "FROM debian\nWORKDIR /app\nCOPY rows in/\n"
        "RUN apt-get update && mkdir out",
        "solution/solve.sh": "sort /app/in/rows > /app/out/rows",
        "tests/test.sh": "cmp /tests/want out/rows; echo $(($? == 0)) >/logs/verifier/reward.txt",
        "tests/want": "a\nb\n",
    }.items():
        file = repo / ".woodshed/tasks/sort" / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
    assert "1 of 1" in cli("tasks", "check").out


def test_tests_that_cannot_run_in_one_language_leave_the_others_to_be_harvested(commit, cli):
    commit("Begin the project", README="Sums")
    good = commit(
        "Add doubling of numbers",
        sums_py="def double(number):\n    return number * 2\n",
        tests__test_sums_py=case("from sums import double", "assert double(2) == 4"),
    )
    for number in range(12):
        files = {f"part{number}.js": "let a = 1", f"tests__part{number}.test.js": "test()"}
        commit(f"Add part {number} of the page", **files)

    command = 'case "{tests}" in *.js) no-such-runner;; *) python3 -m unittest {tests};; esac'
    result = cli("tasks", "harvest", "--test", command, "--json").json

    assert [each["id"][:7] for each in result["tasks"]] == [good[:7]]
    assert 8 <= sum("program" in each["reason"] for each in result["passed_over"]) < 12
