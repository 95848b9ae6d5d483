"""The main job: observe, diagnose, propose, report."""

import tempfile
from collections.abc import Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from woodshed.context import Context
from woodshed.context.stages import follow_files, proposer
from woodshed.core.errors import UsageError
from woodshed.core.machine import Machine
from woodshed.core.projects import Scope
from woodshed.core.records import now
from woodshed.core.reports import (
    Report,
)
from woodshed.features.filing.trackers import file_automatically
from woodshed.features.report.building import build_report
from woodshed.features.report.cache import ReportCache
from woodshed.loop.diagnose import scanning, stage
from woodshed.loop.observe.stage import Progress
from woodshed.store import journal, reports, runs
from woodshed.store.database import Store
from woodshed.workspace import observation

SAMPLE = Path(__file__).with_name("sample")


def improve(
    context: Context,
    paths: Sequence[str | Path],
    project: str | None,
    last: int | None,
    progress: Progress | None,
) -> Report:
    """With no paths and no history, it reports on the bundled sample."""
    observed = observation.observe(
        context, paths, project, progress, lambda: partial(scanning.scan_new_run, context.detectors)
    )
    with context.store.read() as db:
        has_runs = bool(runs.projects(db))
    if not (paths or has_runs):
        return replace(_sample(context), observation=observed)
    scope = observation.scope_of(context, paths, project)
    result = replace(report(context, scope, last), observation=observed)
    if last:
        with context.store.write() as db:
            reports.add(db, result, context.machine.user)
    return result


def report(context: Context, scope: Scope, last: int | None = None) -> Report:
    """Diagnoses the runs that are stored, proposes fixes, and reports both."""
    follow_files(context)
    cache = ReportCache(context, scope)
    if not last and not context.settings.tracker.auto_file and (unchanged := cache.get()):
        return replace(unchanged, generated_at=now())

    diagnose(context, scope, last, afresh=False)
    follow_files(context)  # A teammate's fix may be for a finding that is new here.

    open_queue = proposer(context)
    with context.store.write() as db:
        queue = open_queue(db)
        if not last:
            queue.withdraw_stale(scope)
        found = stage.latest_findings(db, scope)
        drafts = queue.propose([each for each in found if each.is_drafted_unasked])

        result = build_report(db, scope, last, found, drafts)
        journal_length = journal.length(db)
    if not last:
        cache.put(result, journal_length)
    return result


def diagnose(context: Context, scope: Scope, last: int | None, afresh: bool = True) -> None:
    if last is not None and last < 1:
        raise UsageError(f"--last needs at least 1 run, not {last}.")
    window = (scope, last) if last else None
    stage.diagnose(
        context.store,
        context.detectors,
        context.settings.diagnose,
        context.machine.user,
        window,
        afresh,
        context.checkout_test,
        scope,
    )
    if context.settings.tracker.auto_file:
        file_automatically(context)


def _sample(context: Context) -> Report:
    """The report on made-up runs, in a store and a home that are thrown away."""
    with tempfile.TemporaryDirectory(prefix="woodshed-sample-") as name:
        scratch = Path(name)
        machine = Machine(home=scratch, cwd=scratch, user=context.machine.user, environment={})
        with closing(Store(scratch)) as store:
            sample = Context(machine, store, context.open_toolset)
            observation.observe(sample, [SAMPLE], "sample", None)
            return replace(report(sample, None), sample=True)
