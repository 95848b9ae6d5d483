"""Finds what is in force already, and says the same as a proposal or the opposite."""

import re
from collections.abc import Iterator, Sequence

from woodshed.core.components import Edit
from woodshed.core.instructions.statements import statements_in
from woodshed.core.overlaps import Overlap, Reading, Relation, instruction_of
from woodshed.core.proposals import Proposal
from woodshed.core.text import code, one_line

_TAG = re.compile(r"<!--\s*([\w.-]+)\s*-->")
_MAX_CHARS = 600


def overlaps(
    proposal: Proposal, files: dict[str, str], applied: Sequence[Proposal]
) -> list[Overlap]:
    """Opposites first. `files` holds the text of each instruction file, by its path."""
    fix = proposal.change.add
    if fix is None or not (said := instruction_of(fix)):
        return []
    ours = Reading.of(said)
    found = [
        Overlap(relation=relation, text=one_line(theirs.describe(), 300), proposal=other.id)
        for other in applied
        if (theirs := other.change.component).id != fix.id and not isinstance(theirs, Edit)
        if (relation := ours.relation(Reading.of(instruction_of(theirs))))
    ]
    told = {fix.id, *(each.change.component.id for each in applied)}
    for path, text in files.items():
        going = fix.old if isinstance(fix, Edit) and fix.path == path else None
        for line, statement in _statements(text, told, going):
            if relation := ours.relation(Reading.of(statement[:_MAX_CHARS])):
                shown = one_line(statement, 300)
                found.append(Overlap(relation=relation, text=shown, path=path, line=line))
    return sorted(found, key=lambda each: each.relation is Relation.SAME)


def _statements(text: str, told: set[str], going: str | None) -> Iterator[tuple[int, str]]:
    for each in statements_in(text):
        leaves = going and (going in each.source or each.source in going)
        if told.isdisjoint(_TAG.findall(each.source)) and not leaves:
            command = each.text.removeprefix("$ ").partition(" #")[0].strip()
            yield each.line, code(command) if each.in_code else each.text
