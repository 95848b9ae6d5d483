"""A request that an instruction file already makes gets a check or nothing, not a second line."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from msgspec.structs import replace

from woodshed.core.components import Check
from woodshed.core.findings import Finding, Severity
from woodshed.core.instructions.files import InstructionFile, Loading
from woodshed.integrations import git
from woodshed.loop.diagnose.corrections.terms import COMMONPLACE, DOCUMENTATION, terms_of

SUBJECT = "subject"
"""In a finding's details: what a line of an instruction file would name, if it said the same."""
LAST_STEP = "last_step"
"""In a finding's details: it is done at the end of the work, so a check can remind of it."""

_SLACK_TERMS = 12
_TIME = re.compile(rb"(?m)^author-time (\d+)$")


def unless_written(finding: Finding, root: Path, files: Sequence[InstructionFile]) -> Finding:
    wanted = set(terms_of(finding.details.get(SUBJECT, "")))
    is_specific = wanted - COMMONPLACE - DOCUMENTATION
    lines = [
        (file.path, number)
        for file in files
        if is_specific and file.loading is not Loading.SKILL
        for number, line in enumerate(file.text.split("\n"), 1)
        if _names(line, wanted)
    ]
    if not lines or not finding.fix:
        return finding
    path, since = lines[0][0], min(_written_at(root, *line) for line in lines[:3])
    asked_since = {each.run for each in finding.evidence if each.at and each.at > since}
    if len(asked_since) < 2 or not finding.details.get(LAST_STEP):
        reason = f"{path} already says so, in line {lines[0][1]}."
        return replace(finding, fix=None, no_fix=reason, recommendation=None, severity=Severity.LOW)
    basis = f"{finding.fix.basis} Line {lines[0][1]} of {path} has not been enough."
    fix = replace(finding.fix, component=Check(id="", text=finding.fix.text), basis=basis)
    return replace(finding, title=f"{finding.title}, though {path} names it", fix=fix)


def _names(line: str, wanted: set[str]) -> bool:
    """All the terms, close together: a paragraph on one line may hold any few words."""
    terms, span = terms_of(line), len(wanted) + _SLACK_TERMS
    starts = (at for at, term in enumerate(terms) if term in wanted)
    return any(wanted <= set(terms[at : at + span]) for at in starts)


def _written_at(root: Path, path: str, number: int) -> datetime:
    blame = git.output(root, "blame", "--porcelain", f"-L{number},{number}", "--", path)
    seconds = _TIME.search(blame or b"")
    return datetime.fromtimestamp(int(seconds[1]), UTC) if seconds else datetime.now(UTC)
