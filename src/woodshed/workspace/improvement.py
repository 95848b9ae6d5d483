"""The main job: observe, diagnose, propose, report."""

import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from woodshed.core.errors import UsageError
from woodshed.core.findings import for_report, total_cost
from woodshed.core.projects import Scope
from woodshed.core.proposals import ProposalStatus, settled_findings
from woodshed.core.records import now
from woodshed.core.reports import (
    Observation,
    Report,
    Totals,
    added_up,
    newest,
    stats_from,
    totals_of,
)
from woodshed.loop.diagnose import scanning, stage
from woodshed.loop.observe.stage import Progress
from woodshed.store import journal, proposals, reports, runs
from woodshed.store.database import Store, Transaction
from woodshed.workspace import observation
from woodshed.workspace.context import Context
from woodshed.workspace.filing import file_automatically
from woodshed.workspace.last_report import LastReport
from woodshed.workspace.proposals import follow_files, proposer

SAMPLE = Path(__file__).with_name("sample")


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


def improve(
    context: Context,
    paths: Sequence[str | Path],
    project: str | None,
    last: int | None,
    progress: Progress | None,
) -> Report:
    observed = observation.observe(
        context, paths, project, progress, lambda: partial(scanning.scan_new_run, context.detectors)
    )
    with context.store.read() as db:
        no_history = not runs.projects(db)
    if no_history and not paths:
        return _sample(context, observed)
    report = _report(context, _scope(context, paths, project), last, observed)
    if last:
        with context.store.write() as db:
            reports.add(db, report, context.machine.user)
    return report


def report(context: Context, scope: Scope, observed: Observation | None = None) -> Report:
    """On the runs that are stored already."""
    return _report(context, scope, None, observed or Observation())


def _scope(context: Context, paths: Sequence[str | Path], project: str | None) -> Scope:
    """The project named, else this one, unless the paths given hold only others."""
    if project:
        return (observation.known_project(context, project) or observation.project_name(project),)
    scope = context.scope()
    if not paths or context.everywhere:
        return scope
    with context.store.read() as db:
        projects = tuple(runs.projects_read_from(db, map(str, observation.resolve(context, paths))))
    return scope if scope and not set(scope).isdisjoint(projects) else projects


def _report(context: Context, scope: Scope, last: int | None, observed: Observation) -> Report:
    follow_files(context)
    kept = LastReport(context, scope)
    if not last and not context.settings.tracker.auto_file and (report := kept.get()):
        return replace(report, generated_at=now(), observation=observed)
    diagnose(context, scope, last, afresh=False)
    follow_files(context)  # A teammate's fix may be for a finding that is new here.
    drafting = proposer(context)
    with context.store.write() as db:
        queue = drafting(db)
        if not last:
            queue.withdraw_stale(scope)
        found = stage.latest_findings(db, scope)
        drafts = queue.propose([each for each in found if each.is_drafted_unasked])
        projects, totals = _covered(db, scope, last)
        everything = proposals.everything(db, scope)
        failed = stage.failed_detectors(db)
        journal_length = journal.length(db)
    # A finding may be covered by another finding's proposal.
    settled = settled_findings(
        replace(each.proposal, finding=each.finding) for each in drafts if each.proposal
    )
    reasons = {each.finding: each.reason for each in drafts if each.reason}
    problems = for_report(found)
    shown = tuple(
        replace(each, no_fix=reasons.get(each.id)) for each in problems if each.id not in settled
    )
    report = Report(
        generated_at=now(),
        projects=projects,
        sources=totals.sources,
        last=last,
        stats=stats_from(totals),
        cost=total_cost(finding.cost for finding in shown),
        findings=shown,
        others=len(found) - len(problems),
        proposals=tuple(each for each in everything if each.needs_action),
        applied=sum(each.status is ProposalStatus.APPLIED for each in everything),
        observation=observed,
        failed_detectors=tuple(failed),
    )
    if not last:
        kept.put(replace(report, observation=Observation()), journal_length)
    return report


def _covered(db: Transaction, scope: Scope, last: int | None) -> tuple[tuple[str, ...], Totals]:
    if last:
        covered = newest(runs.field(db, scope), last)
        return tuple(sorted({run.project for run in covered})), totals_of(covered)
    kept = stage.totals(db, scope)
    return tuple(sorted(kept)), added_up(list(kept.values()), runs.count_roots(db, scope))


def _sample(context: Context, observed: Observation) -> Report:
    """The report on made-up runs, in a store and a home that are thrown away."""
    with tempfile.TemporaryDirectory(prefix="woodshed-sample-") as scratch:
        machine = type(context.machine)(
            home=Path(scratch), cwd=Path(scratch), user=context.machine.user, environment={}
        )
        sample = Context(machine, Store(Path(scratch)))
        try:
            observation.observe(sample, [SAMPLE], "sample", None)
            return replace(_report(sample, None, None, observed), sample=True)
        finally:
            sample.store.close()
