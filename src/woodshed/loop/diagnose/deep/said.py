"""The part of the brief that holds what people said, in their own words."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from datetime import datetime

from woodshed.core.text import count
from woodshed.loop.diagnose.deep.lines import both_ends, day, flat, quoted, size, within
from woodshed.loop.diagnose.deep.steps import Step, Story

_LIMITS = (900, 600, 450, 400, 300, 220)
_REST_LIMIT = 330
_SAME_START = 24
_ROOMY = 450
_PASSAGE_CHARS = 16
_PASSAGE_MESSAGES = 4
_SHORT_CHARS = 300
_GRAM = 8


@dataclass
class _Saying:
    """One text, however often it was said."""

    address: str
    at: datetime | None
    text: str
    opens: bool
    stopped: str | None
    """If the user broke in: the call that was under way, or nothing."""
    roots: set[str]
    new: bool
    times: int = 1
    led_to: str = ""
    """The first command after it that did more than look."""


class Said:
    def __init__(self) -> None:
        self._sayings: list[_Saying] = []
        self.rest: list[str] = []
        """What `lines` had no room for."""

    def add(self, story: Story, new: bool) -> None:
        last: Step | None = None
        opens = True
        for step in story.steps:
            if step.who == "call":
                last = step
                if not opens and step.call and step.call.command and not step.only_looks:
                    self._sayings[-1].led_to = self._sayings[-1].led_to or step.text[:100]
            if step.who == "user":
                stopped = _named(last) if step.interrupts else None
                at, roots = step.event.at, {story.run.root}
                if not opens and last is None and _is_resent(self._sayings[-1].text, step.text):
                    earlier = self._sayings.pop()
                    opens, stopped = earlier.opens, earlier.stopped
                self._sayings.append(
                    _Saying(story.address(step), at, step.text, opens, stopped, roots, new)
                )
                opens, last = False, None

    def lines(self, room: int) -> list[str]:
        distinct = _distinct(self._sayings)
        passages = _cut_passages(distinct)
        sayings = [each for each in _distinct(distinct) if each.new]
        again = sorted((e for e in sayings if len(e.roots) > 1), key=lambda e: -len(e.roots))
        repeated = [
            f"{len(each.roots)} runs, {each.times}x {each.address} {both_ends(each.text, 300)}"
            + _led_to(each)
            for each in again
        ]
        head = [
            f"{count(sum(each.times for each in sayings), 'message')}, "
            f"in {count(len(sayings), 'wording')}.",
            "### The same words in several runs",
            *within(room // 6, repeated, "wordings"),
            *(["### Passages that many messages hold, cut from the others"] if passages else []),
            *within(room // 16, passages, "passages"),
            "### The rest, oldest first",
            "`>` opens its run. `!` interrupted the agent, or turned down the call that is shown. "
            "`->` is the first command that followed.",
        ]
        once = [each for each in sayings if len(each.roots) == 1 and each.text.strip("… ")]
        limit, chosen = _fitted(once, room - sum(map(size, head)))
        self.rest = _by_day([each for each in once if each.address not in chosen], _REST_LIMIT)
        lines = head + _by_day([each for each in once if each.address in chosen], limit)
        if left := len(once) - len(chosen):
            lines.append(f"(Left out: {left:,} more, mostly longer ones. Read them with `said`.)")
        return lines


def _is_resent(earlier: str, later: str) -> bool:
    """The user stopped the agent at once, and sent the same message with more in it."""
    return len(later) >= len(earlier) >= _SAME_START and later.startswith(earlier[:-4])


def _named(step: Step | None) -> str:
    if step is None or step.call is None:
        return ""
    if step.call.command:
        return step.text[:200]
    return " ".join((step.call.tool, *(each.rpartition("/")[2] for each in step.call.paths[:1])))


def _distinct(sayings: list[_Saying]) -> list[_Saying]:
    found: dict[str, _Saying] = {}
    for saying in sayings:
        key = re.sub(r"\w+://\S+|\d+", "0", flat(saying.text).casefold()).strip(" .!。…")
        if (first := found.get(key)) is None:
            found[key] = replace(saying, roots=set(saying.roots))
        else:
            first.roots |= saying.roots
            first.times += saying.times
            first.new |= saying.new
    return list(found.values())


def _cut_passages(sayings: list[_Saying]) -> list[str]:
    """A line in many different messages is pasted or generated, and hides what is not."""
    holders: dict[str, list[int]] = defaultdict(list)
    for place, saying in enumerate(sayings):
        lines = dict.fromkeys(filter(None, map(str.strip, saying.text.split("\n"))))
        for line in lines if len(lines) > 2 else ():
            holders[line].append(place)
    passages: dict[tuple[int, ...], list[str]] = defaultdict(list)
    for line, places in holders.items():
        if len(places) >= _PASSAGE_MESSAGES:
            passages[tuple(places)].append(line)
    common = {line for lines in passages.values() for line in lines}
    for place in {place for places in passages for place in places}:
        lines = dict.fromkeys(map(str.strip, sayings[place].text.split("\n")))
        kept = " ".join("…" if line in common else line for line in lines)
        sayings[place].text = re.sub(r"(?:…\s*)+", "… ", kept)
    return [
        f"{sum(sayings[each].times for each in places)}x {sayings[places[0]].address} "
        f"{quoted(' … '.join(lines), 300)}"
        for places, lines in sorted(passages.items(), key=lambda pair: -len(pair[0]))
        if sum(map(len, lines)) >= _PASSAGE_CHARS and any(sayings[each].new for each in places)
    ]


def _fitted(sayings: list[_Saying], room: int) -> tuple[int, set[str]]:
    """All of them, shortened as far as it takes. Past that, the likeliest to be corrections."""
    headings = 12 * len({day(each.at) for each in sayings}) + 300
    for limit in _LIMITS:
        lines = {each.address: _line(each, limit) for each in sayings}
        if headings + sum(map(size, lines.values())) <= room:
            break
    chosen, room = set(), room - headings
    for saying in _by_promise(sayings):
        if (room := room - size(lines[saying.address])) >= 0:
            chosen.add(saying.address)
    return limit, chosen


def _by_day(sayings: list[_Saying], limit: int) -> list[str]:
    result, date = [], None
    for saying in sayings:
        if day(saying.at) != date:
            date = day(saying.at)
            result.append(f"# {date}")
        result.append(_line(saying, limit))
    return result


def _line(saying: _Saying, limit: int) -> str:
    mark = " >" if saying.opens else ""
    if saying.stopped is not None:
        mark = f" ! {quoted(saying.stopped, 60)} then" if saying.stopped else " !"
    pasted = saying.opens or len(saying.text) > 4 * _SHORT_CHARS
    shown = both_ends(saying.text, limit * 2 // 3 if pasted else limit)
    return f"{saying.address}{mark} {shown}{_led_to(saying) if limit >= _ROOMY else ''}"


def _led_to(saying: _Saying) -> str:
    return f" -> {quoted(saying.led_to, 45)}" if saying.led_to else ""


def _by_promise(sayings: list[_Saying]) -> list[_Saying]:
    """By form alone, so that it holds in any language."""
    grams = {each.address: _grams(each.text) for each in sayings}
    spread = Counter(gram for each in grams.values() for gram in each)

    def promise(saying: _Saying) -> float:
        own = grams[saying.address]
        shared = sum(spread[gram] > 1 for gram in own) / (len(own) + 4)
        short = len(saying.text) <= _SHORT_CHARS
        return (saying.stopped is not None) + (not saying.opens) / 4 + short + shared

    return sorted(sayings, key=promise, reverse=True)


def _grams(text: str) -> set[bytes]:
    """Of bytes: eight are a word or two of English, and about as much of Chinese."""
    data = flat(text[:_SHORT_CHARS]).casefold().encode()
    return {data[start : start + _GRAM] for start in range(len(data) - _GRAM + 1)}
