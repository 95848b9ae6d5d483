"""Chooses the tracker, and files by itself where that is switched on."""

import logging
from collections.abc import Callable

from woodshed.context import Context
from woodshed.core.errors import UsageError, WoodshedError
from woodshed.core.findings import Finding, FindingStatus, for_report
from woodshed.core.trackers import IssueDraft, Tracker
from woodshed.features.filing.issues import Filer, Filing, filings
from woodshed.integrations import plugins
from woodshed.store import findings

_MAX_AUTOMATIC = 5
_log = logging.getLogger(__name__)


def file_finding(
    context: Context,
    finding: Finding,
    tracker: str | None,
    discovered_from: str | None,
    confirm: Callable[[IssueDraft], bool],
) -> Filing:
    origin = discovered_from or context.settings.tracker.discovered_from
    return _filer(context, tracker).file(finding, origin, confirm)


def file_automatically(context: Context) -> list[Filing]:
    """A tracker that fails costs a warning, and not the report."""
    settings, projects = context.settings.tracker, context.projects()
    with context.store.read() as db:
        current = findings.current(db, projects)
    # Evidence from another project has no business in this one's tracker.
    ours = [each for each in current if set(each.projects) <= set(projects)]
    due = [
        each
        for each in for_report(ours, settings.min_severity)
        if each.status is FindingStatus.OPEN
    ]
    filed: list[Filing] = []
    try:
        filer = _filer(context, None)
        due = [each for each in due if not filer.earlier(each.id)][:_MAX_AUTOMATIC]
        # The settings come with the repository, so they cannot by themselves publish transcripts.
        agreed = any(filings(context.store, each.id) for each in ours)
        if due and filer.tracker.publishes and not agreed:
            raise UsageError("it starts once you have filed one with `woodshed findings file`.")
        for finding in due:
            filed.append(filer.file(finding, settings.discovered_from, lambda _draft: True))
            _log.warning(
                "Finding %s is %s issue %s.", finding.id, filer.tracker.name, filed[-1].issue.id
            )
    except WoodshedError as error:
        _log.warning("Automatic filing stopped: %s", error)
    return filed


def _filer(context: Context, name: str | None) -> Filer:
    name = name or context.settings.tracker.name
    tracker = plugins.factory("trackers", name)() if name else _tracker_in_use(context)
    return Filer(context.store, tracker, context.root, context.machine.user)


def _tracker_in_use(context: Context) -> Tracker:
    """With no sign of any, Beads: it is the one that publishes nothing."""
    trackers: list[Tracker] = plugins.load_all("trackers")
    in_use = [each for each in trackers if each.is_used_in(context.root)]
    return in_use[0] if in_use else plugins.factory("trackers", "beads")()
