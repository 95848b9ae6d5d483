"""The audit of the instruction files."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace
from rich.console import RenderableType
from rich.padding import Padding
from rich.text import Text

from woodshed.cli.views.terminal import next_step, plain, prose, show, table
from woodshed.core import wording
from woodshed.core.errors import UsageError
from woodshed.core.instructions.files import Loading
from woodshed.core.instructions.verdicts import (
    AuditedFile,
    AuditedLine,
    InstructionAudit,
    LineVerdict,
)
from woodshed.core.text import count, one_line

_V = LineVerdict
_STYLES = {
    _V.CAUSES_FAILURES: "red",
    _V.STALE: "yellow",
    _V.IN_CONFLICT: "yellow",
    _V.BROKEN: "yellow",
    _V.FOLLOWED: "green",
}
_LOADED = {Loading.ALWAYS: "always", Loading.PATHS: "by path", Loading.SKILL: "on call"}
_MAX_PROBLEMS = 12
_WIDTH = 120


def narrowed(audit: InstructionAudit, place: str) -> InstructionAudit:
    """To one file, named from the root or from here, or to one line of it."""
    match = re.fullmatch(r"(.+):(\d{1,9})", place)
    name = match[1] if match else place
    targets = {os.path.realpath(each) for each in (name, Path(audit.root, name))}
    file = next(
        (e for e in audit.files if os.path.realpath(Path(audit.root, e.path)) in targets), None
    )
    if file is None:
        raise UsageError(
            f"No agent loads {name}. `woodshed instructions` lists those that they do."
        )
    if match:
        lines = [e for e in file.lines if 0 <= int(match[2]) - e.line <= e.text.count("\n")]
        if not lines:
            raise UsageError(f"Line {match[2]} of {file.path} holds no instruction.")
        file = replace(file, lines=tuple(lines))
    return replace(audit, files=(file,))


def show_audit(audit: InstructionAudit) -> None:
    if not audit.files:
        show(plain(f"No agent finds an instruction file in {audit.root}."))
        return
    lines = [(file, line) for file in audit.files for line in file.lines]
    tally = Counter(line.verdict for _, line in lines)
    order = sorted(_V, key=lambda each: each is _V.CANNOT_BE_CHECKED)
    verdicts = ", ".join(f"{tally[each]:,} {each.label}" for each in order if tally[each])
    problems = sorted(
        (pair for pair in lines if pair[1].verdict.needs_attention),
        key=lambda pair: (list(_V).index(pair[1].verdict), -pair[1].failed - pair[1].broken),
    )
    pieces: list[RenderableType] = [
        plain(f"Instructions of {audit.project}, against {count(audit.runs, 'run')}", "bold"),
        "",
        table(
            ("File", "Loaded", "Tokens", "Runs", "Tokens sent", "Cost"), map(_row, audit.files), 0
        ),
        plain("Tokens are estimates. Cost is at list prices, without subagents.", "dim"),
        "",
        plain(f"{count(len(lines), 'instruction')}: {verdicts or 'none'}."),
    ]
    for file, line in problems[:_MAX_PROBLEMS]:
        pieces += ["", *_entry(file, line, cited=1)]
    if len(problems) > _MAX_PROBLEMS:
        pieces += ["", plain(f"And {len(problems) - _MAX_PROBLEMS} more.", "dim")]
    largest = max(audit.files, key=lambda each: each.tokens_sent)
    step = next_step(f"woodshed instructions {largest.path}", "to see every line")
    step = step if audit.runs else next_step("woodshed improve", "to read this project's runs")
    show(*pieces, "", step, max_width=_WIDTH)


def show_lines(audit: InstructionAudit) -> None:
    file = audit.files[0]
    if len(file.lines) == 1:
        line = file.lines[0]
        given = f"In force in {count(line.runs, 'run')} since {wording.day(line.since)}."
        show(
            *_entry(file, line, len(line.evidence)),
            *[plain(given, "dim")] * bool(line.runs),
            max_width=_WIDTH,
        )
        return
    rows = ((line.line, _verdict(line), _text_and_reason(line)) for line in file.lines)
    step = next_step(f"woodshed instructions {file.path}:LINE", "for a line's evidence")
    show(table(("Line", "Verdict", "Text"), rows), "", step, max_width=_WIDTH)


def _row(file: AuditedFile) -> tuple[object, ...]:
    cost = wording.money(file.dollars) if file.dollars else wording.NO_DATA if file.runs else ""
    sent = wording.amount(file.tokens_sent) if file.runs else ""
    return file.path, _LOADED[file.loading], wording.amount(file.tokens), file.runs, sent, cost


def _verdict(line: AuditedLine) -> Text:
    return plain(line.verdict.label, _STYLES.get(line.verdict, "dim"))


def _text_and_reason(line: AuditedLine) -> Text:
    if line.verdict is _V.CANNOT_BE_CHECKED:
        return plain(one_line(line.text, 70), "dim")
    return Text("\n").join([prose(one_line(line.text, 200)), prose(line.reason, "dim")])


def _entry(file: AuditedFile, line: AuditedLine, cited: int) -> Iterator[RenderableType]:
    yield Text.assemble(plain(f"{file.path}:{line.line}  ", "bold"), _verdict(line))
    body = [prose(one_line(line.text, 300)), prose(line.reason)]
    body += [
        plain(
            f"{wording.day(each.at)}, run {each.run}: {one_line(each.action, 70)} "
            f"({one_line(each.result, 110)})",
            "dim",
        )
        for each in line.evidence[:cited]
    ]
    yield Padding(Text("\n").join(body), (0, 0, 0, 2))
