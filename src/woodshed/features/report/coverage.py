"""What each detector can see in the runs of each source."""

from collections import Counter, defaultdict
from itertools import islice

from woodshed.context import Context
from woodshed.core.detectors import Detector
from woodshed.core.signals import Coverage, Signal, signals_in
from woodshed.loop.diagnose.stage import failed_detectors
from woodshed.store import events, findings, runs

_RUNS_SAMPLED = 20
_EVENTS_SAMPLED = 2000


def recorded_signals(context: Context) -> dict[str, set[Signal]]:
    """By source: what its latest runs hold."""
    scope = context.scope()
    recorded: dict[str, set[Signal]] = defaultdict(set)
    sampled: Counter[str] = Counter()
    with context.store.read() as db:
        for run in runs.field(db, scope):
            if not run.parent and sampled[run.source] < _RUNS_SAMPLED:
                sampled[run.source] += 1
                stream = events.of_run(db, run.id)
                recorded[run.source] |= signals_in(islice(stream, _EVENTS_SAMPLED))
    return dict(sorted(recorded.items()))


def coverage(context: Context) -> list[Coverage]:
    recorded, scope = recorded_signals(context), context.scope()
    with context.store.read() as db:
        found, failed = findings.current(db, scope), failed_detectors(db)
    seen_in = {(each.detector, thread.source) for each in found for thread in each.threads}
    return [
        Coverage(
            detector=detector.name,
            findings=sum(each.detector == detector.name for each in found),
            failed=failed.get(detector.name),
            cannot_be_observed={
                source: lacking
                for source, signals in recorded.items()
                if (detector.name, source) not in seen_in
                if (lacking := tuple(each for each in _needs(detector) if each not in signals))
            },
        )
        for detector in context.detectors
    ]


def _needs(detector: Detector) -> tuple[Signal, ...]:
    return getattr(detector, "needs", ())
