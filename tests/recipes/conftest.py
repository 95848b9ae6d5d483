"""Teams of scripted models. They test the plumbing; `test_training.py` has the real thing."""

import json

import pytest
from support.scripted_model import ScriptedBackend

from woodshed.context import models

YES = {"shouldTrain": True, "reasoning": "It keeps getting these wrong.", "method": "rag"}
CAPTURE = [{"command": "ai/generate"}, {"command": "genome/capture-interaction"}]


class Team:
    """Each role is played by the scripted model of its own name."""

    def __init__(self, workspace, folder):
        self.workspace, self.folder, self.backends = workspace, folder, {}

    def script(self, role, *replies):
        self.backends[role] = ScriptedBackend(*replies)
        return self.backends[role]

    def teacher(self, role="coach", decision=None, says="fine", picks="A"):
        def reply(request):
            if request.schema:
                return YES | (decision or {})
            return (picks(request) if callable(picks) else picks) if request.choices else says

        return self.script(role, reply)

    def write(self, pipeline, roles=None, dynamics=None, practice=2, **more):
        roles = roles or {"pupil": "student", "coach": "teacher"}
        roles = {k: {"type": v} if isinstance(v, str) else v for k, v in roles.items()}
        exercises = [{"prompt": f"Question {n}", "expect": "fine"} for n in range(practice)]
        recipe = {
            "teamDynamics": {
                "roles": {name: {"model": f"x:{name}"} | role for name, role in roles.items()},
                **(dynamics or {}),
            },
            "pipeline": pipeline,
            "exercises": exercises,
            "training": {"thresholds": {"conversation": 2}},
        } | more
        path = self.folder / "team.json"
        path.write_text(json.dumps(recipe))
        return path

    def run(self, *arguments, chat=None, **options):
        return self.workspace.recipes.run(self.write(*arguments, **options), seed=1, chat=chat)

    def examples(self, role="pupil"):
        return self.workspace.examples.list(f"team.{role}")


@pytest.fixture
def team(workspace, repo, monkeypatch):
    made = Team(workspace, repo)

    def named(name, _environment):
        role = name.partition(":")[2]
        return made.backends.get(role) or made.script(role, f"{role} says so")

    monkeypatch.setattr(models, "backend_named", named)
    return made


@pytest.fixture
def capture():
    return list(CAPTURE)


@pytest.fixture
def coached():
    """Generate, observe, decide, train."""
    feedback = {"feedbackRole": "coach", "qualityScore": "{{seen.quality}}"}
    return [
        *CAPTURE,
        {"command": "ai/observe-student-response", "outputTo": "seen"},
        {"command": "genome/capture-feedback", "params": feedback},
        {"command": "ai/should-trigger-training", "outputTo": "plan"},
        {"command": "genome/batch-micro-tune", "condition": "plan && plan.shouldTrain"},
    ]
