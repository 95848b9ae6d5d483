"""Writes steps for a reader. What a transcript holds stands on one line, between « and »."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime

from woodshed.core import wording
from woodshed.core.errors import UsageError
from woodshed.core.redaction import redact
from woodshed.core.text import count, one_line
from woodshed.loop.diagnose.deep.steps import Step, Story

PAGE_BYTES = 27_000
"""Clients cut a longer result of a tool or a command."""

_MARKS = str.maketrans({"«": "‹", "»": "›", "\N{WORD JOINER}": None})


def flat(text: str) -> str:
    """As a reader is shown it, and so as it is quoted."""
    return one_line(text).translate(_MARKS)


def quoted(text: str, limit: int, around: int = 0) -> str:
    """Its start or, if that would not show what stands at `around`, that part."""
    if around > limit // 2:
        text = "…" + text[around - limit // 3 :]
    return f"«{one_line(flat(text[: 4 * limit]), limit)}»"


def both_ends(text: str, limit: int) -> str:
    """People put their wish before or after what they paste."""
    text, tail = flat(text), limit // 3
    return f"«{text}»" if len(text) <= limit else f"«{text[: limit - tail]}…{text[-tail:]}»"


def day(at: datetime | None) -> str:
    return f"{at:%y-%m-%d}" if at else "undated"


def period(times: Iterable[datetime | None]) -> str:
    known = sorted(filter(None, times))
    first, last = (day(known[0]), day(known[-1])) if known else (day(None),) * 2
    return first if first == last else f"{first} to {last}"


def line(story: Story, step: Step, limit: int, text_at: int = 0, output_at: int = 0) -> str:
    start, text = story.address(step), quoted(step.text, limit, text_at)
    if (call := step.call) is None:
        text = text if text_at > limit // 2 else both_ends(step.text, limit)
        return f"{start} {step.who}{' (interrupting)' if step.interrupts else ''} {text}"
    result = str(call.status or "no result")
    if step.failed and not call.failed:
        result = "failure behind exit 0"
    if call.seconds and call.seconds >= 20:
        result += f", {wording.duration(call.seconds)}"
    if call.output_chars and call.output_chars >= 10_000:
        result += f", {wording.amount(call.output_chars)} characters"
    if not output_at and step.attempt and (failure := step.attempt.failure):
        output_at = max(step.output.find(failure.signature.message[:30]), 0)
    room = limit if step.failed or output_at or not step.only_looks else limit // 3
    output = f" {quoted(step.output, room, output_at)}" if step.output.strip() else ""
    return f"{start} call {text} -> {result}{output}"


def size(text: str) -> int:
    return len(text.encode()) + 1


def within(room: int, entries: Sequence[str], noun: str) -> list[str]:
    """The first entries that fit in so many bytes, and a line that counts the rest."""
    kept: list[str] = []
    for entry in entries:
        if (room := room - size(entry)) < 0:
            return [*kept, f"(Left out: {len(entries) - len(kept):,} more {noun}.)"]
        kept.append(entry)
    return kept


def paged(lines: Sequence[str], skip: int, room: int, argument: str, first: int) -> list[str]:
    """`argument` is how to ask for more, and counts from `first`."""
    kept: list[str] = []
    for each in lines[skip:]:
        if (room := room - size(each)) < 0 and kept:
            shown = skip + len(kept)
            return [*kept, f'({len(lines) - shown:,} more: give "{argument}": {shown + first}.)']
        kept.append(each)
    return kept


def numbered(
    text: str, limit: int, start: int = 1, notes: Mapping[int, str] | None = None
) -> list[str]:
    lines = enumerate(redact(text).split("\n")[start - 1 :], start)
    return [
        f"{number} {quoted(line, limit)}{(notes or {}).get(number, '')}"
        for number, line in lines
        if flat(line)
    ]


def page(text: str, number: int, operation: str) -> str:
    found: list[list[str]] = [[]]
    used = 0
    for each in text.split("\n"):
        if used + size(each) > PAGE_BYTES:
            found.append([])
            used = 0
        found[-1].append(each)
        used += size(each)
    if number > len(found):
        raise UsageError(f"`{operation}` has {count(len(found), 'page')}.")
    more = f' Read on with `{operation}` and {{"page": {number + 1}}}.' * (number < len(found))
    return "\n".join([*found[number - 1], "", f"(Page {number} of {len(found)}.{more})"])


def sharing(room: int, answers: Sequence[str]) -> list[str]:
    """Several answers in the room of one. Each keeps its first line, and short ones stay whole."""
    kept = list(answers)
    by_size = sorted(range(len(kept)), key=lambda place: size(kept[place]))
    for done, place in enumerate(by_size):
        share = room // (len(kept) - done)
        if size(kept[place]) > share:
            first, *rest = kept[place].split("\n")
            shown = within(share - size(first) - 60, rest, "lines. Ask for it alone to see them")
            kept[place] = "\n".join([first, *shown])
        room -= size(kept[place])
    return kept
