"""Judges one rule by the runs that were given it. A run that could be read two ways is left out."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from woodshed.core.checks import purpose_of
from woodshed.core.instructions.commands import Written, has_flag
from woodshed.core.instructions.rules import (
    Ban,
    CommitFlag,
    ConventionalCommits,
    Duty,
    Gate,
    Offer,
    Rule,
    Untouchable,
)
from woodshed.core.instructions.verdicts import LineVerdict
from woodshed.core.reminders import concerns
from woodshed.core.shell import Command
from woodshed.core.text import code, count
from woodshed.loop.diagnose.instructions.work import Kind, Step, Work

_V = LineVerdict
GATES = {
    Gate.COMMIT: ("git", "commit"),
    Gate.PUSH: ("git", "push"),
    Gate.PULL_REQUEST: ("gh", "pr", "create"),
}
CONDITIONAL = "Runs do not show whether its condition held."
_TIDIES = frozenset({"fix", "fmt", "format"})
"""One such task is often another's alias."""
_RUNS_ALL = {"check", "checks", "ci", "verify", "validate", "all", "precommit", "pre-commit"}
PROSE = ["*.md", "*.mdx", "*.txt", "*.rst", ".*/*"]
_CONVENTIONAL = re.compile(r"[\w-]+(?:\(.+\))?!?: \S")
_NOT_A_SUBJECT = re.compile(r"\$|@|`|(?:fixup|squash|amend)!|Merge |Revert |$")


@dataclass(frozen=True)
class Sighting:
    work: Work
    step: Step
    note: str


@dataclass
class Judgement:
    verdict: LineVerdict
    reason: str
    rule: Rule | None = None
    followed: list[Sighting] = field(default_factory=list)
    broken: list[Sighting] = field(default_factory=list)
    failed: list[Sighting] = field(default_factory=list)
    """Each list has one for a run, oldest first."""
    unclear: int = 0


_Outcome = tuple[bool | None, Step, str]
"""Whether the rule was kept on one occasion, None if that is unclear, and what shows it."""


def judge(rule: Rule, works: Sequence[Work]) -> Judgement:
    match rule:
        case Offer():
            return _offer(rule, works)
        case Duty():
            what = " or ".join(code(each.text) for each in rule.commands)
            files = " or ".join(map(code, rule.after)) or "files"
            gate = "finished" if rule.gate is Gate.FINISH else f"ran `{' '.join(GATES[rule.gate])}`"
            wording = (
                f"changed {files} and then {gate}",
                f"always ran {what} first",
                f"skipped {what} at least once",
            )
            return _tally(rule, works, lambda work: _duty(rule, work), *wording)
        case Ban():
            bad, good = code(rule.command.text), rule.instead and code(rule.instead.text)
            kin = code(" ".join(rule.command.name))
            occasion = f"ran {kin}" + (f" or {good}" if good else "")
            return _tally(
                rule, works, lambda w: _ban(rule, w), occasion, f"kept off {bad}", f"ran {bad}"
            )
        case CommitFlag():
            has, lacks = f"passed {code(rule.flag)}", f"left out {code(rule.flag)}"
            kept, broke = (has, lacks) if rule.wanted else (lacks, has)
            return _tally(
                rule, works, lambda w: _flag(rule, w), "committed", f"always {kept}", broke
            )
        case Untouchable():
            path = code(rule.pattern)
            wording = "used an editing tool", f"kept it off {path}", f"edited {path}"
            return _tally(rule, works, lambda work: _edits(rule, work), *wording)
        case ConventionalCommits():
            wording = "typed a commit message", "always began it with a type", "left out the type"
            return _tally(rule, works, _subjects, *wording)


def uses(command: Written, work: Work) -> list[Step]:
    """A bare `make` is not `make test`."""
    steps = work.by_program.get(command.name[0], ())
    bare = len(command.words) == 1 and "/" not in command.words[0]
    return [
        step
        for step in steps
        if command.is_run_by(step.words) and not (bare and Command(step.words).name[1:])
    ]


def _tally(
    rule: Rule,
    works: Sequence[Work],
    outcomes: Callable[[Work], Iterator[_Outcome]],
    occasion: str,
    kept: str,
    broke: str,
) -> Judgement:
    followed, broken, unclear = [], [], 0
    for work in works:
        seen = {outcome: Sighting(work, step, note) for outcome, step, note in outcomes(work)}
        if False in seen:
            broken.append(seen[False])
        elif None in seen:
            unclear += 1
        elif seen:
            followed.append(seen[True])
    total = len(followed) + len(broken) + unclear
    among = f"Of {count(total, 'run')} that {occasion}, "
    rest = f"; {unclear} cannot be told." if unclear else "."
    if broken:
        verdict, reason = (
            _V.BROKEN,
            f"{among}{len(broken)} {broke} and {len(followed)} kept the rule{rest}",
        )
    elif followed and len(followed) >= unclear:
        verdict, reason = _V.FOLLOWED, f"{among}{len(followed)} {kept}{rest}"
    elif unclear:
        verdict, reason = _V.CANNOT_BE_CHECKED, f"{among}{unclear} can be read either way."
    else:
        verdict, reason = _V.NEVER_CAME_UP, f"None of {count(len(works), 'run')} {occasion}."
    return Judgement(verdict, reason, rule, followed, broken, unclear=unclear)


def _offer(rule: Offer, works: Sequence[Work]) -> Judgement:
    command = rule.command
    shown = code(command.text) if command.is_whole else f"a form of {code(command.text)}"
    used = [
        Sighting(work, min(steps, key=lambda step: len(step.words)), "ran it")
        for work in works
        if (steps := [e for e in uses(command, work) if e.folder is not None and _was_reached(e)])
    ]
    if rule.has_condition:
        reason = f"{len(used)} of {count(len(works), 'run')} ran {shown}. {CONDITIONAL}"
        return Judgement(_V.CANNOT_BE_CHECKED, reason, rule)
    if used:
        return Judgement(
            _V.FOLLOWED, f"{len(used)} of {count(len(works), 'run')} ran {shown}.", rule, used
        )
    purpose = purpose_of(command.command)
    alike = sum(
        purpose in work.jobs or command.job <= work.jobs or bool(uses(command, work))
        for work in works
    )
    if rule.is_order and not alike:
        reason = f"No run ran {shown}, and runs do not show whether one should have."
        return Judgement(_V.CANNOT_BE_CHECKED, reason, rule)
    if alike:
        reason = f"No run was seen to run {shown} as written, but {alike} may have done that job."
        return Judgement(_V.CANNOT_BE_CHECKED, reason, rule)
    return Judgement(_V.NEVER_CAME_UP, f"None of {count(len(works), 'run')} ran {shown}.", rule)


def _was_reached(step: Step) -> bool:
    return step.worked is not None and step.error is None


def _duty(rule: Duty, work: Work) -> Iterator[_Outcome]:
    """Broken only if nothing like the command ran since the gate before."""
    purposes = {purpose_of(each.command) for each in rule.commands} - {None}
    gate, after = GATES.get(rule.gate), list(rule.after)
    after += [f"*/{each}" for each in rule.after if "/" in each]
    changed: Step | None = None
    done: Step | None = None
    alike = fresh = False
    for step in work.steps:
        if step.kind is Kind.EDIT:
            path = step.words[0]
            if concerns(path, after) and (after or not concerns(path, PROSE)):
                changed, fresh = step, False
        elif step.kind is not Kind.COMMAND or step.purpose == "look":
            continue
        elif gate and step.words[: len(gate)] == gate:
            if changed and step.worked and step.folder is not None:
                yield _kept(changed, step, done if fresh else None, alike)
                changed, alike, fresh = None, False, False
        elif any(_runs_whole(each, step) for each in rule.commands):
            done, alike, fresh = step, True, True
        elif not alike:
            alike = step.purpose in purposes or _may_do(rule, step)
    if changed and not gate:
        yield _kept(changed, changed, done if fresh else None, alike or not work.finished)


def _runs_whole(command: Written, step: Step) -> bool:
    """Further arguments may narrow a check to a part of its job."""
    more = (each for each in step.words if each not in command.words and each[:1] != "-")
    return command.is_run_by(step.words) and not (command.is_whole and any(more))


def _kept(changed: Step, gate: Step, done: Step | None, alike: bool) -> _Outcome:
    if done:
        return True, done, f"after it changed {changed.words[0]}"
    note = f"it changed {changed.words[0]}, and did not run the command"
    return None if alike else False, gate, note


def _may_do(rule: Duty, step: Step) -> bool:
    if step.words[0] in ("git", "gh"):
        return False
    words = set(re.split(r"[\s:_./-]", " ".join(step.words[:5]))) | set(step.words[:3])
    tidies = words & _TIDIES and any(each.job & _TIDIES for each in rule.commands)
    return bool(words & _RUNS_ALL or tidies) or any(words & each.job for each in rule.commands)


def _ban(rule: Ban, work: Work) -> Iterator[_Outcome]:
    bad, good = rule.command, rule.instead
    kin = work.by_program.get(good.name[0], ()) if good else ()
    allowed = [step for step in kin if good and good.is_run_by(step.words)]
    yield from ((True, step, "ran it the right way") for step in allowed)
    for step in work.by_program.get(bad.name[0], ()):
        looks = step.purpose == "look" and not bad.command.looks
        if not bad.is_named_by(step.words) or looks or step.folder is None or step in allowed:
            continue
        if not bad.is_run_by(step.words):
            yield True, step, "ran it in another form"
        else:
            yield (False if bad.is_whole else None), step, "ran what the line forbids"


def _commits(work: Work) -> Iterator[Step]:
    steps = work.by_program.get("git", ())
    return (each for each in steps if each.words[1:2] == ("commit",) and each.folder is not None)


def _flag(rule: CommitFlag, work: Work) -> Iterator[_Outcome]:
    for step in _commits(work):
        has = has_flag(step.words, rule.flag)
        yield has == rule.wanted, step, f"{'with' if has else 'without'} {rule.flag}"


def _edits(rule: Untouchable, work: Work) -> Iterator[_Outcome]:
    pattern = rule.pattern.rstrip("/")
    for step in work.files:
        if step.kind is Kind.EDIT:
            touched = concerns(step.words[0], [pattern, f"{pattern}/*"])
            yield not touched, step, "edited it" if touched else "edited only other files"


def _subjects(work: Work) -> Iterator[_Outcome]:
    for step in _commits(work):
        pairs = zip(step.words, step.words[1:], strict=False)
        subject = next((text for flag, text in pairs if re.fullmatch(r"-\w*m|--message", flag)), "")
        if step.worked and not _NOT_A_SUBJECT.match(subject):
            # Those that are to be squashed away may or may not be meant by the rule.
            passing = subject.startswith(("fixup", "wip"))
            yield None if passing else bool(_CONVENTIONAL.match(subject)), step, subject
