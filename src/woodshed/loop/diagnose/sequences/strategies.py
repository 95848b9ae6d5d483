"""Finds a project's routines, and the sequences that its successes have and its failures lack."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec
from msgspec.structs import replace

from woodshed.core import wording
from woodshed.core.components.plan import Plan
from woodshed.core.detectors import History
from woodshed.core.events import Event
from woodshed.core.findings import Cost, Finding, FindingKind, Occurrence, Severity, total_cost
from woodshed.core.plans.mining import Pattern, chance, closed_patterns, discoveries, holds
from woodshed.core.records import fingerprint
from woodshed.core.runs import Outcome, Run
from woodshed.core.similarity import overlap
from woodshed.core.text import code, one_line
from woodshed.loop.diagnose.evidence import finding_of, grouped
from woodshed.loop.diagnose.failures.causes import relative_path
from woodshed.loop.diagnose.sequences.actions import EDIT, SHIP, Deed, Request, requests_of
from woodshed.loop.diagnose.sequences.episodes import EPISODE, Episode, episodes_of
from woodshed.loop.diagnose.sequences.plans import cues_of, plan_of, problem_of
from woodshed.loop.diagnose.sequences.routine_plans import finding_for
from woodshed.loop.diagnose.sequences.routines import routines

_MIN_RUNS = 3
_MAX_RUNS = 200
"""The newest of a project. Older habits matter less, and mining stays bounded."""
_MIN_SHARE = 0.05
_MAX_STEPS = 8
_MAX_PATHS = 8
_FALSE_SHARE = 0.1


class StrategyDetector:
    name = "strategy"
    per_project = True
    version = 4

    def scan(self, run: Run, events: Sequence[Event]) -> Iterator[Occurrence]:
        requests = requests_of(events)
        yield from episodes_of(run, requests)
        yield from self._sequences(run, requests)

    def _sequences(self, run: Run, requests: Sequence[Request]) -> Iterator[Occurrence]:
        """One occurrence for each request, with the last go at each job."""
        for request in requests:
            if not any(
                each.name not in (None, EDIT, SHIP) and not _checks(each) for each in request.deeds
            ):
                continue
            deeds = [each for each in request.deeds if each.name not in (None, SHIP)]
            checks = [place for place, each in enumerate(deeds) if _checks(each)]
            # What follows the last check is a result of success, not a cause.
            deeds = deeds[: checks[-1] + 1] if checks else deeds
            last: dict[str, Deed] = {}
            for deed in deeds:
                if deed.name:
                    last.pop(deed.name, None)
                    last[deed.name] = deed
            steps = dict(list(last.items())[-_MAX_STEPS:])
            own = [name for name, deed in steps.items() if name != EDIT and not _checks(deed)]
            if not own or len(steps) < 2:
                continue
            edited = dict.fromkeys(
                path for each in deeds if each.name == EDIT for path in each.call.paths
            )
            final = deeds[-1].call
            yield Occurrence(
                cause=tuple(steps),
                run=run.id,
                event=final.id,
                at=final.at,
                action=" → ".join(steps),
                result=one_line(request.text[:400], 200),
                cost=request.cost,
                details={
                    "words": [
                        () if name == EDIT else deed.words(run.folder)
                        for name, deed in steps.items()
                    ],
                    "own": own,
                    "broke": [name for name in own if steps[name].call.failed],
                    "paths": [
                        relative_path(each, run.folder) for each in list(edited)[:_MAX_PATHS]
                    ],
                    "calls": Counter(each.name for each in deeds if each.name != EDIT),
                    "failed": Counter(each.name for each in deeds if each.call.failed),
                },
            )

    def conclude(self, occurrences: Sequence[Occurrence], history: History) -> Iterator[Finding]:
        outcomes: dict[str, dict[str, bool]] = defaultdict(dict)
        for run in history.runs:
            if run.outcome and not run.parent and len(outcomes[run.project]) < _MAX_RUNS:
                outcomes[run.project][run.id] = run.outcome is Outcome.SUCCESS
        for project, group in grouped(occurrences, lambda each: each.project).items():
            episodes = [Episode(each) for each in group if each.cause == EPISODE]
            judged = [e for e in group if e.cause != EPISODE and e.root in outcomes[project]]
            winning = list(_compared(list(self._mine(judged, outcomes[project], history))))
            yield from winning
            told = {step for each in winning for step in each.details["steps"]}
            for routine in routines(episodes, history.min_runs):
                if told.isdisjoint(routine.own):
                    yield finding_for(routine, self.name, history)

    def _mine(
        self, group: Sequence[Occurrence], won: dict[str, bool], history: History
    ) -> Iterator[Finding]:
        wins, losses = sum(won.values()), len(won) - sum(won.values())
        if not losses:
            return  # With nothing to tell it from, a sequence is only a habit.
        good = grouped((each for each in group if won[each.root]), _working_steps)
        bad = grouped((each for each in group if not won[each.root]), lambda each: each.cause)
        own = {name for each in group for name in each.details["own"]}
        support = max(_MIN_RUNS, history.min_runs, round(_MIN_SHARE * wins))
        sequences = {steps: frozenset(each.root for each in seen) for steps, seen in good.items()}
        counts: dict[Pattern, tuple[frozenset[str], int]] = {}
        for pattern, runs in sorted(closed_patterns(sequences, support).items()):
            if len(pattern) > 1 and not own.isdisjoint(pattern):
                lost = {each.root for steps in bad if holds(steps, pattern) for each in bad[steps]}
                counts[pattern] = runs, len(lost)
        chances = {
            key: chance(len(runs), lost, wins, losses) for key, (runs, lost) in counts.items()
        }
        told: list[Pattern] = []
        for pattern in discoveries(chances, _FALSE_SHARE):
            runs, lost_with = counts[pattern]
            if any(
                own & set(pattern) & set(each) and 2 * len(runs & counts[each][0]) > len(runs)
                for each in told
            ):
                continue
            told.append(pattern)
            uses = {
                each.root: each
                for each in group
                if each.root in runs and holds(_working_steps(each), pattern)
            }
            others = len(won) - len(runs) - lost_with
            record = (
                f"{len(runs)} of {len(runs) + lost_with} runs with it succeeded, "
                f"against {wins - len(runs)} of {others} without."
            )
            yield self._finding(
                pattern, list(uses.values()), record, chances[pattern], group, history
            )

    def _finding(
        self,
        pattern: Pattern,
        uses: list[Occurrence],
        record: str,
        luck: float,
        group: Sequence[Occurrence],
        history: History,
    ) -> Finding:
        key = fingerprint(self.name, uses[0].project, pattern)
        plan, cues = plan_of(key, pattern, uses), cues_of(uses)
        paths = Counter(path for each in uses for path in each.details["paths"])
        tools = _tools([each for each in group if not set(each.details["own"]).isdisjoint(pattern)])
        average = _average([each.cost for each in uses])
        notes = {
            "Record": record,
            "When": plan.when if plan else None,
            "Average": wording.cost(average),
            "Commands": ", ".join(
                f"{code(each['name'])} {wording.percent(each['success_rate'])}"
                for each in tools[:6]
            ),
        }
        return finding_of(
            [replace(each, cause=pattern) for each in uses],
            history,
            id=key,
            kind=FindingKind.STRATEGY,
            detector=self.name,
            title="Runs succeed with "
            + " → ".join(each if each == EDIT else code(each) for each in pattern),
            severity=Severity.LOW,
            recommendation="Prove its plan: to go with success is not yet to cause it.",
            no_fix=None if plan else "No two runs spell its commands alike, so there is no plan.",
            details={
                "steps": list(pattern),
                "problem": problem_of(cues),
                "cues": list(cues),
                "p_value": luck,
                "average_cost": _plain(average),
                "paths": [path for path, _ in paths.most_common(20)],
                "tools": tools,
                "plan": _plain(plan),
                "summary": [[label, text] for label, text in notes.items() if text],
            },
        )


def _checks(deed: Deed) -> bool:
    return deed.statement is not None and deed.statement.checks


def _working_steps(seen: Occurrence) -> Pattern:
    """A step that broke is no part of a success. In a failure it still counts as tried."""
    return tuple(name for name in seen.cause if name not in seen.details["broke"])


def _plain(record: Plan | Cost | None) -> Any:
    """As it comes back from the store, so that an unchanged finding compares equal."""
    return msgspec.json.decode(msgspec.json.encode(record))


def _average(costs: Sequence[Cost]) -> Cost:
    total = total_cost(costs)
    return Cost(
        calls=round(total.calls / len(costs)),
        tokens=total.tokens and total.tokens // sum(each.tokens is not None for each in costs),
        seconds=total.seconds and total.seconds / sum(each.seconds is not None for each in costs),
    )


def _tools(uses: Sequence[Occurrence]) -> list[dict[str, Any]]:
    """The commands tried on such requests, the most reliable first."""
    calls, failed = Counter[str](), Counter[str]()
    for each in uses:
        calls.update(each.details["calls"])
        failed.update(each.details["failed"])
    ranked = sorted(calls, key=lambda name: ((failed[name] + 1) / (calls[name] + 2), name))
    return [
        {"name": name, "calls": calls[name], "success_rate": 1 - failed[name] / calls[name]}
        for name in ranked[:20]
    ]


def _compared(strategies: Sequence[Finding]) -> Iterator[Finding]:
    """Tells each strategy how its cost stands among those for the same kind of problem."""

    def cost(strategy: Finding) -> Cost:
        return msgspec.convert(strategy.details["average_cost"], Cost)

    for strategy in strategies:
        cues = set(strategy.details["cues"])
        rivals = [
            each
            for each in sorted(strategies, key=lambda each: cost(each).weight)
            if cues == set(each.details["cues"]) or overlap(cues, set(each.details["cues"])) >= 0.5
        ]
        details: dict[str, Any] = {**strategy.details, "by_cost": [each.id for each in rivals]}
        if len(rivals) > 1:
            standing = f"The cheapest of {len(rivals)} strategies for this kind of problem."
            if rivals[0] is not strategy:
                standing = f"{rivals[0].id[:8]} is cheaper: {wording.cost(cost(rivals[0]))}."
            details["summary"] = [*details["summary"], ["Rivals", standing]]
        yield replace(strategy, details=details)
