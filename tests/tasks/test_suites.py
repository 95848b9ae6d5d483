"""Which tests a commit's task runs, and what its instruction gives away."""

import json
import subprocess

import pytest

from woodshed.practice.dependencies import steps_for
from woodshed.practice.harvest import packages, unit_tests
from woodshed.practice.harvest.answers import instruction_for, request_in
from woodshed.practice.harvest.suites import command_for

OLD = "def test_old():\n    pass\n"
NEW = OLD + "def test_new():\n    pass\n"
CASE = "import unittest\nclass Sums(unittest.TestCase):\n    def test_a(self): pass\n"
JEST = {"web/package.json": '{"scripts": {"test": "jest"}, "x": "vitest"}'}


@pytest.mark.parametrize(
    ("changed", "files", "given", "command"),
    [
        ({"t/test_a.py": NEW}, {}, None, "python3 -m pytest -q t/test_a.py::test_new"),
        ({"t/test_a.py": "X = 1\n" + OLD}, {}, None, "python3 -m pytest -q t/test_a.py"),
        ({"t/test_a.py": OLD + CASE}, {}, None, "python3 -m unittest t.test_a.Sums"),
        ({"app/tests.py": CASE}, {"manage.py": ""}, None, "python3 manage.py test app.tests"),
        ({"t/test_$(x) .py": NEW}, {}, None, "python3 -m pytest -q 't/test_$(x) .py'"),
        ({"a.test.js": "require('node:test')"}, {}, None, "node --test a.test.js"),
        (
            {"web/a.spec.ts": ""},
            JEST,
            None,
            'cd web/ && PATH="$PWD/node_modules/.bin:$PATH" '
            "jest --ci --coverage=false --runTestsByPath a.spec.ts",
        ),
        ({"a.test.ts": "from 'bun:test'"}, {}, None, "bun test --conditions=source ./a.test.ts"),
        ({"pkg/a_test.go": "func TestA(t"}, {}, None, "go test -vet=off -run '^(TestA)$' ./pkg"),
        (
            {"core/src/a.rs": "#[test]\nfn adds() {}"},
            {"core/Cargo.toml": ""},
            None,
            "cd core/ && cargo test --offline --tests -- adds",
        ),
        ({"tests/parse.rs": ""}, {}, None, "cargo test --offline --test parse"),
        ({"spec/a_spec.rb": ""}, {}, None, None),
        ({"spec/a_spec.rb": ""}, {}, "bundle exec rspec", "bundle exec rspec spec/a_spec.rb"),
        ({"t/test_a.py": NEW}, {}, "./check {tests} -v", "./check t/test_a.py -v"),
        ({"t/test_a.py": NEW}, {}, "make test", "make test"),
    ],
)
def test_only_the_affected_tests_are_run(changed, files, given, command):
    assert command_for({"t/test_a.py": OLD}, changed, files.get, given) == command


def test_a_workspace_builds_what_a_package_uses_in_order():
    def manifest(name, *uses):
        scripts = {} if name == "plain" else {"build": "tsc"}
        return json.dumps({"name": name, "scripts": scripts, "dependencies": dict.fromkeys(uses)})

    uses = {"app": ("ui", "react"), "ui": ("plain",), "plain": ("core",), "core": (), "other": ()}
    files = {f"p/{name}/package.json": manifest(name, *each) for name, each in uses.items()}
    files["pnpm-lock.yaml"] = ""
    assert packages.dependencies_of(["p/app/a.test.ts"], files) == "pnpm-lock.yaml"
    assert packages.builds_for("p/app/a.test.ts", files, files.get) == (
        "(cd ./p/core && pnpm run build)\n(cd ./p/ui && pnpm run build)\n"
    )


def test_the_network_is_asked_for_only_where_the_checkout_will_not_do(tmp_path):
    def online(listed_in, shares_host_programs=True):
        return [each.online for each in steps_for(listed_in, tmp_path, shares_host_programs)]

    (tmp_path / "web/node_modules").mkdir(parents=True)
    assert (online("web/bun.lock"), online("bun.lock")) == ([], [True])
    assert (online("web/bun.lock", False), online("go.mod")) == ([True], [False, True])


def test_rusts_unit_tests_replace_the_agents_and_leave_its_code(tmp_path):
    tests = "#[cfg(test)]\nmod tests {\n    #[test]\n    fn %s() {}\n}\n"
    before, after = "fn old() {}\n" + tests % "a", "fn answer() {}\n" + tests % "b"
    assert unit_tests.changed_in({"a.rs": before}, {"a.rs": after}) == {"a.rs": tests % "b"}
    assert unit_tests.changed_in({"a.rs": before}, {"a.rs": after + "fn more() {\n}\n"}) == {}
    (tmp_path / "a.rs").write_text("fn mine() {}\n" + tests % "easy")
    (tmp_path / "files").mkdir()
    (tmp_path / "files/a.rs").write_text(after)
    graft = unit_tests.grafting("a.rs").replace("/tests/", "./")
    subprocess.run(["bash", "-c", graft], cwd=tmp_path, check=True)
    assert (tmp_path / "a.rs").read_text() == "fn mine() {}\n\n" + tests % "b"


def test_the_instruction_has_the_request_and_the_names_but_not_the_answer():
    answer = ["def halve(number):", "return number // 2", "def _hidden():"]
    message = (
        "Add halving of numbers (#12)\n\nJust `return number // 2`.\n"
        "Fixes https://example.com/1\nSigned-off-by: A <a@example.com>"
    )
    request = request_in(message, answer)
    assert request == "Add halving of numbers"
    instruction = instruction_for(request, "", answer, ["def test_odd():", "assert halve(3) == 1"])
    assert "`halve`" in instruction and "- test_odd" in instruction
    assert "_hidden" not in instruction and "== 1" not in instruction
    assert request_in("Fix #12, wip", answer) is None
