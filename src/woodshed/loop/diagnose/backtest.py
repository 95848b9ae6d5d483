"""Tests a fix against all that happened, before anyone is shown it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from msgspec.structs import replace

from woodshed.core import advice, shell, wording
from woodshed.core.checks import shows_a_pass
from woodshed.core.detectors import History
from woodshed.core.findings import BackTest, Finding, FindingKind, Fix, Occurrence, RecoveryKind
from woodshed.core.runs import Run
from woodshed.core.shell import Command
from woodshed.core.text import GAP, code, count
from woodshed.loop.diagnose.attempts import Attempt

_K = RecoveryKind
_MAX_CALLS = 2000
_RUNS_FOR_EACH_DOUBT = 4
"""A fix falls if more than one run in so many speaks against it."""
_HIDES_ERRORS = re.compile(r"2> ?/dev/null|&> ?/dev/null|> ?\S+ 2>&1|\| *(?:grep|rg|wc|jq)\b|\|\|")
_HOME = re.compile(r"(?:/home|/Users|[A-Za-z]:\\Users)[/\\][^/\\]+")


@dataclass
class Replay:
    """The runs that speak for and against a fix."""

    followed: set[str] = field(default_factory=set)
    failed_anyway: set[str] = field(default_factory=set)
    worked_anyway: set[str] = field(default_factory=set)
    worked_since: set[str] = field(default_factory=set)
    """After the last failure."""


def back_test(
    fix: Fix, occurrences: Sequence[Occurrence], history: History, projects: Sequence[str] = ()
) -> BackTest:
    """`occurrences` are oldest first, and are what the fix claims to prevent.

    Without any, give the `projects` to replay it in.
    """
    from_a_person = any(each.cost.interventions for each in occurrences)
    if objection := advice.objection(fix.text, from_a_person):
        return BackTest(holds=False, summary=objection)
    projects = projects or sorted({each.project for each in occurrences})
    tested = fix.kind is not None and not from_a_person
    replay = _replay(fix, occurrences, history, projects) if tested else Replay()
    covered = [each for each in occurrences if not tested or _covers(fix, each)]
    against = replay.failed_anyway | replay.worked_anyway
    support = replay.followed | {each.root for each in covered}
    reason = None
    if replay.worked_since:
        later = count(len(replay.worked_since), "later run")
        reason = f"{_shown(fix.avoid)} has worked in {later}, so the fault seems to be over."
    elif len(replay.failed_anyway) * _RUNS_FOR_EACH_DOUBT > len(
        replay.followed | replay.failed_anyway
    ):
        runs = count(len(replay.failed_anyway), "run")
        reason = f"In {runs} the agent did use {_shown(fix.use)}, and it failed in the same way."
    elif len(replay.worked_anyway) * _RUNS_FOR_EACH_DOUBT > len(support):
        reason = f"{_shown(fix.avoid)} worked in {count(len(replay.worked_anyway), 'other run')}."
    elif len(covered) * 3 < len(occurrences):
        reason = f"The cure fits only {len(covered)} of {count(len(occurrences), 'failure')}."
    since = next((each.at for each in occurrences if each.at), None)
    return BackTest(
        holds=reason is None,
        summary=reason or _summary(fix, replay, len(covered), len(occurrences), since),
        prevented=len(covered),
        of=len(occurrences),
        since=since,
        followed=len(replay.followed),
        contradicted=len(against),
    )


def fix_from_text(text: str, finding: Finding | None) -> Fix:
    """For a failure, "run this, not that" is replayed. Elsewhere it may be a preference."""
    fix = Fix(text=text, basis="")
    if finding is None or finding.kind is not FindingKind.FAILURE:
        return fix
    named = [span for span in advice.spans(text) if re.match(r"[\w./]", span.text)]
    avoid = next((span.text for span in named if span.forbidden), None)
    use = next((span.text for span in named if not span.forbidden), None)
    failed = (command for each in finding.evidence for command in shell.parse(each.action))
    if avoid and any(advice.is_ruled_out(each, avoid, use) for each in failed):
        return replace(fix, kind=_K.VARIANT, avoid=avoid, use=use, exact=use is not None)
    if (old := finding.fix) and old.use and old.use.replace(" …", "") in text:
        return replace(old, text=text, backtest=None, component=None)
    return fix


def is_over(occurrences: Sequence[Occurrence], history: History) -> bool:
    """The very command that failed last has since worked in another run."""
    last = occurrences[-1]
    if "tool" in last.details or not last.at:
        return False
    replay = Replay()
    _replay_old_command(replay, last.action, None, occurrences, history, [last.project], last.at)
    return bool(replay.worked_since)


def _summary(fix: Fix, replay: Replay, covered: int, of: int, since: datetime | None) -> str:
    if of:
        share = f"all {of}" if covered == of else f"{covered} of {of}"
        parts = [f"{'Would have prevented' if fix.exact else 'Applies to'} {share}"]
        parts[0] += f" since {wording.day(since, year=False)}" if since else ""
    else:
        parts = ["No recorded failure bears on it"]
    if fix.kind is _K.VARIANT and of:
        others = count(len(replay.worked_anyway), "other run")
        told = f"worked in {others}" if replay.worked_anyway else "never worked after that"
        parts.append(f"the old command {told}")
    if replay.followed:
        failed = f" and failed in {len(replay.failed_anyway)}" if replay.failed_anyway else ""
        parts.append(f"the cure worked in {count(len(replay.followed), 'run')}{failed}")
    return "; ".join(parts) + "."


def _shown(template: str | None) -> str:
    return code((template or "").replace(" …", ""), 60)


def _covers(fix: Fix, occurrence: Occurrence) -> bool:
    if fix.kind is _K.ARGUMENT and "tool" in occurrence.details and fix.use:
        # A cure that names the wrong value is for that value alone.
        value = occurrence.action.partition("=")[2]
        return ", not `" not in fix.text or not value or code(value) in fix.text
    if fix.kind is not _K.VARIANT or not fix.avoid or "tool" in occurrence.details:
        return True
    commands = shell.parse(occurrence.action)
    return not commands or any(advice.is_ruled_out(each, fix.avoid, fix.use) for each in commands)


def _replay(
    fix: Fix, occurrences: Sequence[Occurrence], history: History, projects: Sequence[str]
) -> Replay:
    replay = Replay()
    if fix.kind is _K.VARIANT and fix.avoid:
        first = next((each.at for each in occurrences if each.at), None)
        _replay_old_command(
            replay, fix.avoid, fix.use, occurrences, history, projects, first, fix.personal
        )
    if not fix.use or any("tool" in each.details for each in occurrences[-1:]):
        return replay
    if fix.kind in (_K.VARIANT, _K.ARGUMENT) and not fix.agents:
        _replay_new_command(replay, fix, occurrences, history, projects)
    elif fix.kind is _K.PREREQUISITE:
        _replay_step(replay, fix.use, occurrences, history, projects)
    elif fix.kind is _K.FOLDER:
        for each in occurrences:
            if each.details.get("folder", ".") == fix.use:
                replay.failed_anyway.add(each.root)
            elif any(recovery.text == fix.use for recovery in each.recoveries):
                replay.followed.add(each.root)
    return replay


def _replay_old_command(
    replay: Replay,
    avoid: str,
    use: str | None,
    occurrences: Sequence[Occurrence],
    history: History,
    projects: Sequence[str],
    since: datetime | None,
    personal: bool = False,
) -> None:
    """A run that met the failure is left out: it may have mended things for itself."""
    affected = {each.root for each in occurrences}
    homes = {_home(history.by_id[each.run]) for each in occurrences if each.run in history.by_id}
    last = occurrences[-1].at if occurrences else None
    for run, attempt in _attempts(avoid, history, projects, since):
        if run.root in affected or (personal and homes and _home(run) not in homes):
            continue
        ruled_out = (each for each in attempt.commands if advice.is_ruled_out(each, avoid, use))
        if any(_plainly_ran(attempt, each) for each in ruled_out):
            replay.worked_anyway.add(run.root)
            if last and attempt.call.at and attempt.call.at > last:
                replay.worked_since.add(run.root)


def _replay_new_command(
    replay: Replay,
    fix: Fix,
    occurrences: Sequence[Occurrence],
    history: History,
    projects: Sequence[str],
) -> None:
    use, avoid, failures = fix.use or "", fix.avoid or "", {each.event for each in occurrences}
    for run, attempt in _attempts(use, history, projects):
        if any(advice.is_ruled_out(each, avoid, use) for each in attempt.commands):
            continue
        if any(advice.is_like(each, use) for each in attempt.commands):
            if attempt.call.id in failures:
                replay.failed_anyway.add(run.root)
            elif attempt.ran:
                replay.followed.add(run.root)
    replay.followed -= replay.failed_anyway


def _replay_step(
    replay: Replay,
    step: str,
    occurrences: Sequence[Occurrence],
    history: History,
    projects: Sequence[str],
) -> None:
    """The step fails the test in a run where the failure came after it."""
    done: dict[str, datetime] = {}
    for run, attempt in _attempts(step, history, projects):
        took_it = any(advice.is_like(each, step) for each in attempt.commands)
        if took_it and attempt.call.at and attempt.worked:
            done[run.root] = attempt.call.at
    replay.failed_anyway = {
        each.root for each in occurrences if each.at and each.at > done.get(each.root, each.at)
    }
    replay.followed = done.keys() - replay.failed_anyway


def _attempts(
    template: str, history: History, projects: Sequence[str], since: datetime | None = None
) -> Iterator[tuple[Run, Attempt]]:
    """The calls that may hold such a command, newest first."""
    clues = advice.clues(template)
    if not clues:
        return
    patterns = [re.compile(rf"(?<![\w-]){re.escape(each)}(?!\w)") for each in clues]
    for run, call in history.calls(projects, max(clues, key=len), since, _MAX_CALLS):
        for part in call.parts or (call,):
            line = part.command or ""
            if not part.running and all(each.search(line) for each in patterns):
                yield run, Attempt(part, 0)


def _plainly_ran(attempt: Attempt, command: Command) -> bool:
    """A pipe or a cut in the stored output can hide a failure."""
    output = attempt.call.output or ""
    if command.nested or not attempt.ran:
        return False
    if not command.masked and attempt.call.exit_code is not None:
        return True
    hidden = GAP in output or _HIDES_ERRORS.search(attempt.call.command or "")
    alone = sum(not each.piped and each.program != "cd" for each in attempt.commands) == 1
    return shows_a_pass(output) or (alone and bool(output.strip()) and not hidden)


def _home(run: Run) -> str:
    found = _HOME.match(run.folder or "")
    return found[0] if found else ""
