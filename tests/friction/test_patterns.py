import re

import pytest
from support.parts import ROOT

MANUAL = (ROOT / "docs/reference/detectors.md").read_text("utf-8")
DOCUMENTED = re.findall(r"(?s)```toml\n(.*?)```", MANUAL)[-2:]
HEAD = 'title = "t"\nrecommendation = "r"\n'


@pytest.fixture
def pattern(repo):
    def write(name, text):
        path = repo / ".woodshed/patterns" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)

    return write


def restarts(run, day):
    for _ in range(3):
        run.edit().bash("docker compose restart api", "ok")


def test_the_documented_pattern_finds_and_proposes(pattern, found, workspace):
    pattern("restarts.toml", DOCUMENTED[0])
    finding = found(restarts)["restarts"]
    assert finding.title == "`docker compose restart api` is needed again and again"
    assert workspace.improve().proposals[0].finding == finding.id


def test_a_changed_condition_scans_old_runs_again(pattern, found, cli):
    pattern("mine.toml", HEAD + "[when]\ncommand = 'kubectl'")
    assert found(restarts) == {}
    pattern("mine.toml", HEAD + "[when]\ncommand = 'docker'")
    assert [each["detector"] for each in cli("diagnose", "--json").json] == ["mine"]


@pytest.mark.parametrize(
    "text, fires",
    [
        ("[after]\ntool = 'Edit'", True),
        ("[after]\nstatus = 'failure'", False),
        ("[reset_by]\ntool = 'Edit'", False),
        ("[reset_by]\nevent = 'message'", True),
        ("min_seconds = 60", False),
        ("status = ['success', 'timeout']", True),
    ],
)
def test_conditions(pattern, found, text, fires):
    pattern("mine.toml", f"{HEAD}threshold = 3\n[when]\ncommand = 'docker'\n{text}")
    assert ("mine" in found(restarts)) == fires


def test_a_built_in_detector_is_tuned_or_switched_off(pattern, found, cli):
    pattern("repeated-command.toml", DOCUMENTED[1])
    assert found(lambda run, day: [run.bash("gh pr checks", "pending") for _ in range(5)]) == {}
    pattern("repeated-command.toml", 'severity = "High"')
    assert [each["severity"] for each in cli("diagnose", "--json").json] == ["high"]
    pattern("repeated-command.toml", "enabled = false")
    assert cli("diagnose", "--json").json == []


@pytest.mark.parametrize(
    "name, text, cause",
    [
        ("a.toml", HEAD + "treshold = 2\n[when]", "did you mean `threshold`"),
        ("a.toml", HEAD + "window = 'soon'\n[when]", "such as"),
        ("a.toml", HEAD + "[when]\ncommand = '('", "regular expression"),
        ("a.toml", HEAD + '[when]\ncommand = "\\bmake"', "single quotes"),
        ("a.toml", HEAD + "[when]\ntext = 'x'", "needs `event`"),
        ("a.toml", "[when]", "needs `title`, `recommendation`"),
        ("a.yaml", "title: t", "TOML"),
        ("workaround.toml", "[when]", "is built in"),
    ],
)
def test_a_mistake_is_named_with_its_file(pattern, cli, name, text, cause):
    pattern(name, text)
    error = cli("diagnose", status=1).err
    assert name in error and cause in error
