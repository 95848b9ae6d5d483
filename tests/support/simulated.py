"""A stand-in for the sandbox and its agent, for tests of what trials do with the results."""

import itertools
from contextlib import nullcontext

from woodshed.core.attempts import Attempt, Ending
from woodshed.core.events import Action, ModelCall, Status, ToolCall, Usage
from woodshed.core.tasks import Split, Task
from woodshed.features.trials.api import Trials

MISTAKE = {"command": "npm test", "output": 'npm error Missing script: "test"', "exit_code": 1}
REMEDY = {"command": "pnpm vitest run", "output": "Tests  12 passed (12)", "exit_code": 0}


def tasks(number, name="task", split=Split.HELD_OUT, **fields):
    return [
        Task(id=f"{name}-{n}", instruction=f"Do {name} {n}.", tests=(), split=split, **fields)
        for n in range(number)
    ]


def played(passed, *calls, tokens=1000):
    """What `behave` returns for a run with these shell calls."""
    usage = Usage(output_tokens=tokens)
    events = [ModelCall(id="model", run="", usage=usage)] + [
        ToolCall(
            id=f"call-{n}",
            run="",
            tool="Bash",
            action=Action.SHELL,
            status=Status.FAILURE if call["exit_code"] else Status.SUCCESS,
            **call,
        )
        for n, call in enumerate(calls)
    ]
    ending = Ending.PASSED if passed else Ending.FAILED
    return {"ending": ending, "events": tuple(events), "usage": usage}


class Simulated:
    """`behave(taught, task)` returns whether the run passed, or the fields of its attempt."""

    def __init__(self, behave):
        self.behave = behave
        self.calls = []
        self._numbers = itertools.count()

    def prepare(self, profile, tasks):
        pass

    def run(self, profile, task, *, max_steps=None, seed=None):
        taught = bool(profile.components)
        self.calls.append((taught, task.id, max_steps))
        result = self.behave(taught, task)
        fields = result if isinstance(result, dict) else played(result)
        return Attempt(run=f"run-{next(self._numbers)}", task=task.id, **fields)

    def trials(self, workspace):
        return Trials(workspace.context, lambda context, confirm: nullcontext(self))
