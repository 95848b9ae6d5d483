"""One run of the built-in agent: ask the model for a command, run it, show it the result."""

import time

from msgspec.structs import replace

from woodshed.core.agents import Assignment
from woodshed.core.events import Event, ModelCall, Note, ToolCall, event_id
from woodshed.core.models import (
    Backend,
    BadReplyError,
    Exchange,
    Model,
    ModelError,
    RateLimitError,
    Turn,
)
from woodshed.core.records import now
from woodshed.integrations.agents.builtin import prompt, tools
from woodshed.integrations.agents.builtin.prompt import Step
from woodshed.integrations.agents.controls import opening, shell_call

MAX_STEPS = 20
_REMEMBERED_STEPS = 8


class Conversation:
    def __init__(self, assignment: Assignment, backend: Backend) -> None:
        self.assignment = assignment
        self.events: list[Event] = [opening(assignment)]
        self.steps_left = assignment.max_steps or MAX_STEPS
        self._backend = backend
        offered = tools.introduction(assignment, backend.name)
        self._system = prompt.system_turn(assignment.profile, assignment.workspace, offered)

    @property
    def seconds_left(self) -> float:
        return self.assignment.deadline - time.monotonic()

    def next_id(self) -> str:
        """For the event that is appended next."""
        return event_id("builtin", str(len(self.events)), self.assignment.run)

    def model(self) -> Model:
        """Its calls are recorded in the run, and end when the task's time does."""
        return Model(self._backend, log=self._record, seconds=min(self.seconds_left, 300))

    def shell(self, command: str, seconds: float | None = None) -> ToolCall:
        if (call := tools.intercept(self.assignment, command)) is None:
            # No program can be given a NUL, and a model's slip must not break the run.
            line = ["bash", "-c", command.replace("\0", "")]
            done = self.assignment.execute(line, seconds=seconds)
            call = shell_call(self.assignment, command, done)
        call = replace(call, id=self.next_id())
        self.events.append(call)
        return call

    def pursue(self, instruction: str) -> bool:
        """Lets the model work until it says that it is done. False if it never gets there."""
        examples = prompt.example_turns(self.assignment.profile, instruction)
        start = [self._system, *examples, Turn(text=instruction)]
        history: list[Turn] = []
        failed = None
        while self.steps_left > 0 and self.seconds_left > 0:
            self.steps_left -= 1
            step = self._decide([*start, *history[-2 * _REMEMBERED_STEPS :]])
            if step is None:
                return False
            if not step.command.strip():
                return True
            call = self.shell(step.command)
            if step.done and not call.failed:
                return True
            if call.failed and (call.command, call.output) == failed:
                return self._stop("The same command failed twice in a row, in the same way.")
            failed = (call.command, call.output) if call.failed else None
            history += [prompt.said(step), prompt.result_turn(call)]
        return self._stop("Out of time." if self.seconds_left <= 0 else "Out of steps.")

    def _decide(self, turns: list[Turn]) -> Step | None:
        """None where the agent has failed. A model that is broken or limited raises."""
        try:
            return self.model().ask(turns, Step, max_tokens=2048, seed=self.assignment.seed)
        except BadReplyError as error:
            self._stop(str(error))
        except ModelError as error:
            answered = any(isinstance(each, ModelCall) for each in self.events)
            if isinstance(error, RateLimitError) or self.seconds_left > 0 or not answered:
                raise
            self._stop("Out of time.")
        return None

    def _record(self, exchange: Exchange) -> None:
        if exchange.reply:
            self.events.append(
                ModelCall(
                    id=self.next_id(),
                    run=self.assignment.run,
                    at=exchange.at,
                    seconds=exchange.seconds,
                    usage=exchange.reply.usage,
                    model=exchange.model,
                    tools=() if exchange.error else ("shell",),
                )
            )

    def _stop(self, why: str) -> bool:
        run = self.assignment.run
        self.events.append(Note(id=self.next_id(), run=run, at=now(), topic="stopped", text=why))
        return False
