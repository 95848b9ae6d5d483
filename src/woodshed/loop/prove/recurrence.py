"""Tells whether a practice run made a finding's mistake again."""

from collections.abc import Mapping

from woodshed.core import guards
from woodshed.core.attempts import Attempt
from woodshed.core.components.guard import Guard
from woodshed.core.detectors import Detector
from woodshed.core.events import ToolCall
from woodshed.core.runs import Run
from woodshed.core.trials import Target
from woodshed.loop.prove.breaches import breached


def recurred(
    target: Target, attempt: Attempt, folder: str, detectors: Mapping[str, Detector]
) -> bool | None:
    """Asks the detector that found it in the field. None if that one is no longer installed."""
    if target.component:
        return breached(target, attempt.events, folder)
    if target.detector not in detectors:
        return None
    run = Run(id=attempt.run, source="", native_id=attempt.run, folder=folder, practice=True)
    seen = detectors[target.detector].scan(run, attempt.events)
    if any(occurrence.cause in target.causes for occurrence in seen):
        return True
    calls = (each for each in attempt.events if isinstance(each, ToolCall))
    return any(_goes_unseen(part, target) for call in calls for part in call.parts or (call,))


def _goes_unseen(call: ToolCall, target: Target) -> bool:
    """The bad command where no detector reads its error: stopped by a guard, or sent to a file."""
    command, stopped = call.command or "", guards.BLOCKED in (call.output or "")
    if not target.avoid or not (stopped or ">" in command):
        return False
    if target.use is None:
        met = guards.folders_met(command, guards.shape_of(target.avoid), [])
        return (stopped or call.failed) and bool(met)
    guard = Guard(id="", avoid=target.avoid, use=target.use, error="")
    return bool(guards.folders_met(command, *guard.shapes))
