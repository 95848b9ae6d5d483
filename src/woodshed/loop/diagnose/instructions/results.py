"""Turns an audit into the records that people and the dashboard read."""

from collections.abc import Sequence

from woodshed.core.findings import Evidence
from woodshed.core.instructions.files import InstructionFile
from woodshed.core.instructions.verdicts import AuditedFile, AuditedLine
from woodshed.core.prices import rates
from woodshed.core.redaction import redact
from woodshed.core.text import one_line
from woodshed.loop.diagnose.instructions.audit import Audit, Line
from woodshed.loop.diagnose.instructions.judging import Sighting
from woodshed.loop.diagnose.instructions.work import Kind, Step, Work

_BYTES_PER_TOKEN = 4
_MAX_EVIDENCE = 5


def audited_files(audit: Audit) -> tuple[AuditedFile, ...]:
    lines = audit.lines()
    return tuple(
        _file(file, audit.loads[file.path], [each for each in lines if each.file is file])
        for file in audit.files
    )


def action_of(step: Step) -> str:
    verb = {Kind.EDIT: "Edit ", Kind.READ: "Read "}.get(step.kind, "")
    return one_line(step.typed or verb + " ".join(step.words), 300)


def _tokens(text: str) -> int:
    return round(len(text.encode()) / _BYTES_PER_TOKEN)


def _file(
    file: InstructionFile, loads: Sequence[tuple[Work, str]], lines: Sequence[Line]
) -> AuditedFile:
    sent, prices = 0, []
    for work, text in loads:
        tokens = _tokens(text)
        for model, fresh, written, read in work.requests:
            sent += tokens * (fresh + written + read)
            if rate := rates(model or work.run.model):
                each = fresh * rate.input + written * rate.cache_write + read * rate.cache_read
                prices.append(tokens * each)
    return AuditedFile(
        path=file.path,
        loading=file.loading,
        agents=file.agents,
        imported_by=file.imported_by,
        tokens=_tokens(file.text),
        runs=len(loads),
        tokens_sent=sent,
        dollars=round(sum(prices), 4) if prices else None,
        lines=tuple(map(_line, lines)),
    )


def _line(line: Line) -> AuditedLine:
    judgement = line.gravest
    cited = judgement.failed or judgement.broken or judgement.followed
    return AuditedLine(
        line=line.statement.line,
        text=redact(line.statement.source),
        verdict=judgement.verdict,
        reason=redact(judgement.reason),
        runs=len(line.works),
        followed=len(judgement.followed),
        broken=len(judgement.broken),
        failed=len(judgement.failed),
        since=line.works[0].run.started_at if line.works else None,
        evidence=tuple(map(_evidence, cited[::-1][:_MAX_EVIDENCE])),
    )


def _evidence(sighting: Sighting) -> Evidence:
    step = sighting.step
    return Evidence(
        run=step.run, event=step.event, at=step.at, action=action_of(step), result=sighting.note
    )
