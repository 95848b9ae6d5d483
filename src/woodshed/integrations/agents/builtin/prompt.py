"""What the built-in agent's model reads, and the form in which it replies."""

import json
import re
from pathlib import Path

from woodshed.core.components.example import Example
from woodshed.core.events import Status, ToolCall
from woodshed.core.examples import most_alike
from woodshed.core.models import Turn
from woodshed.core.profiles import Profile
from woodshed.core.records import Record
from woodshed.core.text import excerpt

_ROLE = (
    "You do tasks in a code repository, with one shell command at a time. Reply in JSON. "
    '"command" is the command to run, or empty if nothing is left to do. '
    '"done" is true if that command finishes the task, and false if you need to see its output.'
)
_INSTRUCTION_CHARS = 6000
_OUTPUT_CHARS = 2000


class Step(Record, frozen=True, kw_only=True):
    command: str
    done: bool


def said(step: Step) -> Turn:
    """Spaced as the local model is made to write it."""
    fields = {"command": step.command, "done": step.done}
    return Turn(role="assistant", text=json.dumps(fields, ensure_ascii=False))


def system_turn(profile: Profile, workspace: Path, tools: str = "") -> Turn:
    instructions = _instructions(workspace / "AGENTS.md")
    lessons = [
        f"- {lesson.text}"
        for lesson in profile.lessons
        if _reaches_us(lesson.agents) and lesson.text not in instructions
    ]
    parts = (_ROLE, tools, instructions, "\n".join(lessons))
    return Turn(role="system", text="\n\n".join(filter(None, parts)))


def example_turns(profile: Profile, instruction: str) -> list[Turn]:
    """As turns of the conversation, the best one last: small models copy what is nearest."""
    solved = [
        (each.request, each.solution)
        for example in profile.components
        if isinstance(example, Example) and _reaches_us(example.agents)
        for each in example.solved
    ]
    return [
        turn
        for request, solution in reversed(most_alike(instruction, solved))
        for turn in (Turn(text=request), said(Step(command=solution, done=True)))
    ]


def result_turn(call: ToolCall) -> Turn:
    ending = "It timed out." if call.status is Status.TIMEOUT else f"Exit status {call.exit_code}."
    return Turn(text=f"{ending}\n{excerpt(call.output or '', _OUTPUT_CHARS)}".strip())


def _reaches_us(agents: tuple[str, ...]) -> bool:
    return not agents or "builtin" in agents


def _instructions(path: Path) -> str:
    """A task's link must not lead us to a file of the host."""
    if not (path.is_file() and path.resolve().is_relative_to(path.parent.resolve())):
        return ""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        text = re.sub(r"(?s)<!--.*?-->\n?", "", file.read(100 * _INSTRUCTION_CHARS))
    return excerpt(text.strip(), _INSTRUCTION_CHARS)
