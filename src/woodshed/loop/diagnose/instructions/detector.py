"""Reports the lines of instruction files that mislead, and the rules that keep being broken."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from woodshed.core.detectors import History
from woodshed.core.events import Event
from woodshed.core.findings import Cost, Finding, FindingKind, Occurrence, Severity
from woodshed.core.instructions.files import Loading
from woodshed.core.instructions.verdicts import LineVerdict
from woodshed.core.records import fingerprint
from woodshed.core.redaction import redact
from woodshed.core.runs import Run
from woodshed.core.text import code, one_line
from woodshed.integrations import git
from woodshed.loop.diagnose.evidence import finding_of
from woodshed.loop.diagnose.instructions import fixes
from woodshed.loop.diagnose.instructions.audit import Audit, Line
from woodshed.loop.diagnose.instructions.decay import Decay
from woodshed.loop.diagnose.instructions.judging import Judgement, Sighting
from woodshed.loop.diagnose.instructions.results import action_of
from woodshed.loop.diagnose.instructions.work import record, works_of

_LEAST_BROKEN_RUNS = 3
_LEAST_BROKEN_SHARE = 0.25
_RECENT_RUNS = 5
_BROKEN_WEIGHT = 2
"""For each run. What a skipped step costs comes later, where no transcript shows it."""
_SHOWN_UNPRICED = 2
"""Of the stale lines that no run has tripped on yet, so many make the report."""


class InstructionDetector:
    name = "instructions"
    version: int | str = 1
    per_project = True

    def __init__(self) -> None:
        self.here: tuple[Path, Callable[[], Sequence[str]]] | None = None
        """The checkout that the command runs in, and the names of its project."""

    def scan(self, run: Run, events: Sequence[Event]) -> Iterable[Occurrence]:
        return record(run, events)

    def conclude(self, occurrences: Sequence[Occurrence], history: History) -> Iterator[Finding]:
        for project in sorted({run.project for run in history.runs}):
            runs = [run for run in history.runs if run.project == project]
            if (root := self._root(project, runs)) is None:
                continue
            audit = Audit(root, works_of(occurrences, runs), history.min_runs)
            found = [self._finding(line, history) for line in audit.lines(every_rule=False)]
            yield from _few_unpriced({each.id: each for each in found if each}.values())

    def _root(self, project: str, runs: Sequence[Run]) -> Path | None:
        if self.here and project in self.here[1]():
            return self.here[0]
        folders = dict.fromkeys(Path(run.folder) for run in runs[:20] if run.folder)
        checkouts = filter(None, (git.checkout_of(each) for each in folders if each.is_absolute()))
        return next((Path(each.root) for each in checkouts if each.project == project), None)

    def _finding(self, line: Line, history: History) -> Finding | None:
        judgement, path = line.gravest, line.file.path
        if isinstance(judgement, Decay):
            sightings, fields = _decayed(line, judgement)
        elif judgement.verdict is LineVerdict.BROKEN and _keeps_being_broken(judgement):
            sightings = judgement.broken
            said = one_line(line.statement.text.replace("**", ""), 110)
            fields = {
                "title": redact(f"Agents keep breaking a rule in {path}: {said}"),
                "fix": fixes.enforcement(line, judgement),
                "no_fix": "No hook can hold an agent to this rule. Reword it, or drop it.",
            }
        else:
            return None
        if not sightings:
            return None
        finding = finding_of(
            list(map(_occurrence, sightings)),
            history,
            id=fingerprint(self.name, sightings[0].work.run.project, path, line.statement.text),
            kind=FindingKind.FRICTION,
            detector=self.name,
            details={"path": path, "line": line.statement.line, "verdict": judgement.verdict.value},
            **(fields | ({"no_fix": None} if fields["fix"] else {})),
        )
        weight = finding.weight + _BROKEN_WEIGHT * len(judgement.broken)
        # A scan knows no rules, so it has no cause by which to see this one again.
        return replace(finding, causes=(), weight=weight)


def _decayed(line: Line, decay: Decay) -> tuple[list[Sighting], dict[str, Any]]:
    """Where no run has tripped on it, those that were given it after it went stale."""
    given = [
        Sighting(work, work.steps[0], f"was given {line.file.path}")
        for work in line.works
        if work.steps and decay.gone_at and (work.run.started_at or decay.gone_at) > decay.gone_at
    ]
    stale = decay.verdict is LineVerdict.STALE
    problem = "names {}, which is gone" if stale else "says to run {}, which fails"
    fix = fixes.edit(line, decay)
    prominent = decay.failed or (fix and line.file.loading is Loading.ALWAYS)
    return decay.failed or given, {
        "title": redact(f"{line.file.path} {problem.format(code(decay.old))}"),
        "fix": fix,
        "no_fix": redact(f"{decay.reason} Mend line {line.statement.line} by hand."),
        "severity": Severity.MEDIUM if prominent else Severity.LOW,
    }


def _keeps_being_broken(judgement: Judgement) -> bool:
    broken, followed = judgement.broken, judgement.followed
    since = sum(each.step.seconds > broken[-1].step.seconds for each in followed)
    least = max(_LEAST_BROKEN_RUNS, _LEAST_BROKEN_SHARE * (len(broken) + len(followed)))
    return len(broken) >= least and since < _RECENT_RUNS


def _few_unpriced(findings: Iterable[Finding]) -> Iterator[Finding]:
    room = _SHOWN_UNPRICED
    for finding in findings:
        if not finding.weight and finding.severity is not Severity.LOW:
            room -= 1
            yield finding if room >= 0 else replace(finding, severity=Severity.LOW)
        else:
            yield finding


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
