from itertools import count

import pytest
from support.simulated import Simulated, tasks
from support.teaching import drafted, teach

from woodshed import Terms, Workspace
from woodshed.core.components import Lesson
from woodshed.core.components.guard import Guard
from woodshed.core.proposals import Author, Checks, Proof, Risk

_numbers = count()
PROVEN = {"evidence": Proof.IMPROVED, "regression": Checks.PASSED}


def new_lesson():
    number = next(_numbers)
    return Lesson(id=f"lesson{number}", text=f"Mind rule {number}.")


def goes_live(workspace, component=None, **fields):
    key = drafted(workspace, component or new_lesson(), **PROVEN | fields)
    workspace.autonomy.admit(key)
    return workspace.proposals.get(key).status == "applied"


def test_it_is_off_by_default_and_has_to_be_earned(cli, workspace):
    teach(workspace, new_lesson())
    assert not goes_live(workspace)
    assert "not yet earned" in cli("profiles", "autonomy", "--after", "2").out
    assert not goes_live(workspace)
    teach(workspace, new_lesson())
    assert goes_live(workspace)
    assert cli("profiles", "autonomy", "--json").json["approvals"] == 2
    cli("profiles", "autonomy", "--off")
    assert not goes_live(workspace)


@pytest.fixture
def trusted(workspace):
    workspace.autonomy.allow(after=1)
    return teach(workspace, new_lesson())


@pytest.mark.usefixtures("trusted")
@pytest.mark.parametrize(
    "fields",
    [
        {"evidence": Proof.NO_WORSE},
        {"evidence": Proof.UNTESTED},
        {"regression": Checks.NOT_RUN},
        {"risk": Risk.MEDIUM},
        {"author": Author.AGENT},
        {"profile": "personal"},
        {"component": Guard(id="g", avoid="npm test", use="pnpm test", error="no")},
    ],
)
def test_all_else_waits_for_a_person(workspace, fields):
    assert not goes_live(workspace, **fields)


@pytest.mark.usefixtures("trusted")
def test_an_agents_call_sets_nothing_off(monkeypatch):
    monkeypatch.setenv("CLAUDECODE", "1")
    with Workspace() as workspace:
        key = drafted(workspace, new_lesson(), **PROVEN)
        workspace.autonomy.admit(key)
        assert workspace.proposals.get(key).status == "pending"


@pytest.mark.usefixtures("trusted")
def test_a_trial_applies_it_and_a_rollback_withdraws_the_trust(workspace, monkeypatch):
    lesson = new_lesson()
    key = drafted(workspace, lesson)
    agent = Simulated(lambda taught, task: taught)
    play = agent.run
    monkeypatch.setattr(
        agent,
        "run",
        lambda profile, task, **options: play(
            profile if lesson in profile.components else type(profile)(name=""), task, **options
        ),
    )
    trial = agent.trials(workspace).prove(key, Terms(agent="idle", tasks=tasks(12)))
    assert "applied automatically" in trial.note
    assert lesson in workspace.profiles.get().lessons

    workspace.proposals.rollback(key)
    workspace.proposals.reopen(key)
    assert not goes_live(workspace)
    teach(workspace, new_lesson())
    assert workspace.autonomy.admit(key) is None
    assert goes_live(workspace)
