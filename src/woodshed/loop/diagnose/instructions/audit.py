"""Gives each statement of each instruction file its verdict, by the text in force at each run."""

import posixpath
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from woodshed.core.instructions.commands import CHORES, PROGRAMS, Written
from woodshed.core.instructions.files import InstructionFile, Loading
from woodshed.core.instructions.rules import Ban, CommitFlag, Offer, Rule, read
from woodshed.core.instructions.statements import Statement, statements_in
from woodshed.core.instructions.verdicts import LineVerdict
from woodshed.core.reminders import concerns
from woodshed.core.text import code
from woodshed.integrations.agents.instruction_history import InstructionHistory
from woodshed.integrations.removals import Removals
from woodshed.loop.diagnose.instructions import decay
from woodshed.loop.diagnose.instructions.judging import Judgement, judge
from woodshed.loop.diagnose.instructions.work import Kind, Work

_V = LineVerdict
_NO_RULE = "It names no command or path in a way that a run could be held to."
_NO_RUNS = "No run is known to have been given this text."


@dataclass
class Line:
    file: InstructionFile
    statement: Statement
    rules: list[Rule]
    told: list[Written]
    paths: list[str]
    works: list[Work] = field(default_factory=list)
    """The runs that were given it."""
    judgements: list[Judgement] = field(default_factory=list)

    @property
    def gravest(self) -> Judgement:
        unread = Judgement(_V.CANNOT_BE_CHECKED, _NO_RULE)
        return min(self.judgements, key=lambda e: list(_V).index(e.verdict), default=unread)


class Audit:
    def __init__(self, root: Path, works: Sequence[Work], min_runs: int) -> None:
        self._works, self._min_runs = works, max(min_runs, 2)
        self._removals = Removals(root)
        self._history = InstructionHistory(
            root, [e.run.started_at for e in works if e.run.started_at]
        )
        self._line_sets: dict[str, frozenset[str]] = {}
        self.files = self._history.files

    @cached_property
    def loads(self) -> dict[str, list[tuple[Work, str]]]:
        """By path: the runs that loaded a file, each from that moment on, and the text it had."""
        found = defaultdict(list)
        for work in self._works:
            for file in self._history.at(work.run.started_at) if work.run.started_at else ():
                if work.run.source in file.agents and (loaded := _after_loading(file, work)):
                    found[file.path].append((loaded, file.text))
        return found

    def lines(self, every_rule: bool = True) -> list[Line]:
        """Without `every_rule`, only what could be a problem, in the files that some run loaded."""
        programs = PROGRAMS | {
            program
            for work in self._works
            for program, steps in work.by_program.items()
            if program not in CHORES
            if steps[0].purpose != "look" and (steps[0].worked or steps[0].error)
        }
        lines = [
            self._line(file, statement, programs)
            for file in self.files
            if every_rule or self.loads[file.path] or file.loading is Loading.ALWAYS
            for statement in statements_in(file.text)
        ]
        for line in lines:
            rules = [each for each in line.rules if every_rule or not isinstance(each, Offer)]
            line.judgements = [self._judge(line, rule) for rule in rules]
        self._find_decay(lines)
        _find_conflicts(lines)
        return lines

    def _line(self, file: InstructionFile, said: Statement, programs: frozenset[str]) -> Line:
        rules, told = read(said, programs)
        line = Line(file, said, rules, told, decay.paths_named(said, told))
        if line.rules or line.told or line.paths:
            wanted = set(map(str.strip, said.source.split("\n")))
            line.works = [w for w, text in self.loads[file.path] if wanted <= self._lines_of(text)]
        return line

    def _lines_of(self, text: str) -> frozenset[str]:
        if text not in self._line_sets:
            self._line_sets[text] = frozenset(map(str.strip, text.split("\n")))
        return self._line_sets[text]

    def _judge(self, line: Line, rule: Rule) -> Judgement:
        if not line.works:
            return Judgement(_V.CANNOT_BE_CHECKED, _NO_RUNS, rule)
        judgement = judge(rule, line.works)
        if line.file.loading is Loading.SKILL and judgement.verdict is not _V.FOLLOWED:
            return Judgement(_V.CANNOT_BE_CHECKED, "Runs do not show where a skill's use ends.")
        return judgement

    def _find_decay(self, lines: Sequence[Line]) -> None:
        removals = self._removals
        missing = {
            (id(line), path): posixpath.join(line.file.folder, path)
            for line in lines
            for path in line.paths
            if not removals.exists(path)
        }
        removed = removals.of_paths(sorted({*missing.values(), *(path for _, path in missing)}))
        removed = {path: each for path, each in removed.items() if not removals.is_ignored(path)}
        undated = [
            w for w in self._works if w.run.started_at and not self._history.at(w.run.started_at)
        ]
        for line in lines:
            for path in (each for each in line.paths if (id(line), each) in missing):
                said = line.statement
                if removal := removed.get(path):
                    found = decay.gone_path(path, said, removal, line.works)
                elif removal := removed.get(missing[id(line), path]):
                    found = decay.gone_path(path, said, replace(removal, successor=None), [])
                else:
                    found = decay.misnamed_path(path, line.works, removals, self._min_runs)
                line.judgements += filter(None, [found])
            for command in line.told:
                # Where git does not reach back, a run that tried the very command still counts.
                given = (
                    [*undated, *line.works] if line.file.loading is Loading.ALWAYS else line.works
                )
                found = decay.failing(command, given, self._works, removals, self._min_runs)
                line.judgements += filter(None, [found, decay.gone_script(command, removals)])


def _after_loading(file: InstructionFile, work: Work) -> Work | None:
    if file.loading is Loading.ALWAYS:
        return work
    if file.loading is Loading.PATHS:
        # The other clients load a folder's file only if they are started in it.
        steps = work.files if work.run.source == "claude-code" else []
        patterns = list(file.paths)
        first = next(
            (e for e in steps if e.kind is Kind.READ and concerns(e.words[0], patterns)), None
        )
    else:
        name = posixpath.basename(posixpath.dirname(file.path))
        first = work.opened.get((Kind.SKILL, name)) or work.opened.get((Kind.READ, file.path))
    if first is None:
        return None
    later = [e for e in work.steps if e.seconds >= first.seconds and e.run == first.run]
    share = len(later) / len(work.steps)
    requests = [
        (m, round(fresh * share), 1, round(read * share)) for m, fresh, _, read in work.requests
    ]
    return replace(work, steps=later, requests=requests)


def _find_conflicts(lines: Sequence[Line]) -> None:
    firm = [line for line in lines if line.rules and line.file.loading is Loading.ALWAYS]
    for line in firm:
        for rule in line.rules:
            for other in firm if isinstance(rule, Ban | CommitFlag) else ():
                shared = not set(line.file.agents).isdisjoint(other.file.agents)
                if other is not line and shared and (subject := _clash(rule, other)):
                    for one, two, verb in ((line, other, "asks for"), (other, line, "forbids")):
                        place = f"{two.file.path}:{two.statement.line}"
                        reason = f"{place} {verb} {code(subject)}."
                        one.judgements.append(Judgement(_V.IN_CONFLICT, reason))


def _clash(rule: Rule, other: Line) -> str | None:
    if isinstance(rule, CommitFlag):
        opposed = not rule.wanted and CommitFlag(rule.flag, wanted=True) in other.rules
        return rule.flag if opposed else None
    if not isinstance(rule, Ban) or not rule.command.is_whole:
        return None
    asked = (*other.told, *(e.instead for e in other.rules if isinstance(e, Ban) and e.instead))
    for command in asked:
        allowed = rule.instead and rule.instead.is_run_by(command.words)
        if rule.command.is_run_by(command.words) and not allowed and not command.command.looks:
            return command.text
    return None
