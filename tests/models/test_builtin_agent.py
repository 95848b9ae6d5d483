"""The built-in agent in a real sandbox, with the model scripted."""

import pytest
from support.parts import need
from support.scripted_model import ScriptedBackend

from woodshed.context.practice import open_runner
from woodshed.core.attempts import Ending
from woodshed.core.components import Lesson
from woodshed.core.components.example import Example, Solved
from woodshed.core.errors import WoodshedError
from woodshed.core.events import ToolCall
from woodshed.core.models import ModelError, RateLimitError
from woodshed.core.profiles import Profile
from woodshed.core.tasks import Task, script

pytestmark = pytest.mark.slow

TASK = Task(id="t", instruction="Make the file out.", tests=(script("test.sh", "test -f out"),))


@pytest.fixture
def play(workspace, monkeypatch):
    def run(*replies, components=(), **options):
        backend = ScriptedBackend(*replies)
        target = "woodshed.integrations.agents.builtin.agent.backend_named"
        monkeypatch.setattr(target, lambda *_: backend)
        try:
            runner = open_runner(workspace.context, lambda _: False)
        except WoodshedError as error:
            need(False, str(error))
        with runner:
            profile = Profile(name="p", agent="builtin", components=components)
            return runner.run(profile, TASK, **options), backend.requests

    return run


def step(command, done=True):
    return {"command": command, "done": done}


def test_it_sees_each_result_and_goes_on_after_a_failure(play):
    attempt, asked = play(step("echo $((6 * 7))", False), step("tuoch out"), step("touch out"))
    assert attempt.passed and attempt.usage.input_tokens == 300
    assert asked[1].turns[-1].text == "Exit status 0.\n42"
    assert "tuoch: command not found" in asked[2].turns[-1].text


def test_it_is_shown_its_lessons_and_only_similar_examples(play):
    like = Solved(request="Make the file in.", solution="touch in")
    unlike = Solved(request="Deploy to staging.", solution="./deploy")
    taught = Lesson(id="l", text="Never use sudo."), Example(id="e", solved=(like, unlike))
    _, [asked] = play(step("touch out"), components=taught)
    assert asked.turns[0].text.count("Never use sudo.") == 1
    shown = [like.request, '{"command": "touch in", "done": true}', TASK.instruction]
    assert [turn.text for turn in asked.turns[1:]] == shown


@pytest.mark.parametrize(
    ("reply", "calls"), [(step("ls", False), 5), (step("false"), 2), ("Eh?", 0)]
)
def test_getting_nowhere_is_the_agents_failure(play, reply, calls):
    attempt, _ = play(reply, max_steps=5)
    assert attempt.ending is Ending.FAILED
    assert sum(isinstance(each, ToolCall) for each in attempt.events) == calls


def test_a_broken_or_limited_model_is_not(play):
    assert play(ModelError("no such model"))[0].ending is Ending.BROKEN
    limited, _ = play(RateLimitError("slow down", 900))
    assert (limited.ending, limited.retry_after) == (Ending.LIMITED, 900)
