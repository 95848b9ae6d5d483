"""Which tests a commit's task runs, and what its instruction gives away."""

import pytest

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
        ({"pkg/a_test.go": ""}, {}, None, "go test ./pkg"),
        ({"tests/parse.rs": ""}, {}, None, "cargo test --offline --test parse"),
        ({"spec/a_spec.rb": ""}, {}, None, None),
        ({"spec/a_spec.rb": ""}, {}, "bundle exec rspec", "bundle exec rspec spec/a_spec.rb"),
        ({"t/test_a.py": NEW}, {}, "./check {tests} -v", "./check t/test_a.py -v"),
        ({"t/test_a.py": NEW}, {}, "make test", "make test"),
    ],
)
def test_only_the_affected_tests_are_run(changed, files, given, command):
    assert command_for({"t/test_a.py": OLD}, changed, files.get, given) == command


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
