"""A model specifies a tool, writes its function and tests, and repairs what the checks find.

Rules write everything else, so that a small model has little to get wrong.
"""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Literal, get_args

from msgspec import Meta
from msgspec.structs import replace

from woodshed.core.components.tool import Access, Argument, Specification, Tool
from woodshed.core.models import Model, Turn
from woodshed.core.proposals import Checks
from woodshed.core.records import Record
from woodshed.core.text import excerpt, one_line
from woodshed.features.tools import modules
from woodshed.features.tools.modules import UnusableError
from woodshed.features.tools.records import Check, RecordedUse, Step, ToolRequest, fits

REPAIR_ROUNDS = 2
_REPAIR_TEMPERATURE = 0.5

_Type = Literal["str", "int", "float", "bool", "list[str]", "list[int]", "list[float]"]
_Table = Literal["dict[str, int]", "dict[str, str]"]
_Name = Annotated[str, Meta(min_length=1, max_length=40)]


class _Argument(Record, frozen=True, kw_only=True):
    name: _Name
    type: _Type


class _Outline(Record, frozen=True, kw_only=True):
    name: _Name
    arguments: Annotated[list[_Argument], Meta(max_length=6)]
    returns: _Type | _Table
    files: Literal["none", "read", "write"]


_SPECIFY = (
    "Name a Python function for the request, and give its arguments and its return type. "
    "`files` says whether it must read or write the project's files."
)
_WRITE = (
    "Write the Python function, with the standard library only. Paths are relative to the "
    "current folder. Never use the network or a shell. Reply with code alone."
)
_TEST = (
    "Write three assert statements that test the Python function, one of them on an edge case. "
    "A test that needs files is a `test_` function that first writes them in the current folder. "
    "Reply with code alone."
)
_SHOWN = (
    (
        Specification(
            name="shorten",
            description="Shorten a text to at most a given number of characters.",
            arguments=(Argument(name="text", type="str"), Argument(name="limit", type="int")),
        ),
        "return text[:limit]",
        'assert shorten("abcdef", 2) == "ab"\nassert shorten("hi", 5) == "hi"\n'
        'assert shorten("", 3) == ""',
    ),
    (
        Specification(
            name="count_negative",
            description="Count the negative numbers in a list of integers.",
            arguments=(Argument(name="numbers", type="list[int]"),),
            returns="int",
        ),
        "return sum(1 for number in numbers if number < 0)",
        "assert count_negative([-1, 2, -3]) == 2\nassert count_negative([4]) == 0\n"
        "assert count_negative([]) == 0",
    ),
)
"""Worked examples: a small model copies a form better than it follows a description of one."""


class Written(Record, frozen=True, kw_only=True):
    tool: Tool
    checks: tuple[Check, ...]
    repairs: int
    dropped: tuple[str, ...] = ()
    """What the model's own tests claimed, and its function never met."""


@dataclass
class Writer:
    model: Model
    check: Callable[[Tool], tuple[Check, ...]]

    def write(self, request: ToolRequest) -> Written:
        told = _shaped(self._specify(request.text), request.examples)
        told = replace(told, access=request.access or told.access)
        source = self._function(told)
        written = self._settle(told, source, self._tests(told))
        return self._without_disputed_tests(written) if request.examples else written

    def mend(self, tool: Tool, failures: Sequence[str]) -> Written:
        """Its specification and its tests stay as they are."""
        told = tool.specification
        source = self._function(told, (tool.source, failures))
        return self._settle(told, source, tool.tests, like=tool)

    def _settle(
        self, told: Specification, source: str, tests: str, like: Tool | None = None
    ) -> Written:
        """A failed replay is final. Told of it, the model would be writing to its examiner."""
        repairs, blamed_code = 0, False
        while True:
            tool = modules.tool_of(source, tests, told.access)
            tool = replace(like, source=tool.source, cautions=()) if like else tool
            checks = self.check(tool)
            last = checks[-1]
            mendable = last.outcome is Checks.FAILED and last.step in (Step.STATIC, Step.TESTS)
            if not mendable or repairs == REPAIR_ROUNDS:
                return Written(tool=tool, checks=checks, repairs=repairs)
            repairs += 1
            # When a test fails, either may be wrong: the function is doubted first.
            in_tests = all(each.startswith("test_tool.py") for each in last.problems)
            if not like and (in_tests or (last.step is Step.TESTS and blamed_code)):
                tests = self._tests(told, seed=repairs)
            else:
                source = self._function(told, (source, last.problems), seed=repairs)
                blamed_code = last.step is Step.TESTS

    def _without_disputed_tests(self, written: Written) -> Written:
        """Small models write wrong tests for right code. The examples decide, and the reviewer
        is told what was dropped."""
        tool, last = written.tool, written.checks[-1]
        if last.step is not Step.TESTS or last.outcome is not Checks.FAILED:
            return written
        failed = {each.partition(":")[0] for each in last.problems}
        tests, dropped = modules.split_tests(tool.tests, failed)
        if not dropped or f"{tool.name}(" not in tests:
            return written
        tool = modules.tool_of(tool.source, tests, tool.specification.access)
        return replace(written, tool=tool, checks=self.check(tool), dropped=tuple(dropped))

    def _specify(self, request: str) -> Specification:
        turns = [Turn(role="system", text=_SPECIFY)]
        for shown, _, _ in _SHOWN:
            listed = [{"name": each.name, "type": each.type} for each in shown.arguments]
            outline = {"name": shown.name, "arguments": listed, "returns": shown.returns}
            turns += _exchange(shown.description, json.dumps(outline | {"files": shown.access}))
        said = self.model.ask([*turns, Turn(text=request)], _Outline, max_tokens=400)
        named = {modules.identifier(each.name, "value"): each.type for each in said.arguments}
        return Specification(
            name=modules.identifier(said.name, "requested_tool"),
            description=one_line(request, 1000),
            arguments=tuple(Argument(name=name, type=kind) for name, kind in named.items()),
            returns=said.returns,
            access=Access(said.files),
        )

    def _function(
        self,
        told: Specification,
        failed: tuple[str, Sequence[str]] | None = None,
        seed: int | None = None,
    ) -> str:
        turns = [Turn(role="system", text=_WRITE)]
        for shown, body, _ in _SHOWN:
            turns += _exchange(modules.heading(shown), _fenced(f"def {shown.signature}:", body))
        turns.append(Turn(text=modules.heading(told)))
        if failed:
            found = excerpt("\n".join(failed[1][:5]), 1500)
            again = f"That is wrong:\n{found}\nWrite the function again, correctly."
            turns += [Turn(role="assistant", text=_fenced(failed[0])), Turn(text=again)]
        return self._send(turns, seed, lambda reply: modules.completed(told, reply))

    def _tests(self, told: Specification, seed: int | None = None) -> str:
        """From the specification alone, so that they do not copy the function's mistakes."""
        turns = [Turn(role="system", text=_TEST)]
        for shown, _, tests in _SHOWN:
            turns += _exchange(_ask_for_tests(shown), _fenced(tests))

        def read(reply: str) -> str:
            if f"{told.name}(" not in (tests := modules.tests_in(reply)):
                raise UnusableError(f"no test calls {told.name}")
            return tests

        return self._send([*turns, Turn(text=_ask_for_tests(told))], seed, read)

    def _send(self, turns: list[Turn], seed: int | None, read: Callable[[str], str]) -> str:
        temperature = _REPAIR_TEMPERATURE if seed else 0.0
        request = self.model.request(turns, temperature=temperature, seed=seed, max_tokens=1200)
        return self.model.send(request, lambda reply: read(reply.text))


def _shaped(told: Specification, examples: Sequence[RecordedUse]) -> Specification:
    """Examples settle the number of arguments and their types. Their values stay unseen."""
    if not examples:
        return told
    arguments = []
    for place, values in enumerate(zip(*(each.arguments for each in examples), strict=False)):
        spare = Argument(name=f"value{place + 1}", type="str")
        argument = told.arguments[place] if place < len(told.arguments) else spare
        arguments.append(replace(argument, type=_fitting(argument.type, values)))
    returns = _fitting(told.returns, [each.result for each in examples])
    return replace(told, arguments=tuple(arguments), returns=returns)


def _fitting(preferred: str, values: Sequence[object]) -> str:
    plain = (preferred, *get_args(_Type), *get_args(_Table))
    types = (*plain, *(f"{each} | None" for each in plain))
    return next((each for each in types if all(fits(v, each) for v in values)), preferred)


def _ask_for_tests(told: Specification) -> str:
    """Shown a bare heading, a small model writes the function instead."""
    return f"`{told.signature}`: {told.description}\nWrite three asserts that call {told.name}."


def _exchange(asked: str, answer: str) -> list[Turn]:
    return [Turn(text=asked), Turn(role="assistant", text=answer)]


def _fenced(*lines: str) -> str:
    return "```python\n" + "\n    ".join(lines).rstrip() + "\n```"
