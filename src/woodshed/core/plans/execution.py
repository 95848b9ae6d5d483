"""Follows a plan, step by step. It decides what comes next, and the agent carries it out."""

from collections.abc import Mapping
from typing import Protocol

from woodshed.core.components.plan import Parameter, Plan, Step
from woodshed.core.events import Status, ToolCall
from woodshed.core.plans.parameters import fill, value_in


class Executor(Protocol):
    def run(self, command: str) -> ToolCall:
        """Runs a shell command and records the call."""

    def work(self, instruction: str) -> bool:
        """Has the model do a step that is no fixed command. False if it could not."""

    def value(self, parameter: Parameter) -> str | None:
        """Asks the model for a value that no rule could read from the request."""

    def wait(self, seconds: float) -> None: ...

    def log(self, plan: str, step: str, status: Status, detail: str) -> None:
        """Records a `PlanStep`."""


def follow(plan: Plan, request: str, executor: Executor) -> bool:
    """Whether every step succeeded. It stops at the first that did not."""
    arguments = {}
    for parameter in plan.parameters:
        value = value_in(request, parameter) or executor.value(parameter)
        if not value or value.startswith("-"):
            executor.log(plan.id, "parameters", Status.FAILURE, f"no value for {parameter.name}")
            return False
        arguments[parameter.name] = value
    for step in plan.steps:
        done, detail = _take(step, arguments, executor)
        executor.log(plan.id, step.name, Status.SUCCESS if done else Status.FAILURE, detail)
        if not done:
            return False
    return True


def _take(step: Step, arguments: Mapping[str, str], executor: Executor) -> tuple[bool, str]:
    for precondition in step.preconditions:
        needed = fill(precondition.command, arguments)
        if executor.run(needed).failed:
            return False, f"its precondition failed: {needed}"
    if step.command is None:
        return executor.work(step.name), "left to the model"
    command = fill(step.command, arguments)
    fault = _fault(step, executor.run(command))
    for retry in range(step.retries):
        if fault:
            executor.wait(step.backoff_seconds * 2**retry)
            fault = _fault(step, executor.run(command))
    if fault and step.fallback:
        command = fill(step.fallback, arguments)
        fault = _fault(step, executor.run(command))
    return not fault, f"{command}: {fault}" if fault else command


def _fault(step: Step, call: ToolCall) -> str | None:
    output = call.output or ""
    if call.failed:
        return "it timed out" if call.status is Status.TIMEOUT else f"exit status {call.exit_code}"
    if step.forbids and step.forbids in output:
        return f"its output holds {step.forbids!r}"
    if step.expects and step.expects not in output:
        return f"its output lacks {step.expects!r}"
    return None
