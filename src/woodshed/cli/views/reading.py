"""What could not be read."""

from woodshed.cli.views.terminal import console, plain, short_path
from woodshed.core.reports import Observation, Skipped

_MAX_SKIPPED = 10


def show_skipped(observation: Observation) -> None:
    errors = console(stderr=True)
    for each in observation.skipped[:_MAX_SKIPPED]:
        errors.print(plain(_loss(each), "yellow"), soft_wrap=True)
    if (more := len(observation.skipped) - _MAX_SKIPPED) > 0:
        errors.print(f"…and {more:,} more. With --json, all of them are listed.", style="yellow")


def _loss(skipped: Skipped) -> str:
    path = short_path(skipped.path)
    if skipped.partly:
        return f"In {path}, {skipped.reason.rstrip('.')}. The rest was read."
    return f"Skipped {path}: {skipped.reason}"
