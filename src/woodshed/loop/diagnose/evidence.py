"""Turns the occurrences of a cause into a finding."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any, TypeVar

from msgspec.structs import replace

from woodshed.core.detectors import History
from woodshed.core.findings import Evidence, Finding, Occurrence, Recovery, weigh
from woodshed.core.text import one_line
from woodshed.loop.diagnose.assessment import assessed
from woodshed.loop.diagnose.backtest import back_test
from woodshed.loop.diagnose.worth import typical_cost, with_worth

Key = TypeVar("Key", bound=Hashable)

_MAX_EVIDENCE = 8
_LONG_AGO = datetime.min.replace(tzinfo=UTC)


def grouped(
    occurrences: Iterable[Occurrence], key: Callable[[Occurrence], Key]
) -> dict[Key, list[Occurrence]]:
    groups: dict[Key, list[Occurrence]] = defaultdict(list)
    for occurrence in occurrences:
        groups[key(occurrence)].append(occurrence)
    return groups


def in_order(occurrences: Iterable[Occurrence]) -> list[Occurrence]:
    """Oldest first."""
    return sorted(occurrences, key=lambda each: each.at or _LONG_AGO)


def count_runs(occurrences: Iterable[Occurrence]) -> int:
    return len({occurrence.root for occurrence in occurrences})


def finding_of(
    occurrences: Sequence[Occurrence],
    history: History,
    recovered: Mapping[str, Recovery] | None = None,
    **fields: Any,
) -> Finding:
    """`fields` are at least `id`, `kind`, `detector` and `title`. `recovered` is by event.

    A fix that has no back-test gets one here, and is dropped if it does not hold.
    """
    if (fix := fields.get("fix")) and fix.backtest is None:
        test = back_test(fix, occurrences, history)
        fields["fix"] = replace(fix, backtest=test) if test.holds else None
        fields["no_fix"] = None if test.holds else test.summary
    recovered = recovered or {}
    projects = tuple(sorted({occurrence.project for occurrence in occurrences}))
    times = [occurrence.at for occurrence in occurrences if occurrence.at]
    finding = Finding(
        causes=tuple(sorted({occurrence.cause for occurrence in occurrences})),
        projects=projects,
        runs=count_runs(occurrences),
        of_runs=history.count_runs(projects),
        occurrences=len(occurrences),
        first_seen=min(times, default=None),
        last_seen=max(times, default=None),
        cost=typical_cost(occurrences),
        weight=weigh(occurrences),
        evidence=tuple(
            _evidence(each, recovered.get(each.event)) for each in _sample(occurrences, recovered)
        ),
        **fields,
    )
    return assessed(with_worth(finding, history), occurrences, history.by_id)


def _sample(
    occurrences: Sequence[Occurrence], recovered: Mapping[str, Recovery]
) -> list[Occurrence]:
    """Newest first and spread over runs, with those that show the fix in front."""
    place: dict[str, int] = defaultdict(int)
    keyed = []
    newest_first = occurrences[::-1]
    for each in sorted(newest_first, key=lambda each: each.event not in recovered):
        place[each.root] += 1
        keyed.append((place[each.root], each))
    return [each for _, each in sorted(keyed, key=lambda pair: pair[0])][:_MAX_EVIDENCE]


def _evidence(occurrence: Occurrence, recovery: Recovery | None) -> Evidence:
    return Evidence(
        run=occurrence.run,
        event=occurrence.event,
        at=occurrence.at,
        action=one_line(occurrence.action, 300),
        result=one_line(occurrence.result, 300),
        recovery=one_line(recovery.text, 300) if recovery else None,
        recovery_event=recovery.event if recovery else None,
        diff=occurrence.details.get("diff"),
    )
