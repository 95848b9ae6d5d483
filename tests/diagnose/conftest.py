import pytest
from support.transcripts import Claude


@pytest.fixture
def diagnose(workspace, repo, logs):
    """Plays each script in a run of its own, and returns the ranked findings."""

    def play(*scripts, client=Claude):
        for day, script in enumerate(scripts, 1):
            run = client(repo, day).user("go")
            script(run)
            run.save(logs)
        return [each for each in workspace.improve().findings if each.detector == "failure"]

    return play


@pytest.fixture
def listed(diagnose, workspace):
    """Minor findings too."""

    def play(*scripts):
        diagnose(*scripts)
        return [each for each in workspace.findings.list() if each.detector == "failure"]

    return play
