"""What a stretch of a run cost."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from functools import cached_property

from woodshed.core.events import Actor, Event, ModelCall, Note, ToolCall
from woodshed.core.findings import Cost
from woodshed.core.prices import dollars, rates

_CHARS_PER_TOKEN = 4
_MAX_PAUSE_SECONDS = 120
"""A longer gap between two events is a person away from the keyboard."""


class Meter:
    """Charges each event once to a cause, though several failures lead to one recovery."""

    def __init__(self, events: Sequence[Event]) -> None:
        self._events = events
        self._charged_until: dict[Hashable, int] = defaultdict(int)

    def charge(
        self, cause: Hashable, start: int, recovered_at: int | None = None, *, timed: bool = True
    ) -> Cost:
        """From the event at `start` to the recovery or, without one, to the next call.

        Not `timed` where the time would have passed anyway, as in a wait for CI.
        """
        events = self._events
        end = recovered_at if recovered_at is not None else self._next_call(start)
        start = max(start, self._charged_until[cause])
        self._charged_until[cause] = max(end, start)
        span = events[start:end]
        responses = [each for each in span if isinstance(each, ModelCall)]
        tokens = [each.usage.fresh_tokens for each in responses]
        prices = [dollars(each.usage, each.model) for each in responses]
        pauses = [
            min((after.at - event.at).total_seconds(), _MAX_PAUSE_SECONDS)
            for event, after in zip(span, events[start + 1 : end + 1], strict=False)
            if event.at and after.at and after.actor is not Actor.USER
        ]
        return Cost(
            calls=sum(isinstance(each, ToolCall) for each in span),
            tokens=sum(tokens) if tokens else None,
            seconds=round(max(sum(pauses), 0), 1) if pauses and timed else None,
            dollars=round(sum(filter(None, prices)), 5) if any(prices) else None,
        )

    def carried(self, index: int, chars: int) -> Cost:
        """What an output cost: written to the cache once, then read by each later response."""
        tokens, later = chars // _CHARS_PER_TOKEN, self._later_responses
        responses, model = later[index]
        price = rates(model)
        each = price.cache_write + (responses - 1) * price.cache_read if price else None
        return Cost(tokens=tokens, dollars=each and round(tokens * each, 5))

    @cached_property
    def _later_responses(self) -> list[tuple[int, str | None]]:
        """For each event: how many follow it before the context is compacted, and their model."""
        found: list[tuple[int, str | None]] = []
        state: tuple[int, str | None] = (0, None)
        for event in reversed(self._events):
            found.append(state)
            if isinstance(event, ModelCall):
                state = state[0] + 1, event.model
            elif isinstance(event, Note) and event.topic == "compaction":
                state = 0, None
        return found[::-1]

    def _next_call(self, start: int) -> int:
        for index in range(start + 1, len(self._events)):
            event = self._events[index]
            if isinstance(event, ToolCall) or event.actor is Actor.USER:
                return index
        return len(self._events)
