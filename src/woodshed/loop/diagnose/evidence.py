"""Turns the occurrences of a cause into a finding."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Any, TypeVar

from woodshed.core.detectors import History
from woodshed.core.findings import Evidence, Finding, Occurrence, Recovery, total_cost, weigh
from woodshed.core.text import one_line
from woodshed.loop.diagnose.assessment import assessed

Key = TypeVar("Key", bound=Hashable)

_MAX_EVIDENCE = 8


def grouped(
    occurrences: Iterable[Occurrence], key: Callable[[Occurrence], Key]
) -> dict[Key, list[Occurrence]]:
    groups: dict[Key, list[Occurrence]] = defaultdict(list)
    for occurrence in occurrences:
        groups[key(occurrence)].append(occurrence)
    return groups


def count_runs(occurrences: Iterable[Occurrence]) -> int:
    return len({occurrence.root for occurrence in occurrences})


def finding_of(
    occurrences: Sequence[Occurrence],
    history: History,
    recovered: Mapping[str, Recovery] | None = None,
    **fields: Any,
) -> Finding:
    """`fields` are at least `id`, `kind`, `detector` and `title`. `recovered` is by event."""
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
        cost=total_cost(occurrence.cost for occurrence in occurrences),
        weight=weigh(occurrences),
        evidence=tuple(
            _evidence(each, recovered.get(each.event)) for each in _sample(occurrences, recovered)
        ),
        **fields,
    )
    return assessed(finding, occurrences, history.by_id)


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
