"""Sums up one run from its events: counts, feedback, outcome, what worked and what failed."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from msgspec.structs import asdict, replace

from woodshed.core.checks import checks_of
from woodshed.core.events import Actor, Event, Message, ModelCall, Status, ToolCall, Usage
from woodshed.core.reactions import verdict
from woodshed.core.records import Record, fingerprint
from woodshed.core.runs import Feedback, Judge, Outcome, Run, Tally, ToolTally
from woodshed.core.signatures import signature_of
from woodshed.core.text import one_line

STATEMENT = "statement"
RATING = "rating"

_HEADING = re.compile(r"\A#+ ([^\n]+).*", re.DOTALL)


class FailedCalls(Record, frozen=True, kw_only=True):
    tool: str
    error_type: str
    count: int
    action: str
    message: str
    event: str


def summarise(run: Run, events: Iterable[Event]) -> tuple[Run, list[Feedback]]:
    """The run with its derived fields, and the feedback in its events. One pass, no list kept."""
    counter = _Counter()
    feedback: list[Feedback] = []
    title = prompt = model = first = last = None
    for event in events:
        first, last = first or event.at, event.at or last
        if isinstance(event, ToolCall):
            counter.add_call(event)
            feedback += _check_feedback(event)
        elif isinstance(event, ModelCall):
            counter.add_response(event)
            model = event.model or model
        elif isinstance(event, Message) and event.actor is Actor.USER:
            title = title or one_line(event.text, 100)
            # The opening request may say "it doesn't work", but not about the agent.
            if (counter.calls or model) and (score := verdict(event.text)) is not None:
                feedback.append(_feedback(event, Judge.PERSON, STATEMENT, score, event.text))
        elif isinstance(event, Message) and event.request:
            title = title or one_line(_HEADING.sub(r"\1", event.text.lstrip()), 100)
        elif isinstance(event, Message) and event.actor is Actor.SYSTEM:
            prompt = prompt or one_line(event.text, 100)
    tally = counter.tally()
    summed = replace(run, title=title or prompt, model=model, tally=tally)
    return replace(summed, started_at=first, ended_at=last), feedback


def outcome_of(feedback: Sequence[Feedback]) -> Outcome | None:
    """A rating decides. Else the person's last word, if no check came after; else the checks.

    `feedback` is in order. Only the last result of each kind of check counts.
    """
    scored = [each for each in feedback if each.score is not None and each.judge != Judge.MODEL]
    ratings = [each for each in scored if each.name == RATING]
    checks = {each.name: each for each in scored if each.judge is Judge.CHECK}
    if ratings or (scored and scored[-1].judge is Judge.PERSON):
        deciding = (ratings or scored)[-1:]
    else:
        deciding = list(checks.values())
    if not deciding:
        return None
    passed = all((each.score or 0) >= 0.5 for each in deciding)
    return Outcome.SUCCESS if passed else Outcome.FAILURE


def failed_calls(events: Iterable[Event]) -> list[FailedCalls]:
    """A run's failures by tool and type of error, most frequent first."""
    groups: dict[tuple[str, str], FailedCalls] = {}
    for call in events:
        if isinstance(call, ToolCall) and call.failed:
            signature = signature_of(call)
            group = groups.get((call.tool, signature.type)) or FailedCalls(
                tool=call.tool,
                error_type=signature.type,
                count=0,
                action=one_line(call.command or " ".join(call.paths), 200),
                message=signature.message,
                event=call.id,
            )
            groups[call.tool, signature.type] = replace(group, count=group.count + 1)
    return sorted(groups.values(), key=lambda group: -group.count)


def total(tallies: Iterable[Tally]) -> Tally:
    counter = _Counter()
    for tally in tallies:
        counter.add_tally(tally)
    return counter.tally()


def statement_id(message: str) -> str:
    """Of the feedback that the user gave in a message, if they gave any."""
    return _feedback_id(message, STATEMENT)


def _feedback_id(event: str, name: str) -> str:
    return fingerprint(event, name, length=16)


def _check_feedback(call: ToolCall) -> list[Feedback]:
    checks = {check.purpose: check for part in call.parts or (call,) for check in checks_of(part)}
    return [
        _feedback(call, Judge.CHECK, check.purpose, float(check.passed), check.summary)
        for check in checks.values()
    ]


def _feedback(event: Event, judge: Judge, name: str, score: float, raw: str) -> Feedback:
    return Feedback(
        id=_feedback_id(event.id, name),
        judge=judge,
        name=name,
        score=score,
        raw=one_line(raw, 200),
        at=event.at,
        run=event.run,
        event=event.id,
    )


class _Counter:
    def __init__(self) -> None:
        self.calls: Counter[str] = Counter()
        self.succeeded: Counter[str] = Counter()
        self.failed: Counter[str] = Counter()
        self.tool_tokens: Counter[str] = Counter()
        self.errors: Counter[str] = Counter()
        self.tokens: Counter[str] = Counter()
        self.rejected = 0

    def add_call(self, call: ToolCall) -> None:
        self.calls[call.tool] += 1
        if call.status is Status.SUCCESS:
            self.succeeded[call.tool] += 1
        elif call.failed:
            self.failed[call.tool] += 1
            self.rejected += call.rejected
            self.errors[signature_of(call).type.value] += 1

    def add_response(self, response: ModelCall) -> None:
        for name, tokens in asdict(response.usage).items():
            if tokens is not None:
                self.tokens[name] += tokens
        for tool in response.tools:
            self.tool_tokens[tool] += response.usage.fresh_tokens // len(response.tools)

    def add_tally(self, tally: Tally) -> None:
        self.rejected += tally.rejected_calls
        self.errors.update(tally.errors)
        for name in Usage.__struct_fields__:
            if (tokens := getattr(tally, name)) is not None:
                self.tokens[name] += tokens
        for tool, each in tally.tools.items():
            self.calls[tool] += each.calls
            self.succeeded[tool] += each.succeeded
            self.failed[tool] += each.failed
            if each.tokens is not None:
                self.tool_tokens[tool] += each.tokens

    def tally(self) -> Tally:
        tools = {
            tool: ToolTally(
                calls=calls,
                succeeded=self.succeeded[tool],
                failed=self.failed[tool],
                tokens=self.tool_tokens.get(tool),
            )
            for tool, calls in self.calls.most_common()
        }
        return Tally(
            tool_calls=self.calls.total(),
            failed_calls=self.failed.total(),
            rejected_calls=self.rejected,
            tools=tools,
            errors=dict(self.errors.most_common()),
            **self.tokens,
        )
