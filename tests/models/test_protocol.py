"""Typed replies, retries, budgets and the log, with the model scripted."""

import sys
from typing import Annotated

import pytest
from msgspec import Meta
from support.scripted_model import ScriptedBackend

from woodshed.context.models import open_model
from woodshed.core.models import (
    BadReplyError,
    Budget,
    BudgetError,
    Model,
    ModelError,
    RateLimitError,
    Reply,
    Turn,
)
from woodshed.core.records import Record

KEY = "sk-ant-" + "a1B2" * 10


class Mark(Record, frozen=True, kw_only=True):
    stars: Annotated[int, Meta(ge=1, le=5)]


@pytest.mark.parametrize(
    "reply",
    [
        '{"stars": 4}',
        'Sure!\n```json\n{"stars": 4}\n```\nAnything {else}?',
        'My mark is {"stars": "4"}.',
        '<think>{"stars": 1}?</think>{"stars": 4}',
    ],
)
def test_json_is_found_however_a_model_wraps_it(reply):
    assert Model(ScriptedBackend(reply)).ask("Mark it.", Mark) == Mark(stars=4)


def test_a_model_is_told_what_was_wrong_with_its_reply():
    backend = ScriptedBackend({"stars": 9}, {"stars": 5})
    assert Model(backend).ask("Mark it.", Mark).stars == 5
    assert "<= 5" in backend.requests[1].turns[-1].text


def test_a_reply_that_never_fits_is_an_error_of_its_own():
    with pytest.raises(BadReplyError, match="3 attempts: the reply was not valid JSON"):
        Model(ScriptedBackend('{"stars": ')).ask("Mark it.", Mark)


def test_a_choice_is_matched_by_whole_words():
    assert Model(ScriptedBackend("**no**, it is not")).choose("Is it?", ["Yes", "No"]).text == "No"
    with pytest.raises(BadReplyError):
        Model(ScriptedBackend("Nothing to say")).choose("Is it?", ["Yes", "No"])


def test_a_long_limit_is_reported_and_not_slept_through():
    model = Model(ScriptedBackend(RateLimitError("slow down", 3600)), sleep=pytest.fail)
    with pytest.raises(RateLimitError) as caught:
        model.write("Hello")
    assert caught.value.wait_seconds == 3600


@pytest.mark.parametrize("limit", [{"calls": 2}, {"tokens": 200}, {"usd": 0.15}])
def test_a_budget_is_shared_and_stops_the_job(limit):
    budget = Budget(**limit)
    backend = ScriptedBackend(Reply(text="hi", cost_usd=0.1) if "usd" in limit else "hi")
    for _ in range(2):
        Model(backend, budget=budget).write("Hello")
    with pytest.raises(BudgetError, match=f"max_{next(iter(limit))}"):
        Model(backend, budget=budget).write("Hello")
    assert len(backend.requests) == 2


def test_every_attempt_is_logged_without_secrets(workspace, cli, tmp_path):
    backend = ScriptedBackend(f"Not JSON, \x1b[2J{KEY}", {"stars": 3})
    model = open_model(workspace.context, backend, purpose="judge", subject="abc123")
    model.ask([Turn(text=f"Mark this 100% café, with {KEY}", images=(b"picture",))], Mark)

    second, first = cli("models", "--json").json
    assert (first["error"], second["error"]) == ("the reply was not valid JSON", None)
    assert (second["reply"]["usage"]["input_tokens"], second["images"]) == (100, 1)
    assert not any(KEY.encode() in each.read_bytes() for each in tmp_path.glob("data/*.db*"))
    assert len(cli("models", "--search", "100% café", "--about", "abc", "--json").json) == 2
    assert cli("models", "--search", "1_0", "--json").json == []
    assert "judge" in cli("models").out
    shown = cli("models", "show", first["id"][:6]).out
    assert "Mark this" in shown and "\x1b" not in shown
    assert "`woodshed models`" in cli("models", "show", "zzz", status=1).err


@pytest.mark.parametrize(
    ("name", "says"),
    [
        ("", "Set WOODSHED_MODEL"),
        ("gpt-5", "none of the models: anthropic"),
        ("openai", "`openai:NAME`"),
        ("anthropic:claude-haiku-4-5", "needs ANTHROPIC_API_KEY"),
        ("command:'oops", "cannot be read"),
    ],
)
def test_a_model_that_is_not_set_up_says_what_is_missing(cli, name, says):
    assert says in cli("models", "check", name, status=2).err


def test_a_cloned_repository_cannot_start_a_program(repo, cli):
    (repo / ".woodshed").mkdir()
    for name in ("command:touch ran", " Command :touch ran"):
        (repo / ".woodshed/settings.toml").write_text(f'[model]\nname = "{name}"\n')
        assert "cannot name a command" in cli("models", "check", status=2).err
    assert not (repo / "ran").exists()


def test_any_command_can_be_the_model(workspace, monkeypatch, cli):
    def command(code):
        return f'command:{sys.executable} -c "{code}"'

    shout = workspace.models.open(command("print(input().upper())"))
    assert shout.write("it's $(text)") == "IT'S $(TEXT)"
    monkeypatch.setenv("WOODSHED_MODEL", command("import json; print(json.dumps(dict(answer=5)))"))
    assert "gave a typed reply" in cli("models", "check").out

    for code, says in [("exit('no credit')", "no credit"), ("while 1: pass", "within 0.5 seconds")]:
        backend = workspace.models.open(command(code)).backend
        with pytest.raises(ModelError, match=says):
            Model(backend, seconds=0.5 if "while" in code else 60, attempts=1).write("Hello")
