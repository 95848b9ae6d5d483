"""Turns the lines that need attention into findings. What has cost nothing stays off the report."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from woodshed.core.detectors import History
from woodshed.core.findings import Cost, Finding, FindingKind, Occurrence, Severity
from woodshed.core.instructions.files import Loading
from woodshed.core.instructions.rules import Ban, Duty
from woodshed.core.instructions.verdicts import LineVerdict
from woodshed.core.records import fingerprint
from woodshed.core.redaction import redact
from woodshed.core.text import code, one_line
from woodshed.loop.diagnose.evidence import finding_of
from woodshed.loop.diagnose.instructions import fixes
from woodshed.loop.diagnose.instructions.audit import Line
from woodshed.loop.diagnose.instructions.decay import Decay
from woodshed.loop.diagnose.instructions.judging import Judgement, Sighting
from woodshed.loop.diagnose.instructions.results import action_of

_LEAST_BROKEN_RUNS = 3
_LEAST_BROKEN_SHARE = 0.2
"""Of the runs in which it came up. One that cannot be told counts half."""
_RECENT_RUNS = 5
_BROKEN_WEIGHT = 2
"""For each run. What a skipped step costs comes later, where no transcript shows it."""

_Draft = tuple[Line, object, list[Sighting], dict[str, Any]]
"""A line, what makes its finding the same one next time, its evidence, and its own fields."""


def findings_of(lines: Sequence[Line], history: History, detector: str) -> list[Finding]:
    found = {}
    for line, key, sightings, fields in (*_misleading(lines), *_broken(lines)):
        if not sightings:
            continue
        verdict, path = line.gravest.verdict, line.file.path
        sightings = sorted(sightings, key=lambda each: each.step.seconds)
        finding = finding_of(
            list(map(_occurrence, sightings)),
            history,
            None,
            id=fingerprint(detector, sightings[0].work.run.project, path, key),
            kind=FindingKind.FRICTION,
            detector=detector,
            details={"path": path, "line": line.statement.line, "verdict": verdict.value},
            **(fields | {"title": redact(fields["title"])}),
        )
        extra = _BROKEN_WEIGHT * finding.runs * (verdict is LineVerdict.BROKEN)
        # A scan knows no rules, so it has no cause by which to see this one again.
        found[finding.id] = replace(finding, causes=(), weight=finding.weight + extra)
    return list(found.values())


def _misleading(lines: Sequence[Line]) -> Iterator[_Draft]:
    """The report tells of each fault once, and of only one that no run has tripped on."""
    decayed = [(line, each) for line in lines if isinstance(each := line.gravest, Decay)]
    told: set[str | None] = set()
    for line, decay in sorted(decayed, key=lambda pair: -len(pair[1].failed)):
        fix = fixes.edit(line, decay)
        tripped = len(decay.failed) >= (1 if fix else 3)
        moved = fix and decay.new and line.file.loading is Loading.ALWAYS
        subjects = {decay.old} if tripped else {decay.old, None}
        shown = (tripped or moved) and told.isdisjoint(subjects)
        told |= subjects if shown else set()
        problem = "names {}, which does not exist" if decay.is_gone else "asks for {}, which fails"
        by_hand = redact(f"{decay.reason} Mend line {line.statement.line} by hand.")
        fields = {
            "title": f"{line.file.path} {problem.format(code(decay.old))}",
            "fix": fix,
            "no_fix": None if fix else by_hand,
            "severity": Severity.MEDIUM if shown else Severity.LOW,
        }
        yield line, line.statement.text, decay.failed or _given(line, decay), fields


def _given(line: Line, decay: Decay) -> list[Sighting]:
    """The runs that were given it once it was stale, or else the last that was given it."""
    note = f"was given line {line.statement.line} of {line.file.path}"
    given = [Sighting(work, work.steps[0], note) for work in line.works if work.steps]
    since = decay.gone_at.timestamp() if decay.gone_at else 0
    return [each for each in given if each.step.seconds > since] or given[-1:]


def _broken(lines: Sequence[Line]) -> Iterator[_Draft]:
    """The steps of one checklist are one finding."""
    groups: dict[tuple[str, object], list[tuple[Line, Judgement]]] = defaultdict(list)
    for line in lines:
        for each in line.judgements if line.gravest.verdict is LineVerdict.BROKEN else ():
            if _keeps_being_broken(each):
                key: object = line.statement.text
                if isinstance(each.rule, Duty) and len(each.rule.commands) == 1:
                    key = each.rule.gate, each.rule.after
                groups[line.file.path, key].append((line, each))
    for (_, key), group in groups.items():
        line, judgements = group[0][0], [each for _, each in group]
        fix = fixes.enforcement(line, judgements)
        fields = {
            "title": _title(line, judgements),
            "fix": fix,
            "no_fix": None if fix else "No hook can hold an agent to it. Reword it, or drop it.",
            "severity": Severity.MEDIUM if fix else Severity.LOW,
        }
        by_run = {one.work.run.id: one for each in judgements[::-1] for one in each.broken}
        yield line, key, list(by_run.values()), fields


def _title(line: Line, judgements: Sequence[Judgement]) -> str:
    path, rule = line.file.path, judgements[0].rule
    if isinstance(rule, Duty):
        skipped = " or ".join(map(code, fixes.commands_of(judgements)))
        return f"Agents skip {skipped} before {rule.gate}, against {path}"
    if isinstance(rule, Ban):
        return f"Agents run {code(rule.command.text)}, which {path} forbids"
    said = one_line(line.statement.text.replace("**", ""), 110)
    return f"Agents keep breaking a rule in {path}: {said}"


def _keeps_being_broken(judgement: Judgement) -> bool:
    broken, followed = judgement.broken, judgement.followed
    seen = len(broken) + len(followed) + judgement.unclear / 2
    if len(broken) < max(_LEAST_BROKEN_RUNS, _LEAST_BROKEN_SHARE * seen):
        return False
    return sum(each.step.seconds > broken[-1].step.seconds for each in followed) < _RECENT_RUNS


def _occurrence(sighting: Sighting) -> Occurrence:
    step, run = sighting.step, sighting.work.run
    return Occurrence(
        cause=(),
        run=step.run,
        event=step.event,
        at=step.at,
        action=action_of(step),
        result=sighting.note,
        cost=step.cost if step.cost and sighting.note == step.error else Cost(),
        root=run.id,
        project=run.project,
        source=run.source,
    )
