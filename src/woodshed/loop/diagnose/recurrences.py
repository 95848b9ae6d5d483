"""Finds every occurrence of a finding, in all the runs that have been scanned."""

from woodshed.core.findings import Finding, Occurrence
from woodshed.loop.diagnose.corrections.detector import CorrectionDetector
from woodshed.loop.diagnose.history import StoredHistory
from woodshed.loop.diagnose.stage import occurrences_by
from woodshed.store.database import Transaction


def occurrences_of(db: Transaction, finding: Finding, history: StoredHistory) -> list[Occurrence]:
    """All that it stands for, oldest first."""
    seen = occurrences_by(db, finding.detector, history, finding.projects)
    seen = [each for each in seen if each.project in finding.projects]
    if finding.detector == CorrectionDetector.name:
        # One run cannot tell the cause of a remark: only the others show what recurs.
        return CorrectionDetector().occurrences_of(finding, seen, history)
    return [each for each in seen if each.cause in finding.causes]
