"""Has the built-in agent follow the plan that fits its task, and log each step."""

import time
from dataclasses import dataclass, field
from random import Random
from typing import Annotated

from msgspec import Meta

from woodshed.core.components.plan import Parameter, Plan
from woodshed.core.events import PlanStep, Status, ToolCall
from woodshed.core.models import BadReplyError
from woodshed.core.plans.choice import choose
from woodshed.core.plans.execution import follow
from woodshed.core.records import Record, now
from woodshed.core.text import excerpt
from woodshed.integrations.agents.builtin.conversation import Conversation


class _Value(Record, frozen=True, kw_only=True):
    value: Annotated[str, Meta(max_length=200)]


def solve(conversation: Conversation) -> None:
    """The model takes over where there is no plan, where it fails, and where it is only a part."""
    assignment = conversation.assignment
    plans = [each for each in assignment.profile.components if isinstance(each, Plan)]
    random = Random(
        None if assignment.seed is None else f"{assignment.seed} {assignment.instruction}"
    )
    plan = choose(plans, assignment.instruction, assignment.plan_scores, random)
    if plan is None:
        conversation.pursue(assignment.instruction)
        return
    hands = _Hands(conversation)
    finished = follow(plan, assignment.instruction, hands)
    if not (finished and any(step.command is None for step in plan.steps)):
        hands.work("Do what is left of the task, if anything is.")


@dataclass
class _Hands:
    conversation: Conversation
    calls: list[ToolCall] = field(default_factory=list)

    def run(self, command: str) -> ToolCall:
        self.calls.append(self.conversation.shell(command))
        return self.calls[-1]

    def work(self, instruction: str) -> bool:
        done = [
            f"$ {call.command}\n{excerpt(call.output or '', 600)}\n[{call.status}]"
            for call in self.calls
        ]
        so_far = ["Already run:", *done] if done else []
        return self.conversation.pursue(
            "\n".join([self.conversation.assignment.instruction, "", *so_far, instruction])
        )

    def value(self, parameter: Parameter) -> str | None:
        about = parameter.description or parameter.name
        question = (
            f"Task: {self.conversation.assignment.instruction}\n"
            f"A command needs a value: {about}. For other tasks it was "
            f"{', '.join(parameter.examples)}. Give the value for this task."
        )
        try:
            return self.conversation.model().ask(question, _Value, max_tokens=100).value.strip()
        except BadReplyError:
            return None

    def wait(self, seconds: float) -> None:
        time.sleep(max(0, min(seconds, self.conversation.seconds_left)))

    def log(self, plan: str, step: str, status: Status, detail: str) -> None:
        conversation = self.conversation
        conversation.events.append(
            PlanStep(
                id=conversation.next_id(),
                run=conversation.assignment.run,
                at=now(),
                status=status,
                plan=plan,
                step=step,
                detail=detail,
            )
        )
