"""Runs matchers over runs. RE2 takes time in proportion to the text, whatever the expression."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import re2

from woodshed.core.errors import RefusedError
from woodshed.core.remarks import Matcher
from woodshed.core.text import one_line
from woodshed.loop.diagnose.deep.steps import Step, Story

MAX_MATCHERS = 8
_MAX_CHARS = 1500
_MAX_INSTRUCTIONS = 12_000
_FREE_SECONDS = 1.0
_SECONDS_A_MEGABYTE = 0.5
_EXPRESSIONS = ("user", "agent", "call", "output", "unless", "after", "without", "then")


@dataclass(frozen=True)
class Hit:
    step: Step
    text_at: int = 0
    output_at: int = 0


class Search:
    """The steps that fit any of some matchers."""

    def __init__(self, matchers: Sequence[Matcher]) -> None:
        if not 1 <= len(matchers) <= MAX_MATCHERS:
            raise RefusedError(f"`match` is a list of 1 to {MAX_MATCHERS} matchers.")
        for matcher in matchers:
            _validate(matcher)
        self._matchers = matchers
        self.seen: Counter[str] = Counter()
        """All the steps that were looked at, by who made them."""
        self._seconds = 0.0
        self._bytes = 0

    def hits(self, story: Story) -> list[Hit]:
        self.seen.update(step.who for step in story.steps)
        found: dict[int, Hit] = {}
        for matcher in self._matchers:
            hits = list(self._hits(matcher, story.steps))
            if len(hits) >= matcher.times:
                found |= {hit.step.number: hit for hit in hits}
        return [found[number] for number in sorted(found)]

    def _hits(self, matcher: Matcher, steps: Sequence[Step]) -> Iterator[Hit]:
        who = "user" if matcher.user else "agent" if matcher.agent else "call"
        ready = not matcher.after
        followed = self._followed(matcher.then, steps) if matcher.then else None
        for step in steps:
            wanted = ready and step.who == who and (followed is None or step.number in followed)
            if wanted and (hit := self._hit(matcher, step)):
                yield hit
            if step.who == "call":
                if matcher.without and self._find(matcher.without, step.text) is not None:
                    return
                ready = ready or self._find(matcher.after, step.text) is not None

    def _hit(self, matcher: Matcher, step: Step) -> Hit | None:
        call = step.call
        if call and (
            (call.seconds or 0) < matcher.min_seconds
            or (call.output_chars or len(call.output or "")) < matcher.min_chars
        ):
            return None
        text_at = self._find(matcher.user or matcher.agent or matcher.call, step.text)
        if text_at is None or (output_at := self._find(matcher.output, step.output)) is None:
            return None
        if matcher.unless and self._find(matcher.unless, f"{step.text}\n{step.output}") is not None:
            return None
        if matcher.failed not in (None, step.failed):
            return None
        return Hit(step, text_at, output_at)

    def _followed(self, expression: str, steps: Sequence[Step]) -> set[int]:
        followed, coming = set(), False
        for step in reversed(steps):
            if coming:
                followed.add(step.number)
            if step.who == "user":
                coming = False
            elif step.who == "call" and not coming:
                coming = self._find(expression, step.text) is not None
        return followed

    def _find(self, expression: str, text: str) -> int | None:
        """About where it matches. No expression is no condition."""
        if not expression:
            return 0
        data, started = text.encode(), time.thread_time()
        match = _compiled(expression).search(data)
        self._seconds += time.thread_time() - started
        self._bytes += len(data) + 100
        if self._seconds > _FREE_SECONDS + _SECONDS_A_MEGABYTE * self._bytes / 1e6:
            raise RefusedError("The matcher is too slow. Use plain words and fewer repeats.")
        return len(data[: match.start()].decode(errors="ignore")) if match else None


def fits_anything(matcher: Matcher) -> bool:
    """Nothing in it tells one message or call from another."""
    telling = [matcher.user, matcher.agent, matcher.call, matcher.output, matcher.then]
    probes = (b"zq xj 7", b"qzj\nvkx")
    return all(all(map(_compiled(each).search, probes)) for each in telling if each)


def _validate(matcher: Matcher) -> None:
    on_call = matcher.call or matcher.output or matcher.min_seconds or matcher.min_chars
    subjects = [matcher.user, matcher.agent, on_call or matcher.failed is not None]
    if sum(map(bool, subjects)) != 1:
        raise RefusedError(
            "A matcher is about one step: give `user`, or `agent`, or any of `call`, `output` and "
            "`failed`. For the calls around that step there are `after`, `without` and `then`."
        )
    for name in _EXPRESSIONS:
        if expression := getattr(matcher, name):
            _compiled(expression)


@lru_cache(maxsize=512)
def _compiled(expression: str) -> Any:
    shown = one_line(expression, 60)
    if len(expression) > _MAX_CHARS:
        raise RefusedError(f"`{shown}` is longer than {_MAX_CHARS:,} characters.")
    options = re2.Options()
    options.case_sensitive, options.log_errors, options.never_capture = False, False, True
    try:
        # A reader sees every run of white space as one space.
        compiled = re2.compile(b"(?ms)" + _spaced(expression).encode(errors="replace"), options)
    except re2.error as error:
        said = error.args[0]
        said = said.decode(errors="replace") if isinstance(said, bytes) else str(said)
        raise RefusedError(
            f"`{shown}` is no RE2 expression ({one_line(said, 100)}). RE2 has no look-around "
            "and no back-references: use `unless`."
        ) from error
    if compiled.programsize > _MAX_INSTRUCTIONS:
        raise RefusedError(f"`{shown}` would be too slow. Use fewer and shorter repeats.")
    return compiled


def _spaced(expression: str) -> str:
    parts, in_class, escaped = [], False, False
    for letter in expression:
        parts.append(r"(?:\s+)" if letter == " " and not in_class and not escaped else letter)
        if not escaped and letter in "[]":
            in_class = letter == "["
        escaped = letter == "\\" and not escaped
    return "".join(parts)
