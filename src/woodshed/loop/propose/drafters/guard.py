"""Drafts a guard where history shows that a command always fails, and retires one that is wrong."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from msgspec.structs import replace

from woodshed.core import guards
from woodshed.core.components.guard import Guard
from woodshed.core.events import ToolCall
from woodshed.core.findings import Finding, RecoveryKind
from woodshed.core.profiles import PERSONAL, Change
from woodshed.core.projects import Scope
from woodshed.core.proposals import Proposal, ProposalStatus, Risk
from woodshed.core.records import fingerprint, now
from woodshed.core.redaction import MARK
from woodshed.core.signatures import ErrorType, normalise, read_output
from woodshed.core.text import code, count, one_line
from woodshed.core.wording import day
from woodshed.integrations.live import packages
from woodshed.loop.propose.drafters import lesson
from woodshed.store import events, installations, profiles, proposals, runs
from woodshed.store.database import Transaction

_E = ErrorType
_DID_ITS_JOB = (_E.FAILED_CHECK, _E.CODE_ERROR)
_WORDED_MANY_WAYS = (_E.COMMAND_NOT_FOUND, _E.UNKNOWN_TASK, _E.BAD_OPTION, _E.MISSING_MODULE)
_FIRST_LOOK = 100
_HOME = re.compile(r"(?:/home|/Users|[A-Z]:\\Users)[/\\][^/\\\s]+")


@dataclass
class BackTest:
    fired: int = 0
    failed: int = 0
    good: int = 0
    """Calls that worked. A test run that reports red tests is one."""


def draft(db: Transaction, finding: Finding) -> Proposal | None:
    fix, beside = finding.fix, lesson.draft(db, finding)
    if not (fix and beside and fix.exact and fix.avoid and fix.use and finding.evidence):
        return None
    if fix.kind is not RecoveryKind.VARIANT or MARK in fix.avoid + fix.use:
        return None
    key = fingerprint(finding.id, "guard")
    error = one_line(finding.evidence[0].result, 200)
    guard = Guard(id=key, avoid=fix.avoid, use=fix.use, error=error, agents=fix.agents)
    if not guard.shapes[0]:
        return None
    if finding.causes[0][0] == _E.COMMAND_NOT_FOUND:
        guard = _for_any_arguments(guard)
    scope = _scope(beside.profile)
    # Most commands that sometimes work show it in their latest calls.
    if back_test(db, guard, scope, _FIRST_LOOK).good:
        return None
    test = back_test(db, guard, scope)
    if test.good or test.failed < 2:
        return None
    if scope and finding.causes[0][0] != _E.COMMAND_NOT_FOUND:
        failed = (each for each in _calls(db, guard, scope, None, None) if each.failed)
        places = {place for call in failed for place in _packages(db, guard, call)}
        guard = replace(guard, folders=tuple(sorted(places)))
    if scope:  # The file is committed.
        guard = replace(guard, error=_HOME.sub("~", guard.error))
    return replace(
        beside,
        id=key,
        change=Change(add=guard),
        rationale=f"{beside.rationale} Back-test over all history: it would have fired "
        f"{count(test.fired, 'time')}; {test.failed:,} of those calls failed, and none worked.",
        risk=Risk.MEDIUM,
        risk_reason="It adds a hook that blocks a command. The agent can insist on running it.",
    )


def _for_any_arguments(guard: Guard) -> Guard:
    """A program that is missing is missing whatever it is given."""
    program, _, arguments = guard.avoid.partition(" ")
    if not arguments or "=" in program or not guard.use.endswith(f" {arguments}"):
        return guard
    use = guard.use.removesuffix(arguments)
    return replace(guard, avoid=f"{program} {guards.OPEN}", use=use + guards.OPEN)


def back_test(db: Transaction, guard: Guard, scope: Scope, limit: int | None = None) -> BackTest:
    test = BackTest()
    for call in _calls(db, guard, scope, None, limit):
        worked = _worked(call, guard)
        test.fired += 1
        test.good += worked is True
        test.failed += worked is False
    return test


def retirements(db: Transaction) -> Iterator[Proposal]:
    """For each live guard whose command worked the last time that it ran."""
    for installation in installations.everything(db):
        if not any("guards" in each.path for each in installation.added):
            continue
        applied = proposals.find(db, installation.proposal)
        guard, profile = applied.change.add, installation.profile
        if not isinstance(guard, Guard) or applied.status is not ProposalStatus.APPLIED:
            continue
        # A guard with no error keeps a rule, which holds though the command would work.
        if not guard.error or guard not in profiles.live(db, profile).components:
            continue
        if last := works_again(db, guard, profile, applied.applied_at):
            yield Proposal(
                id=fingerprint(guard.id, applied.applied_at, "retirement"),
                profile=profile,
                projects=applied.projects,
                runs=(last.run,),
                change=Change(remove=guard),
                title=f"{code(guard.avoid)} works again",
                rationale=f"It worked on {day(last.at)}, in run {last.run}, the last time "
                "that it ran. Its guard now stands in the way of a good command.",
                risk=Risk.LOW,
                risk_reason="It only takes the guard away.",
                created_at=now(),
            )


def works_again(
    db: Transaction, guard: Guard, profile: str, since: datetime | None
) -> ToolCall | None:
    """The latest call of the command where the guard holds, if it worked."""
    for call in _calls(db, guard, _scope(profile), since, _FIRST_LOOK):
        if guard.folders and _packages(db, guard, call).isdisjoint(guard.folders):
            continue
        if (worked := _worked(call, guard)) is not None:
            return call if worked else None
    return None


def _packages(db: Transaction, guard: Guard, call: ToolCall) -> set[str]:
    """Where the command ran. If that checkout is not here, its run's folder counts as the root."""
    run = runs.get(db, call.run)
    if run is None or run.folder is None:
        return {"."}
    start = Path(os.path.realpath(run.folder))
    root = str(next((each for each in (start, *start.parents) if (each / ".git").exists()), start))
    found = set()
    for moves in guards.folders_met(call.command or "", *guard.shapes):
        folder = packages.folder_after(call.folder or run.folder, moves)
        if folder and packages.holds_in(folder, root, None):
            package = packages.package_of(folder, root) if Path(root).is_dir() else folder
            found.add(Path(package).relative_to(root).as_posix())
    return found


def _scope(profile: str) -> Scope:
    return None if profile == PERSONAL else (profile,)


def _calls(
    db: Transaction, guard: Guard, scope: Scope, since: datetime | None, limit: int | None
) -> Iterator[ToolCall]:
    """Those that meet the guard, newest first."""
    words, unless = guard.shapes
    plain = re.split(rf" ?(?:{guards.OPEN}|{guards.NUMBER})", guard.avoid)[0]
    clue = " ".join(re.split(r"""['"\\]""", plain)[0].split()[:2])
    for call in events.shell_calls(db, scope, clue, since, limit):
        for part in call.parts or (call,):
            if not part.running and guards.folders_met(part.command or "", words, unless):
                yield part


def _worked(call: ToolCall, guard: Guard) -> bool | None:
    """None for a call that never ran, or has no result. A pipe can hide a failure's status."""
    output = call.output or ""
    if call.status is None or call.rejected or call.collateral or guards.BLOCKED in output:
        return None
    seen, known = read_output(output), read_output(guard.error)
    if normalise(seen.message) == normalise(guard.error):
        return False
    if call.failed:
        return seen.type in _DID_ITS_JOB
    alike = (seen.type, seen.subject) == (known.type, known.subject)
    return not (alike and seen.type in _WORDED_MANY_WAYS)
