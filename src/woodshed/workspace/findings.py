"""Findings, as the API offers them."""

import builtins
from collections.abc import Callable, Sequence

from woodshed.context import Context
from woodshed.core import gate
from woodshed.core.findings import Finding, FindingStatus
from woodshed.core.signals import Coverage
from woodshed.core.trackers import IssueDraft
from woodshed.features.filing import trackers
from woodshed.features.filing.issues import Filing, draft_issue, filings
from woodshed.features.report import coverage
from woodshed.loop.diagnose import triage
from woodshed.store import findings


class Findings:
    def __init__(self, context: Context) -> None:
        self._context = context

    def list(self, *, closed: bool = False) -> builtins.list[Finding]:
        """From the latest diagnosis, ranked: the open ones, or the dismissed and resolved."""
        scope = self._context.scope()
        with self._context.store.read() as db:
            found = findings.current(db, scope)
        return [each for each in found if (each.status is not FindingStatus.OPEN) == closed]

    def get(self, finding_id: str) -> Finding:
        with self._context.store.read() as db:
            return findings.find(db, finding_id)

    def dismiss(self, finding_id: str, reason: str | None = None) -> Finding:
        """Hides it, however often it recurs."""
        return self._set(finding_id, FindingStatus.DISMISSED, reason)

    def dismiss_many(
        self, finding_ids: Sequence[str], reason: str | None = None
    ) -> builtins.list[Finding]:
        """One wrong id, and none is dismissed."""
        ids = dict.fromkeys(self.get(each).id for each in finding_ids)
        return [self.dismiss(each, reason) for each in ids]

    def resolve(self, finding_id: str, reason: str | None = None) -> Finding:
        """Hides it until it happens again."""
        return self._set(finding_id, FindingStatus.RESOLVED, reason)

    def reopen(self, finding_id: str) -> Finding:
        return self._set(finding_id, FindingStatus.OPEN, None)

    def coverage(self) -> builtins.list[Coverage]:
        """Each detector, with the sources in which it cannot see anything."""
        return coverage.coverage(self._context)

    def draft_issue(self, finding_id: str) -> IssueDraft:
        return draft_issue(self.get(finding_id))

    def file(
        self,
        finding_id: str,
        *,
        tracker: str | None = None,
        discovered_from: str | None = None,
        confirm: Callable[[IssueDraft], bool] = lambda _draft: True,
    ) -> Filing:
        """Creates its issue, unless there is one. `confirm` is asked before publishing."""
        finding = self.get(finding_id)
        return trackers.file_finding(self._context, finding, tracker, discovered_from, confirm)

    def filings(self, finding_id: str) -> builtins.list[Filing]:
        return filings(self._context.store, self.get(finding_id).id)

    def _set(self, finding_id: str, status: FindingStatus, reason: str | None) -> Finding:
        machine = self._context.machine
        gate.require_person(machine.environment)
        return triage.set_status(self._context.store, finding_id, status, machine.user, reason)
