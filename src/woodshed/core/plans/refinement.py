"""Changes a plan so that a failure does not come back."""

import re
import shlex

from msgspec.structs import replace

from woodshed.core.components.plan import Plan, Precondition, Step
from woodshed.core.findings import Finding, RecoveryKind
from woodshed.core.plans.parameters import slots
from woodshed.core.plans.statements import statements
from woodshed.core.records import Record
from woodshed.core.root_causes import Remedy, RootCause
from woodshed.core.signatures import normalise
from woodshed.core.text import code

_RETRIES, _BACKOFF_SECONDS = 2, 2.0
_SHORTEST_MARK = 8

REMEDIES = {
    RecoveryKind.PREREQUISITE: Remedy.PREPARE,
    RecoveryKind.VARIANT: Remedy.REPLACE,
    RecoveryKind.FOLDER: Remedy.FOLDER,
    RecoveryKind.PATH: Remedy.FIX_ARGUMENT,
    RecoveryKind.ARGUMENT: Remedy.OTHER,
}


class Mend(Record, frozen=True, kw_only=True):
    """What a failure report says that a plan can use."""

    action: str
    error: str
    remedy: Remedy
    use: str | None = None
    replaces: str | None = None


def mend_of(report: RootCause | Finding) -> Mend | None:
    if isinstance(report, RootCause):
        return Mend(
            action=report.failed_action,
            error=report.error,
            remedy=report.remedy_kind,
            use=report.use,
            replaces=report.replaces,
        )
    fix = report.fix
    # Evidence is cut short where it is long, and half a command must never run.
    whole = (each for each in report.evidence if each.recovery and "…" not in each.recovery)
    if fix is None or not fix.exact or fix.kind is None or (seen := next(whole, None)) is None:
        return None
    return Mend(
        action=seen.action,
        error=seen.result,
        remedy=REMEDIES[fix.kind],
        use=seen.recovery,
        replaces=fix.avoid,
    )


def job_of(command: str) -> str | None:
    return next((each.name for each in reversed(statements(command)) if each.name), None)


def refine(plan: Plan, mend: Mend) -> Plan | None:
    """None if no step of the plan does the job that failed, or the plan already has the remedy."""
    job = job_of(mend.action)
    steps: list[Step] = []
    for step in plan.steps:
        concerned = step.command and job and step.name == job
        steps.append(_mended(step, mend, steps) if concerned else step)
    return replace(plan, steps=tuple(steps)) if tuple(steps) != plan.steps else None


def _mended(step: Step, mend: Mend, earlier: list[Step]) -> Step:
    command = step.command or ""
    use = mend.use and _opened(mend.use, command, mend.action)
    there = "".join(re.findall(r"^cd .+? && ", command))
    match mend.remedy:
        case Remedy.PREPARE if use:
            done = [each.command for each in earlier] + [x.command for x in step.preconditions]
            reason = f"without it, the step fails with {code(mend.error, 90)}."
            needed = Precondition(command=there + use, reason=reason)
            if needed.command not in done:
                return replace(step, preconditions=(*step.preconditions, needed))
        case Remedy.REPLACE if use:
            return replace(step, fallback=there + use)
        case Remedy.FOLDER if use:
            there_now = "" if use == "." else f"cd {shlex.quote(use)} && "
            return replace(step, command=there_now + command.removeprefix(there))
        case Remedy.FIX_ARGUMENT if mend.use and mend.replaces:
            old = re.compile(rf"(?<![^\s=]){re.escape(mend.replaces)}(?!\S)")
            new = shlex.quote(mend.use)
            return replace(step, command=old.sub(lambda _: new, command))
        case Remedy.RETRY if not step.retries:
            return replace(step, retries=_RETRIES, backoff_seconds=_BACKOFF_SECONDS)
        case Remedy.CHECK_OUTPUT if not step.forbids:
            steady = max(re.split(r"<\w+>", normalise(mend.error)), key=len).strip()
            if len(steady) >= _SHORTEST_MARK:
                return replace(step, forbids=steady)
    return step


def _opened(use: str, template: str, action: str) -> str:
    """The working command, with the step's parameters in place of the failed one's values."""
    open_words, words = template.split()[::-1], action.split()[::-1]
    taken = {word: slot for slot, word in zip(open_words, words, strict=False) if slots(slot)}
    return re.sub(r"\S+", lambda word: taken.get(word[0], word[0]), use)
