"""Findings, as the API offers them."""

import builtins

from woodshed.core import gate
from woodshed.core.findings import Finding, FindingStatus
from woodshed.loop.diagnose import triage
from woodshed.store import findings
from woodshed.workspace.context import Context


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

    def resolve(self, finding_id: str, reason: str | None = None) -> Finding:
        """Hides it until it happens again."""
        return self._set(finding_id, FindingStatus.RESOLVED, reason)

    def reopen(self, finding_id: str) -> Finding:
        return self._set(finding_id, FindingStatus.OPEN, None)

    def _set(self, finding_id: str, status: FindingStatus, reason: str | None) -> Finding:
        machine = self._context.machine
        gate.require_person(machine.environment)
        return triage.set_status(self._context.store, finding_id, status, machine.user, reason)
