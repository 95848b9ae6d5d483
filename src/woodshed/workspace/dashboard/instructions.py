"""The audit of the instruction files, laid over their text."""

from collections.abc import Iterator
from dataclasses import dataclass

from woodshed.context import Context
from woodshed.core.instructions.verdicts import AuditedFile, AuditedLine, InstructionAudit
from woodshed.core.redaction import redact
from woodshed.integrations.agents.instruction_files import instruction_files
from woodshed.workspace.dashboard.figures import progress
from woodshed.workspace.instructions import audit_instructions


@dataclass(frozen=True)
class Passage:
    line: int
    text: str
    audited: AuditedLine | None = None
    """None for what instructs nobody, such as a heading."""


@dataclass(frozen=True)
class Annotated:
    audit: InstructionAudit
    passages: dict[str, list[Passage]]
    """By path."""


def inputs(context: Context) -> object:
    return progress(context), instruction_files(context.root)


def annotate(context: Context) -> Annotated:
    texts = {each.path: each.text for each in instruction_files(context.root)}
    audit = audit_instructions(context)
    return Annotated(
        audit, {e.path: list(_passages(e, texts.get(e.path, ""))) for e in audit.files}
    )


def _passages(file: AuditedFile, text: str) -> Iterator[Passage]:
    lines, done = text.split("\n"), 0
    for audited in sorted(file.lines, key=lambda each: each.line):
        yield from _between(lines, done, audited.line - 1)
        yield Passage(audited.line, redact(audited.text), audited)
        done = audited.line + audited.text.count("\n")
    yield from _between(lines, done, len(lines))


def _between(lines: list[str], start: int, end: int) -> Iterator[Passage]:
    first = next((at for at in range(start, min(end, len(lines))) if lines[at].strip()), None)
    if first is not None:
        yield Passage(first + 1, redact("\n".join(lines[first:end]).rstrip()))
