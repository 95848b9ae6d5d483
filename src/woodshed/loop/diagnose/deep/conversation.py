"""Leads a model through a pass. It has no tools: it replies with operations, and is answered."""

from collections.abc import Callable, Mapping
from typing import Any

from msgspec.structs import replace

from woodshed.core.models import Model, Turn, decode
from woodshed.core.records import Record
from woodshed.core.toolsets import ToolReply
from woodshed.loop.diagnose.deep.lines import sharing

ROUNDS = 6
REPLY_TOKENS = 12_000
ANSWER_BYTES = 70_000
HOW_TO_CALL = (
    'Reply with JSON and nothing else: `{"calls": [{"operation": "search", "arguments": {...}}, '
    f"...]}}`. They are carried out in order, and you get the answers. You have {ROUNDS} replies "
    "and each costs the owner money, so put up to 40 operations in each, and submit by the third."
)

_MAX_CALLS = 60
_PATIENCE = 3
"""Times the usual limit: one reply here does the work of many."""


class _Call(Record, frozen=True, kw_only=True):
    operation: str
    arguments: dict[str, Any] | None = None


class _Calls(Record, frozen=True, kw_only=True):
    calls: list[_Call]


def converse(
    model: Model,
    brief: str,
    answer: Callable[[str, Mapping[str, Any]], ToolReply],
    tell: Callable[[str], None],
) -> None:
    """Until the model finishes or its replies are used up. Raises `ModelError` if it is cut off."""
    turns = [Turn(text=brief)]
    for number in range(1, ROUNDS + 1):
        tell(f"Round {number} of at most {ROUNDS}: waiting for {model.name}")
        request = model.request(turns, max_tokens=REPLY_TOKENS)
        request = replace(request, seconds=request.seconds * _PATIENCE)
        text, said = model.send(request, lambda reply: (reply.text, decode(reply.text, _Calls)))
        answers: list[str] = []
        refused = finishing = False
        for place, call in enumerate(said.calls[:_MAX_CALLS], 1):
            if call.operation in ("finish", "brief"):
                finishing |= call.operation == "finish"
                continue
            reply = answer(call.operation, call.arguments or {})
            refused |= reply.failed
            first = reply.text.partition("\n")[0]
            if call.operation in ("submit", "dispute", "reword"):
                tell(f"  {'Refused: ' if reply.failed else ''}{first}")
            answers.append(f"## {place}. {'REFUSED ' * reply.failed}{reply.text}")
        # A claim that failed goes back with its reason, even if the model meant to stop.
        if not said.calls or (finishing and not refused):
            return
        answers = [*sharing(ANSWER_BYTES, answers), f"Replies left: {ROUNDS - number}."]
        turns += [Turn(role="assistant", text=text), Turn(text="\n".join(answers))]
