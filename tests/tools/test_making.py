"""Requests, checks, repair and monitoring. The scripted model tests plumbing only."""

import sys

import pytest
from support.scripted_model import ScriptedBackend

from woodshed.core.errors import RefusedError, UsageError
from woodshed.features.tools.by_model import REPAIR_ROUNDS
from woodshed.features.tools.records import Step, parse_example

OUTLINE = {
    "name": "Count Words",
    "arguments": [{"name": "text", "type": "str"}],
    "returns": "int",
    "files": "none",
}
TESTS = 'assert count_words("a b") == 2'
MEAN = 'def mean(numbers: list[int]) -> float:\n    """The mean."""\n    return '
WORKS = MEAN + "sum(numbers) / len(numbers)"


def function(body):
    return f"Sure!\n```python\nimport os\ndef count_words(text):\n    {body}\nprint(1)\n```"


def outcomes(made):
    return {each.step: each.outcome for each in made.checks}


@pytest.mark.slow
def test_a_model_repairs_what_the_checks_find(sandbox, workspace, go_live):
    right = function("return len(re.findall(r'\\S+', text))")
    model = ScriptedBackend(OUTLINE, function("return text"), TESTS, function("return 0"), right)
    made = workspace.tools.request("Count words", examples=['"x  unseen z" => 3'], model=model)

    assert set(outcomes(made).values()) == {"passed"} and made.proposal.risk == "medium"
    assert "2 repair rounds" in made.proposal.rationale
    assert "expected `int`, found `str`" in model.requests[3].turns[-1].text
    assert "AssertionError" in model.requests[4].turns[-1].text
    assert "unseen" not in repr(model.requests)
    tool = go_live(made)
    assert tool.source.startswith("import re\n\n\ndef count_words(text: str) -> int:\n")
    assert tool.specification.input_schema["properties"] == {"text": {"type": "string"}}
    assert workspace.tools.call("count_words", {"text": "é b c"}).value == 3
    with pytest.raises(UsageError, match=r"no argument 'txt'; text must be str, not 3"):
        workspace.tools.call("count_words", {"txt": "", "text": 3})


def test_examples_settle_the_signature(workspace):
    model = ScriptedBackend(OUTLINE, function("return nothing"), TESTS, function("return nothing"))
    made = workspace.tools.request("Count words", examples=['["a"], true => 0.5'], model=model)
    signature = "count_words(text: list[str], value2: bool) -> float"
    assert made.proposal.change.add.specification.signature == signature


@pytest.mark.slow
def test_only_an_example_can_overrule_the_models_own_test(sandbox, workspace):
    def ask(*examples):
        right, tests = function("return len(text.split())"), TESTS + "\nassert count_words('') == 1"
        model = ScriptedBackend(OUTLINE, right, tests, right, tests)
        return workspace.tools.request("Count words", examples=examples, model=model).proposal

    assert ask().checks == "failed"
    backed = ask('"a b c" => 3')
    assert backed.checks == "passed" and "`count_words('') == 1`" in backed.rationale


def test_repair_is_bounded(workspace):
    model = ScriptedBackend(OUTLINE, function("return nothing"), TESTS, function("return nothing"))
    made = workspace.tools.request("Count words", model=model)
    assert outcomes(made) == {Step.STATIC: "failed"}
    assert len(model.requests) == 3 + REPAIR_ROUNDS


@pytest.mark.slow
def test_the_replay_stops_a_tool_that_passes_its_own_tests(sandbox, workspace):
    def ask(*examples):
        model = ScriptedBackend(OUTLINE, function("return 2"), TESTS)
        return workspace.tools.request("Count words", examples=examples, model=model)

    alone = ask()
    assert outcomes(alone)[Step.REPLAY] == "empty" and alone.proposal.risk == "high"
    assert "gave 2, not 3" in ask('"a b c" => 3').message
    with pytest.raises(RefusedError, match="failed its checks"):
        workspace.proposals.approve(ask().id, without_regression=True)


@pytest.mark.parametrize(
    ("line", "found"),
    [
        ("import subprocess; subprocess.run(f'ls {numbers}', shell=True)", "S602"),
        ("import subprocess; subprocess.run(['sh', '-c', f'ls {numbers}'])", "must be a constant"),
        ("eval(str(numbers))  # noqa", "S307"),
        ("from urllib import request; print(request)", "no network"),
        ("import requests; print(requests)", "not in the standard library"),
        ("numbers.upper()  # ty: ignore", "turns the type checker off"),
        ("numbers.upper()", "no attribute `upper`"),
        ("print('\u202e')", "a reviewer cannot see"),
    ],
)
def test_static_analysis_comes_before_anything_runs(workspace, monkeypatch, line, found):
    source = WORKS.replace("    return", f"    {line}\n    return")
    made = workspace.tools.request("Mean", source=source, tests="assert mean([1])")
    assert outcomes(made) == {Step.STATIC: "failed"}
    assert found in " ".join(made.checks[0].problems)


@pytest.mark.parametrize("missing", ["ty", "ruff", "sandbox"])
def test_a_check_that_cannot_run_is_no_pass(cli, repo, monkeypatch, missing):
    monkeypatch.setitem(sys.modules, missing, None)
    monkeypatch.setenv("PATH", str(repo))
    (repo / "mean.py").write_bytes(WORKS.replace("\n", "\r\n").encode("utf-8-sig"))
    (repo / "tests.py").write_text("assert mean([1, 3]) == 2")
    made = cli("tools", "add", "mean.py", "tests.py", "--json", status=1).json
    assert made["checks"] == "not_run" and missing in made["results"][-1]["summary"]
    assert "must pass its checks" in cli("review", made["id"], "--approve", status=1).err


@pytest.mark.parametrize(
    ("source", "tests", "cause"),
    [
        ("def mean(", "", "not Python"),
        ("def mean(numbers): 'Mean.'", "", "numbers needs a type"),
        ("def mean(n: set[int]) -> int: 'Mean.'", "", "no type for a tool"),
        ("def recall() -> int: 'Mine.'", "", "is taken"),
        ("def mean() -> int: return 1", "", "needs a docstring"),
        (WORKS, "assert True", "no test calls mean"),
    ],
)
def test_source_that_is_no_tool_says_why(workspace, source, tests, cause):
    with pytest.raises(UsageError, match=cause):
        workspace.tools.request("Mean", source=source, tests=tests)


def test_examples_are_json():
    assert parse_example('"a => b", 2 => ["a"]').arguments == ["a => b", 2]
    with pytest.raises(UsageError, match="all as JSON"):
        parse_example("a b => 2")


@pytest.mark.slow
def test_a_request_waits_for_a_model(sandbox, cli, workspace):
    assert "on record" in cli("propose", "--kind", "tool", "--request", "Count words").out
    assert "Waits for a model: Count words" in cli("tools").out
    assert "Only a model" in cli("propose", "--kind", "tool").out
    model = ScriptedBackend(OUTLINE, function("return len(text.split())"), TESTS)
    [made] = workspace.tools.draft(model=model)
    assert made.proposal.checks == "passed" and workspace.tools.requests() == []


@pytest.mark.slow
def test_a_failing_tool_yields_a_proposal_to_improve_it(sandbox, workspace, go_live):
    tools = workspace.tools
    tool = go_live(tools.request("Mean", source=WORKS, tests="assert mean([1]) == 1"))

    def waiting():
        return [each for each in workspace.proposals.list() if each.waiting]

    for numbers in ([2, 4], [], []):
        tools.call("mean", {"numbers": numbers})
    assert not waiting()
    for _ in range(2):
        assert "ZeroDivisionError" in tools.call("mean", {"numbers": []}).text
    [warning] = waiting()
    assert warning.title == "Improve the tool `mean`" and tools.health(tool).failing
    assert "+Known to fail: mean(numbers=[])" in warning.diff

    [careless] = tools.draft(model=ScriptedBackend(MEAN + "1.0"))
    assert "mean(numbers=[2, 4]) gave 1.0, not 3.0" in careless.message
    [mended] = tools.draft(model=ScriptedBackend(MEAN + "sum(numbers) / (len(numbers) or 1)"))
    assert waiting() == [mended.proposal] and tools.get("mean") == tool
    go_live(mended)
    assert tools.call("mean", {"numbers": []}).value == 0
