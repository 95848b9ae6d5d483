"""The two agents that test a task: one that must pass it, and one that must not."""

from woodshed.core.agents import Assignment, Setting, Work
from woodshed.core.errors import WoodshedError
from woodshed.core.events import Action, Actor, Message, Status, ToolCall, event_id
from woodshed.core.records import now
from woodshed.core.sandboxes import Execution, Mount


class Idle:
    name = "idle"

    def __init__(self, setting: Setting) -> None:
        """It needs nothing."""

    def work(self, assignment: Assignment) -> Work:
        return Work(events=[opening(assignment)])


class Oracle:
    name = "oracle"

    def __init__(self, setting: Setting) -> None:
        """It needs nothing but each task's solution."""

    def work(self, assignment: Assignment) -> Work:
        solution = assignment.solution
        if solution is None or not (solution / "solve.sh").is_file():
            raise WoodshedError("The task has no solution/solve.sh for `oracle` to run.")
        asked = opening(assignment)
        done = assignment.execute(
            ["bash", "/solution/solve.sh"], mounts=[Mount(solution, "/solution")]
        )
        return Work(events=[asked, shell_call(assignment, "bash /solution/solve.sh", done)])


def opening(assignment: Assignment) -> Message:
    return Message(
        id=event_id("message", "instruction", assignment.run),
        run=assignment.run,
        at=now(),
        actor=Actor.USER,
        text=assignment.instruction,
    )


def shell_call(assignment: Assignment, command: str, done: Execution) -> ToolCall:
    """For an agent whose whole work is one command."""
    return ToolCall(
        id=event_id("call", "whole", assignment.run),
        run=assignment.run,
        at=now(),
        tool="shell",
        action=Action.SHELL,
        command=command,
        output=done.output,
        exit_code=done.exit_code,
        seconds=done.seconds,
        status=Status.TIMEOUT if done.timed_out else Status.SUCCESS if done.ok else Status.FAILURE,
    )
