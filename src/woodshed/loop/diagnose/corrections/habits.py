"""What the three kinds of habit share: their record, and the choice of words to quote."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import timedelta

from woodshed.core.findings import Fix
from woodshed.core.text import one_line
from woodshed.loop.diagnose.corrections.remarks import Said

_ONE_SITTING = timedelta(hours=16)
_ONE_RUNS_VALUE = re.compile(r"\d{2}|REDACTED|[/\\]\w+[/\\]")


@dataclass(frozen=True)
class Habit:
    key: tuple[str, ...]
    """Its kind, and what stays the same as more is said."""
    said: Sequence[Said]
    title: str
    fix: Fix | None
    minor: bool = False
    subject: str = ""
    """What a line of an instruction file would name, if it said the same."""
    last_step: bool = False


def runs_of(said: Iterable[Said]) -> int:
    return len({each.occurrence.root for each in said})


def share(said: Sequence[Said], holds: Callable[[Said], object]) -> float:
    return sum(bool(holds(each)) for each in said) / len(said) if said else 0


def is_rare(said: Sequence[Said], of_runs: int) -> bool:
    """Three runs in thirty are a habit. Three in three hundred, or in one day, are not yet one."""
    return runs_of(said) < min(5, 0.035 * of_runs) or in_one_day(said)


def in_one_day(said: Sequence[Said]) -> bool:
    times = [each.occurrence.at for each in said if each.occurrence.at]
    return bool(times) and max(times) - min(times) < _ONE_SITTING


def typical(said: Sequence[Said]) -> Said | None:
    """The wording that is most like the others, of those that could stand alone in another run."""
    counts = Counter(term for each in said for term in set(each.clause.terms))

    wordings = Counter(each.clause.text for each in said)

    def likeness(each: Said) -> tuple[float, bool, int, int]:
        text = each.clause.text
        shared = sum(counts[term] / len(said) - 0.3 for term in set(each.clause.terms))
        shouts = sum(map(str.isupper, text)) > len(text) / 4
        return round(shared - shouts / 2, 3), not each.clause.report, wordings[text], -len(text)

    whole = [
        each
        for each in said
        if not (each.clause.question or each.clause.for_now)
        if each.clause.rule or not _ONE_RUNS_VALUE.search(each.clause.text)
    ]
    return max(whole, key=likeness, default=None)


def quoted(text: str, limit: int | None = None) -> str:
    return f"“{one_line(text, limit)}”"
