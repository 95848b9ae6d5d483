"""Words a routine: as a finding for people, and as a plan for agents."""

import re
from collections import Counter
from typing import Any

import msgspec
from msgspec.structs import replace

from woodshed.core.components.plan import Parameter, Plan, Step
from woodshed.core.detectors import History
from woodshed.core.findings import Cost, Finding, FindingKind, Occurrence, Severity
from woodshed.core.opportunities import Opening, Opportunity
from woodshed.core.opportunities import Use as Recorded
from woodshed.core.plans.parameters import Generaliser, fill, slots
from woodshed.core.records import fingerprint
from woodshed.core.text import code, count
from woodshed.loop.diagnose.evidence import finding_of
from woodshed.loop.diagnose.sequences.routines import (
    FILES,
    Routine,
    Use,
    are_versions,
    is_entry,
    spelling_of,
)

_NAMED = 3
"""Of a routine's own steps, in its title."""


def finding_for(routine: Routine, detector: str, history: History) -> Finding:
    project = routine.uses[0].episode.seen.project
    key = fingerprint(detector, project, sorted(routine.subjects))
    plan = _plan(key, routine)
    notes = [["Record", _record(routine)], ["When", plan.when]]
    notes += [[f"Step {n}", step.describe()[0]] for n, step in enumerate(plan.steps, 1)]
    details: dict[str, Any] = {
        "steps": list(routine.steps),
        "problem": plan.problem,
        "cues": list(plan.cues),
        "paths": sorted({path for use in routine.uses for path in use.changed})[:20],
        "plan": msgspec.json.decode(msgspec.json.encode(plan)),
        "summary": notes,
    }
    if tool := _as_tool(routine, plan):
        details["tool"] = msgspec.json.decode(msgspec.json.encode(tool))
    return finding_of(
        [_sighting(routine, use) for use in routine.uses],
        history,
        id=key,
        kind=FindingKind.STRATEGY,
        detector=detector,
        title=_title(routine),
        severity=Severity.LOW,
        recommendation=f"Make it a skill, so that no run has to find it out: "
        f"`woodshed propose {key[:8]}`.",
        details=details,
    )


def _versions(routine: Routine) -> list[str]:
    """All of them, where the routine is to keep the versions of one file in step."""
    own = [each for each in routine.own if are_versions(routine.occasion, each)]
    return sorted([routine.occasion, *own]) if own else []


def _occasion(routine: Routine) -> str:
    """Completes "when you…"."""
    if not routine.is_change:
        return routine.occasion
    if versions := _versions(routine):
        return f"change any of the {len(versions)} versions of {code(_common(versions))}"
    return f"{'add to' if is_entry(routine.occasion) else 'change'} {code(routine.occasion)}"


def _common(paths: list[str]) -> str:
    """`locales/*/app.json`, or else the shortest."""
    split = [path.split("/") for path in paths]
    if len(set(map(len, split))) > 1:
        return min(paths, key=len)
    return "/".join(part[0] if len(set(part)) == 1 else "*" for part in zip(*split, strict=True))


def _title(routine: Routine) -> str:
    if _versions(routine):
        return f"When you {_occasion(routine)}, change them all"
    shown = [each for each in routine.steps if each in routine.own or not routine.is_change]
    actions = ", then ".join(_action(routine, name) for name in shown[: _NAMED + 1])
    return (
        f"When you {_occasion(routine)}, {actions}"
        if routine.is_change
        else f"To {routine.occasion}, {actions}"
    )


def _action(routine: Routine, name: str) -> str:
    words, _ = spelling_of(name, routine.uses)
    if words:
        return f"run {code(' '.join(words).replace(FILES, 'FILES') if routine.is_change else name)}"
    if is_entry(name):
        return f"add to {code(name)}"
    lines = Counter(use.episode.seen.details["counters"].get(name) for use in routine.uses)
    line, times = lines.most_common(1)[0]
    return f"raise {code(line)} in {code(name)}" if line and times > 1 else f"update {code(name)}"


def _record(routine: Routine) -> str:
    took = f"Of {count(routine.occasions, 'run')} with this occasion, {len(routine.uses)} did so."
    if not routine.is_change:
        counts = (sum(name in use.steps for use in routine.uses) for name in routine.steps)
        listed = ", ".join(map(str, counts))
        return f"Of {count(len(routine.uses), 'run')}, its steps were taken by {listed}."
    return f"{took} Of {count(routine.others, 'other change')}, {routine.elsewhere} did."


def _plan(key: str, routine: Routine) -> Plan:
    generaliser, steps, versions = Generaliser(), [], _versions(routine)
    if versions:
        steps.append(Step(name=f"Make the change in each of {', '.join(map(code, versions))}."))
    elif routine.is_change:
        steps.append(Step(name="Make the change that the task asks for."))
    for name in (each for each in routine.steps if each not in versions):
        words, times = spelling_of(name, routine.uses)
        if not words:
            action = _action(routine, name)
            steps.append(Step(name=f"{action[0].upper()}{action[1:]}."))
        elif name == "git commit":
            steps.append(Step(name="Commit the result."))
        elif times > 1:
            steps.append(Step(name=name, command=" ".join(words)))
        else:
            written = [use.spelling(name) for use in routine.uses if name in use.steps]
            alike = [each for each in written if len(each) == len(words)]
            steps.append(Step(name=name, command=generaliser.template(alike)))
    parameters = generaliser.parameters()
    if any(FILES in (step.command or "") for step in steps):
        parameters += (Parameter(name="files", description="the files that you changed"),)
    occasion = _occasion(routine)
    words_of = re.findall(r"[a-z]{3,}", routine.occasion.lower())
    stem = "-".join(each for each in words_of if each not in ("claude", "anthropic"))[-40:]
    return Plan(
        id=key,
        name=f"{'change-' * routine.is_change}{stem.strip('-') or 'files'}-{key[:4]}",
        problem=f"To {occasion}".replace("`", ""),
        when=f"Use when you {occasion}.",
        cues=tuple(words_of[-2:]),
        parameters=parameters,
        steps=tuple(steps),
    )


def _as_tool(routine: Routine, plan: Plan) -> Opportunity | None:
    """Where commands are all that follows the change, one call can run them."""
    commands = [step.command for step in plan.steps[1:]]
    if not routine.is_change or not all(commands):
        return None
    template = " && ".join(
        f"( {each} )" if f"{each}".startswith("cd ") else f"{each}" for each in commands
    )
    template = template.replace(FILES, "{{path}}")
    # After a `cd`, a path from the project's root names nothing.
    if slots(template) and (set(slots(template)) != {"path"} or "( cd " in template):
        return None
    uses = {}
    for use in reversed(routine.uses):
        arguments = {"path": use.changed[0]} if slots(template) else {}
        command, event = fill(template, arguments), use.steps[min(routine.own)][1]
        uses[command] = Recorded(
            run=use.episode.seen.run, event=event, command=command, arguments=arguments
        )
    kept = tuple(uses.values())[:3]
    paths = tuple(value for each in kept for value in each.arguments.values())
    parameters = (Parameter(name="path", examples=paths),) if paths else ()
    return Opportunity(
        opening=Opening.SEQUENCE, template=template, parameters=parameters, uses=kept
    )


def _sighting(routine: Routine, use: Use) -> Occurrence:
    taken = [name for name in use.steps if name in routine.steps]
    done = [*use.changed[:1], *(" ".join(use.steps[name][0]) or name for name in taken)]
    return replace(
        use.episode.seen,
        cause=("routine", *sorted(routine.subjects)),
        event=use.steps[min(routine.own)][1],
        action=" → ".join(done),
        cost=Cost(calls=len(taken)),
        details={},
    )
