"""A tool's checks, in order. The first that does not pass ends them."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from statistics import median

from msgspec.structs import replace

from woodshed.core.components.tool import Tool
from woodshed.core.errors import UsageError
from woodshed.core.proposals import Checks
from woodshed.core.sandboxes import SandboxError
from woodshed.core.text import count, one_line
from woodshed.features.tools.records import Check, RecordedUse, Result, Step, call_text, shown
from woodshed.features.tools.runner import ToolRunner
from woodshed.features.tools.static import analyse

_BENCHMARK_CALLS = 3
_SLOW_SECONDS = 5
"""A longer call is not repeated for timing, since the noise is small beside it."""
_HEADROOM = 0.8


def check_tool(
    tool: Tool, runner: Callable[[], ToolRunner], uses: Sequence[RecordedUse] = ()
) -> tuple[Check, ...]:
    """No sandbox is opened for code that fails static analysis."""
    checks = [analyse(tool)]
    if checks[0].outcome is not Checks.PASSED:
        return tuple(checks)
    try:
        running = _Running(tool, runner(), uses)
        for step in (running.tests, running.replay, running.benchmark):
            checks.append(step())
            if checks[-1].outcome is Checks.FAILED:
                break
    except SandboxError as error:
        stuck = list(Step)[len(checks)]
        checks.append(Check(step=stuck, outcome=Checks.NOT_RUN, summary=str(error)))
    return tuple(checks)


@dataclass
class _Running:
    tool: Tool
    runner: ToolRunner
    uses: Sequence[RecordedUse]
    _replayed: list[tuple[Result, dict[str, object]]] = field(default_factory=list)

    def tests(self) -> Check:
        result = self.runner.test(self.tool)
        if not result.ok:
            return _check(Step.TESTS, "they did not finish", [result.text])
        failed = [f"{name}: {why}" for name, why in result.value.items() if why]
        total = len(result.value)
        summary = f"{total - len(failed)} of {total} passed in the sandbox"
        return _check(Step.TESTS, summary, failed if total else ["There are no tests."])

    def replay(self) -> Check:
        told = [found for use in self.uses for found in self._replay(use)]
        if not told and any(use.command for use in self.uses):
            why = "The recorded commands themselves fail here, in the sandbox, or print nothing."
            return _check(Step.REPLAY, "nothing to compare with", [why])
        if not told:
            summary = "no recorded uses or examples, so only its author has tested it"
            return Check(step=Step.REPLAY, outcome=Checks.EMPTY, summary=summary)
        problems = list(filter(None, told))
        summary = f"{len(told) - len(problems)} of {count(len(told), 'recorded use')} agree"
        if unusable := len(self.uses) - len(told):
            summary += f"; {unusable} more cannot be repeated here"
        return _check(Step.REPLAY, summary, problems)

    def benchmark(self) -> Check:
        """Of its slowest recorded use, or else of its tests."""
        slowest = max(self._replayed, key=lambda each: each[0].seconds, default=None)
        if slowest and slowest[0].seconds > _SLOW_SECONDS:
            results = [slowest[0]]
        else:
            results = [
                self.runner.call(self.tool, slowest[1]) if slowest else self.runner.test(self.tool)
                for _ in range(_BENCHMARK_CALLS)
            ]
        seconds = median(each.seconds for each in results)
        memory = max(each.memory_mb or 0 for each in results)
        problems = list({each.text for each in results if not each.ok})
        allowed = self.tool.allowance
        if seconds > allowed.seconds * _HEADROOM or memory > allowed.memory_mb * _HEADROOM:
            problems.append(f"It needs more than {_HEADROOM:.0%} of what a call may use.")
        what = "a call" if slowest else "for its tests"
        summary = f"{seconds:.2f} s {what}, the sandbox's start included, and {memory:.0f} MB"
        return _check(Step.BENCHMARK, summary, problems)

    def _replay(self, use: RecordedUse) -> Iterator[str]:
        """What is wrong, or an empty text. Nothing for a use that tells nothing today."""
        names = [each.name for each in self.tool.specification.arguments]
        if isinstance(use.arguments, dict):
            arguments = use.arguments
        elif len(use.arguments) <= len(names):
            arguments = dict(zip(names, use.arguments, strict=False))
        else:
            yield f"{self.tool.specification.signature} cannot take {shown(use.arguments)}."
            return
        try:
            got = self.runner.call(self.tool, arguments)
        except UsageError as error:
            yield str(error)
            return
        expected, steady = use.result, use.has_result
        if use.command and not (steady and got.value == expected):
            # The project has moved on since, so the command as it was typed runs beside the tool.
            typed = self._as_typed(use.command)
            if not typed.ok or not (typed.value.strip() or typed.changed or "&&" in use.command):
                return
            expected = typed.value
            steady = got.value == expected or self._as_typed(use.command).value == expected
        call = call_text(self.tool.name, arguments)
        if not got.ok:
            yield f"{call}: {one_line(got.text, 300)}"
        elif steady and not _same(got.value, expected, loose=bool(use.command)):
            yield f"{call} gave {shown(got.value)}, not {shown(expected)}."
        else:
            self._replayed.append((got, arguments))
            yield ""

    def _as_typed(self, command: str) -> Result:
        source = (
            "import subprocess\n"
            "def typed():\n"
            f"    ran = subprocess.run(['bash', '-c', {command!r}], capture_output=True)\n"
            f"    assert {'not ran.returncode' if '&&' in command else 'ran.stdout'}\n"
            "    return (ran.stdout + ran.stderr).decode(errors='replace')\n"
        )
        told = replace(self.tool.specification, name="typed", arguments=(), returns="str")
        return self.runner.call(replace(self.tool, specification=told, source=source), {})


def _same(got: object, expected: object, loose: bool) -> bool:
    if isinstance(got, float) and isinstance(expected, int | float):
        return math.isclose(got, expected, rel_tol=1e-6)
    if loose:
        durations = re.compile(r"\d[\d.]* ?m?s\b")
        return durations.sub("", str(got)) == durations.sub("", str(expected))
    return got == expected and isinstance(got, bool) == isinstance(expected, bool)


def _check(step: Step, summary: str, problems: Sequence[str]) -> Check:
    outcome = Checks.FAILED if problems else Checks.PASSED
    return Check(step=step, outcome=outcome, summary=summary, problems=tuple(problems))
