import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from woodshed.core.errors import WoodshedError
from woodshed.features.recipes.conditions import ConditionError, holds
from woodshed.features.recipes.loading import load_recipe
from woodshed.features.recipes.templates import fill

VARIABLES = {
    "room": {"roles": ["teacher"]},
    "messageCount": 20,
    "a": {"b": True, "from": "x", "zero": 0, "list": [], "text": "a && b"},
}


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("room.hasRole('teacher')", True),
        ('room.hasRole("critic")', False),
        ("a && a.b", True),
        ("unset && unset.b", False),
        ("unset.b.c", False),
        ("!unset", True),
        ("messageCount % 10 === 0", True),
        ("messageCount % 3 !== 2", False),
        ("unset % 10 === 0", False),
        ("unset < 1 || unset >= 1", False),
        ("messageCount % 0 === 0", False),
        ("a.b === true && a.b !== 1", True),
        ("!a.zero === false", False),
        ("a.list && a.list.length === 0", True),
        ("a?.from === 'x'", True),
        ("a.text === 'a && b' && a.text.includes('&&')", True),
        ("a.__class__ || a.keys || a.text.upper", False),
        ("room.roles[0] == 'teacher' && unset === undefined", True),
    ],
)
def test_conditions_read_as_in_javascript(condition, expected):
    assert holds(condition, VARIABLES) is expected


@pytest.mark.parametrize(
    "condition",
    [
        "",
        "a =",
        "a = 1",
        "__import__('os')",
        "a.text.upper()",
        "9 * * 9",
        "[1]",
        "1 < 2 < 3",
        "(a, a)",
    ],
)
def test_anything_else_is_refused(condition):
    with pytest.raises(ConditionError):
        holds(condition, VARIABLES)


WORDS = "a .b .list .length room .hasRole( .includes( ( ) [ ] , 0 1.5 9 'x' ! - + * / % && || < ==="


@settings(max_examples=300, deadline=None, database=None)
@given(st.lists(st.sampled_from(WORDS.split()), max_size=9).map(" ".join) | st.text(max_size=20))
def test_any_text_is_true_false_or_refused(condition):
    try:
        assert holds(condition, VARIABLES) in (True, False)
    except ConditionError as error:
        assert str(error)


def test_a_lone_slot_keeps_its_type_and_nothing_is_filled_twice():
    variables = {"a": {"n": 3, "list": [7]}, "said": {"text": "{{a.n}}"}}
    template = {"n": "{{ a.n }}", "l": ["$a.list", "$5"], "t": "{{a.list.0}}{{unset}} {{said}}"}
    assert fill(template, variables) == {"n": 3, "l": [[7], "$5"], "t": "7 {{a.n}}"}


COMMENTED = """{
  "uniqueId": "watched-v1", "name": "See https://example.com // not a comment", "version": 2,
  "ragTemplate": {"messageHistory": {"maxMessages": 2}}, "strategy": {"responseRules": []},
  "teamDynamics": {"roles": {
    "assistant": {"type": "student", "learns": true, "learningDomain": "conversation"},
    "teacher": {"type": "teacher", "teaches": true, "learns": false}}},
  "pipeline": [
    // Nothing but a reply.
    {"command": "ai/generate", "params": {"ragContext": "$context"}}, /* and a last comma */
  ]
}"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_json_may_hold_comments(repo, cli, encoding):
    path = repo / ".woodshed/recipes/watched.json"
    path.parent.mkdir(parents=True)
    path.write_text(COMMENTED, encoding=encoding, newline="\r\n")
    assert cli("recipes", "check", "watched-v1", "--json").json["name"].endswith("not a comment")


def test_the_bundled_recipes_are_valid(repo, cli):
    listed = cli("recipes", "--json").json
    assert {"general-chat", "code-review"} <= {each["name"] for each in listed}
    assert [each["error"] for each in listed if each["error"]] == []


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ({"command": "ai/generat"}, "did you mean `ai/generate`"),
        ({"command": "ai/generate", "outputto": "x"}, "did you mean `outputTo`"),
        ({"command": "ai/generate", "assignedRole": "pupl"}, "did you mean `pupil`"),
        ({"command": "ai/generate", "condition": "a = 1"}, "compare with ==="),
        ({"command": "ai/generate", "params": {"prompt": "{{contxt}}"}}, "did you mean `context`"),
        ({"command": "ai/generate", "params": {"temperatur": 1}}, "did you mean `temperature`"),
        ({"command": "ai/generate", "params": {"temperature": "hot"}}, "temperature: Expected"),
        ({"command": "ai/generate", "outputTo": "pupil"}, "is taken"),
        ({"command": "sandbox/check"}, "needs the param `run`"),
        ({"command": "sandbox/check", "params": {"run": "echo {{message}}"}}, "hold a template"),
    ],
)
def test_an_error_names_its_step_before_anything_runs(team, cli, step, message):
    path = team.write([{"command": "rag/build", "outputTo": "context"}, step])
    error = " ".join(cli("recipes", "run", path, status=1).err.split())
    assert f"step 2 ({step['command']})" in error and message in error
    assert not team.backends


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"roles": {"a": "Student"}}, "role a: its type is one of student, teacher"),
        ({"roles": {"a": {"type": "static", "learns": True}}}, "neither learns"),
        ({"roles": {"a": {"type": "peer", "model": "command:sh"}}}, "cannot name a command"),
        ({"dynamics": {"learningDynamics": {"orchestrator": "pupil"}}}, "does not teach"),
        ({"training": {"epochs": [5, 2]}}, "lowest, highest"),
        ({"exercises": [{"prompt": "a", "expect": "("}]}, "no regular expression"),
        ({"exercises": [{"prompt": "a", "split": "held-out"}]}, "needs `expect`"),
        (
            {"exercises": [{"prompt": "Why?"}, {"prompt": "why", "split": "held-out"}]},
            "practises the same request",
        ),
    ],
)
def test_teams_and_exercises_are_validated(team, capture, options, message):
    with pytest.raises(WoodshedError, match=message):
        load_recipe(team.write(capture, **options))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.yaml", "", "is no recipe"),
        ("a.yaml", "pipeline: []\npipeline: []", "there twice"),
        ("a.yaml", "pipeline:\n- params: {prompt: {{message}}}", "needs quotes"),
        ("a.yaml", "pipeline: &a [*a]", "cannot be read"),
        ("a.yaml", "name: !!python/name:os.system", "cannot be read"),
        ("a.json", '{\n// one\n"pipeline" []}', "line 3"),
        ("a.json", json.dumps({"pipeline": [], "exercises": "gone.yaml"}), "Cannot read"),
    ],
)
def test_a_broken_file_says_why(repo, name, text, message):
    (repo / name).write_text(text)
    with pytest.raises(WoodshedError, match=message):
        load_recipe(repo / name)
