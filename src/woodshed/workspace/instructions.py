"""The audit of this repository's instruction files."""

from woodshed.context import Context
from woodshed.core.instructions.verdicts import InstructionAudit
from woodshed.loop.diagnose import scanning
from woodshed.loop.diagnose.instructions.audit import Audit
from woodshed.loop.diagnose.instructions.detector import InstructionDetector
from woodshed.loop.diagnose.instructions.results import audited_files
from woodshed.loop.diagnose.instructions.work import CAUSE, works_of
from woodshed.store import runs, scans


def audit_instructions(context: Context) -> InstructionAudit:
    detector, projects = InstructionDetector(), context.projects()
    scanning.scan_changed_runs(context.store, [detector])
    with context.store.read() as db:
        recorded = (each for each in scans.occurrences(db, detector.name) if each.cause == CAUSE)
        works = works_of(recorded, runs.field(db, projects))
    audit = Audit(context.root, works, context.settings.diagnose.min_runs)
    return InstructionAudit(
        project=projects[0], root=str(context.root), runs=len(works), files=audited_files(audit)
    )
