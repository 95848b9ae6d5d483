"""Finds what users have had to say in run after run."""

from collections.abc import Iterator, Sequence

import msgspec
from msgspec.structs import replace

from woodshed.core.detectors import History
from woodshed.core.events import Event
from woodshed.core.findings import Cost, Finding, FindingKind, Occurrence, Severity
from woodshed.core.prices import dollars
from woodshed.core.records import fingerprint
from woodshed.core.runs import Run
from woodshed.core.text import one_line
from woodshed.loop.diagnose.corrections.habits import Habit, runs_of
from woodshed.loop.diagnose.corrections.remarks import Remark, Said, remarks_in
from woodshed.loop.diagnose.corrections.requests import requests_in
from woodshed.loop.diagnose.corrections.rules import rules_in
from woodshed.loop.diagnose.corrections.steps import steps_in
from woodshed.loop.diagnose.corrections.written import LAST_STEP, SUBJECT
from woodshed.loop.diagnose.evidence import finding_of, grouped, in_order
from woodshed.loop.diagnose.friction.trace import trace_of


class CorrectionDetector:
    name = "correction"
    version = 2
    per_project = True

    def scan(self, run: Run, events: Sequence[Event]) -> Iterator[Occurrence]:
        for turn, remark in remarks_in(trace_of(events), run.folder):
            response = turn.hand_back()
            price = dollars(response.usage, response.model) if response else None
            yield Occurrence(
                cause=(self.name,),
                run=run.id,
                event=turn.message.id,
                at=turn.message.at,
                action="",
                result="",
                # What was asked for had to be done anyway: the cost is one more hand-back.
                cost=Cost(interventions=1, dollars=price and round(price, 5)),
                details=msgspec.to_builtins(remark),
            )

    def conclude(self, occurrences: Sequence[Occurrence], history: History) -> Iterator[Finding]:
        for project, found in grouped(occurrences, lambda each: each.project).items():
            for habit in _habits(found, history.count_runs([project]), history.min_runs):
                yield finding_of(
                    list({each.occurrence.event: self._told(each) for each in habit.said}.values()),
                    history,
                    id=fingerprint(self.name, project, habit.key),
                    kind=FindingKind.FRICTION,
                    detector=self.name,
                    title=habit.title,
                    fix=habit.fix,
                    severity=Severity.LOW if habit.minor else Severity.MEDIUM,
                    details={SUBJECT: habit.subject, LAST_STEP: habit.last_step},
                )

    def occurrences_of(
        self, finding: Finding, occurrences: Sequence[Occurrence], history: History
    ) -> list[Occurrence]:
        """Those of its habit as it stands now, and any in words that it was seen in before."""
        project = finding.projects[0]
        said = [each for each in _said(occurrences) if self._told(each).cause in finding.causes]
        for habit in _habits(occurrences, history.count_runs([project]), history.min_runs):
            if fingerprint(self.name, project, habit.key) == finding.id:
                said += habit.said
        return in_order({each.occurrence.event: self._told(each) for each in said}.values())

    def _told(self, said: Said) -> Occurrence:
        return replace(
            said.occurrence,
            cause=(self.name, *sorted(set(said.clause.terms))),
            action=said.clause.rules_out or "",
            result=f"the user said: {one_line(said.clause.text)}",
            details={},
        )


def _said(occurrences: Sequence[Occurrence]) -> list[Said]:
    remarks = [(each, msgspec.convert(each.details, Remark)) for each in occurrences]
    return [Said(each, remark, clause) for each, remark in remarks for clause in remark.clauses]


def _habits(occurrences: Sequence[Occurrence], of_runs: int, min_runs: int) -> Iterator[Habit]:
    """A clause is told once: as a rule, or else by the habit that is seen in most runs."""
    said = _said(occurrences)
    told: set[int] = set()
    others = [*steps_in(said, of_runs, min_runs), *requests_in(said, of_runs, min_runs)]
    others.sort(key=lambda habit: (habit.minor, -runs_of(habit.said)))
    for habit in (*rules_in(said, min_runs), *others):
        if sum(id(each.clause) in told for each in habit.said) < len(habit.said) / 3:
            told.update(id(each.clause) for each in habit.said)
            yield habit
