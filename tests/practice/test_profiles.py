"""`profiles create`."""

import pytest


def test_a_profile_is_made_once_and_can_start_from_the_projects(cli, lesson):
    cli("review", lesson.id, "--approve")
    cli("apply", lesson.id)
    made = cli("profiles", "create", "rival", "--agent", "claude", "--like", "app", "--json").json
    assert (made["agent"], len(made["components"])) == ("claude-code", 1)
    assert "Played by claude-code" in cli("profiles", "show", "rival").out
    assert "already" in cli("profiles", "create", "rival", "--agent", "idle", status=2).err


def test_any_command_can_be_the_agent(cli):
    made = cli("profiles", "create", "mine", "--agent", "my-agent {instruction}", "--json").json
    assert (made["agent"], made["command"]) == ("command", "my-agent {instruction}")


@pytest.mark.parametrize(
    ("name", "agent", "error"),
    [
        ("a", "codx", "none of the agents"),
        ("a", "", "none of the agents"),
        ("a", "run 'unclosed", "cannot be read"),
        ("a", "agent --key sk-ant-api03-" + "aB3x" * 12, "hold a secret"),
        ("personal", "idle", "already"),
        ("../up", "idle", "cannot name"),
    ],
)
def test_bad_input_is_named_and_makes_nothing(cli, name, agent, error):
    assert error in cli("profiles", "create", name, "--agent", agent, status=2).err
    assert cli("profiles", "--json").json == []
