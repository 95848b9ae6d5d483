"""Counts accepted claims in every run, new ones too, with no further call to a model."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from woodshed.core.detectors import History
from woodshed.core.events import Event
from woodshed.core.findings import Cost, Finding, FindingKind, Occurrence
from woodshed.core.records import fingerprint
from woodshed.core.remarks import DETECTOR, Claim
from woodshed.core.runs import Run
from woodshed.core.text import one_line
from woodshed.loop.diagnose.costs import Meter
from woodshed.loop.diagnose.deep.failed import recovery_of
from woodshed.loop.diagnose.deep.matching import Hit, Search
from woodshed.loop.diagnose.deep.steps import Step, Story
from woodshed.loop.diagnose.evidence import count_runs, finding_of, grouped

_RECOVERY_STEPS = 8
_AVOIDABLE = {"chore": 0.25, "waste": 0.5}
"""The user would have asked for a chore anyway, and a wasteful call does some of the job."""


class ReaderDetector:
    name = DETECTOR

    def __init__(self, claims: Sequence[Claim]) -> None:
        self._claims = claims
        self.scope = tuple(sorted({project for claim in claims for project in claim.projects}))
        self.version: int | str = fingerprint(claims)

    def scan(self, run: Run, events: Sequence[Event]) -> Iterator[Occurrence]:
        story = Story(run, events)
        for claim in self._claims:
            yield from occurrences_of(claim.id, story, Search(claim.match).hits(story))

    def conclude(self, occurrences: Sequence[Occurrence], history: History) -> Iterator[Finding]:
        by_claim = grouped(occurrences, lambda each: each.cause[1])
        for claim in self._claims:
            seen = [each for each in by_claim.get(claim.id, ()) if each.project in claim.projects]
            if count_runs(seen) >= history.min_runs:
                yield finding_for(claim, seen, history)


def finding_for(claim: Claim, seen: Sequence[Occurrence], history: History) -> Finding:
    finding = finding_of(
        seen,
        history,
        id=claim.id,
        kind=FindingKind.FAILURE if claim.kind == "failure" else FindingKind.FRICTION,
        detector=DETECTOR,
        title=claim.title,
        fix=claim.fix,
        details={"found_by": claim.reader, "about": claim.kind},
    )
    return replace(finding, weight=round(finding.weight * _AVOIDABLE.get(claim.kind, 1), 2))


def occurrences_of(claim: str, story: Story, hits: Iterable[Hit]) -> Iterator[Occurrence]:
    meter, run = Meter(story.events), story.run
    for hit in hits:
        step = hit.step
        action, result = _told(hit)
        yield Occurrence(
            cause=(DETECTOR, claim),
            run=run.id,
            event=step.event.id,
            at=step.event.at,
            action=one_line(action[:600], 300),
            result=one_line(result[:600], 300),
            cost=_cost(step, story, meter),
            root=run.root,
            project=run.project,
            source=run.source,
        )


def _told(hit: Hit) -> tuple[str, str]:
    step = hit.step
    if step.attempt is None:
        return "", f"the {step.who} said: {_from(step.text, hit.text_at)}"
    failure = step.attempt.failure
    if failure and not hit.output_at:
        return step.text, step.plain(failure.signature.message)
    start = step.output.rfind("\n", 0, hit.output_at) + 1
    return step.text, _from(step.output[start:], hit.output_at - start).partition("\n")[0]


def _from(text: str, at: int) -> str:
    return text if at < 200 else f"…{text[at - 60 :]}"


def _cost(step: Step, story: Story, meter: Meter) -> Cost:
    if step.who == "user":
        return Cost(interventions=1)
    later = story.steps[step.number : step.number + _RECOVERY_STEPS]
    recovery = recovery_of(step, later) if step.failed else None
    cost = meter.charge(DETECTOR, step.index, recovery.index if recovery else None)
    return replace(cost, interventions=int(bool(step.call and step.call.rejected)))
