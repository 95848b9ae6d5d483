"""Finds what is wrong with a recipe before anything runs."""

import difflib
import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import msgspec
import re2

from woodshed.core.tasks import Split
from woodshed.core.training import request_digest
from woodshed.features.recipes import conditions, templates
from woodshed.features.recipes.commands import Command, commands
from woodshed.features.recipes.format import Coordination, Recipe, RoleType, Step

_log = logging.getLogger(__name__)

BUILT_IN = ("room", "message", "messageCount", "exercise")
_NAME = re.compile(r"[A-Za-z_][\w-]{0,39}", re.ASCII)


def validate(recipe: Recipe) -> list[str]:
    problems = [*_team(recipe), *_steps(recipe, recipe.pipeline, BUILT_IN, "")]
    for name, role in recipe.roles.items():
        for key, steps in (("check", role.check), ("exam", role.exam)):
            problems += _steps(recipe, steps, (*BUILT_IN, "reply"), f"the {key} of {name}, ")
        for unknown in set(templates.names_in((role.prompt, role.reference))) - {"exercise"}:
            problems.append(f"role {name}: its templates can read `exercise`, not `{unknown}`")
    return problems or list(_exercises(recipe))


def step_label(number: int, command: object) -> str:
    return f"step {number} ({command})" if isinstance(command, str) else f"step {number}"


def _unknown(noun: str, name: str, known: Iterable[str]) -> str:
    known = sorted(known)
    nearest = difflib.get_close_matches(name, known, n=1)
    hint = f"did you mean `{nearest[0]}`?" if nearest else f"there are: {', '.join(known)}"
    return f"unknown {noun} `{name}`; {hint}"


def _team(recipe: Recipe) -> Iterator[str]:
    for name, role in recipe.roles.items():
        if not _NAME.fullmatch(name) or name in (*BUILT_IN, "reply"):
            yield f"`{name}` cannot name a role"
        if role.type is RoleType.STATIC and (role.learns or role.teaches):
            yield f"role {name}: a static role neither learns nor teaches"
        if (role.model or "").partition(":")[0].strip().lower() == "command":
            # A recipe comes with a clone, so it must not be able to start a program.
            yield f"role {name}: a recipe cannot name a command as a model; use --model"
    leader = recipe.orchestrator
    if leader and leader not in recipe.roles:
        yield f"orchestrator: {_unknown('role', leader, recipe.roles)}"
    elif leader and not recipe.roles[leader].is_teaching:
        yield f"orchestrator: {leader} does not teach; give it `teaches: true`"
    if not leader and recipe.team_dynamics.coordination_pattern is Coordination.HIERARCHICAL:
        yield "a hierarchical team needs an orchestrator: a role that teaches"


def _steps(recipe: Recipe, steps: Sequence[Step], given: Sequence[str], where: str) -> list[str]:
    known, problems = {*given, *recipe.roles}, []
    for number, step in enumerate(steps, 1):
        label = where + step_label(number, step.command)
        problems += [f"{label}: {each}" for each in _step(recipe, step, known, label)]
        if step.output_to in (*given, *recipe.roles):
            problems.append(f"{label}: outputTo cannot be `{step.output_to}`, which is taken")
        if where and step.command.startswith(("genome/", "ai/should-trigger", "ai/observe")):
            problems.append(f"{label}: nothing may learn inside a check")
        known.add(step.output_to or "room")
    return problems


def _step(recipe: Recipe, step: Step, known: set[str], label: str) -> Iterator[str]:
    if isinstance(step.condition, str):
        try:
            conditions.parse(step.condition)
        except conditions.ConditionError as error:
            yield f"the condition cannot be read: {error}"
    # A step may be written for a role that is not there, if it asks first.
    guarded = isinstance(step.condition, str)
    if step.assigned_role and step.assigned_role not in recipe.roles and not guarded:
        yield f"assignedRole: {_unknown('role', step.assigned_role, recipe.roles)}"
    for name in sorted(set(templates.names_in(step.params)) - known):
        yield f"no earlier step sets it: {_unknown('name', name, known)}"
    command = commands().get(step.command)
    if command is None:
        yield _unknown("command", step.command, commands())
        return
    yield from _params(step, command, label)
    for key in ("roleId", "targetRole", "feedbackRole"):
        role = step.params.get(key)
        named = isinstance(role, str) and not (guarded or templates.is_lone(role))
        if named and role not in recipe.roles:
            yield f"{key}: {_unknown('role', str(role), recipe.roles)}"
    if command.needs_teacher and not (recipe.orchestrator or guarded):
        yield "it needs a role that teaches"


def _params(step: Step, command: Command, label: str) -> Iterator[str]:
    fields = {each.encode_name: each for each in msgspec.structs.fields(command.params)}
    for key, value in step.params.items():
        if key not in fields:
            if difflib.get_close_matches(key, fields, cutoff=0.8):
                yield _unknown("param", key, fields)
            elif key not in command.ignored:
                _log.warning("%s: the param `%s` has no effect.", label, key)
        elif key in command.literal and (
            any(templates.names_in(value)) or templates.is_lone(value)
        ):
            yield f"{key} cannot hold a template"
        elif not (value is None or templates.is_lone(value) or any(templates.names_in([value]))):
            try:
                msgspec.convert(command.shaped(key, value), fields[key].type, strict=False)
            except msgspec.ValidationError as error:
                yield f"{key}: {error}"
    for key, each in fields.items():
        if each.required and step.params.get(key) is None:
            yield f"it needs the param `{key}`"


def _exercises(recipe: Recipe) -> Iterator[str]:
    for key, times in Counter(each.id for each in recipe.exercises).items():
        if times > 1:
            yield f"{times} exercises have the id `{key}`"
    options = re2.Options()
    options.log_errors = False
    for exercise in recipe.exercises:
        for pattern in exercise.patterns:
            try:
                re2.compile(pattern, options)
            except re2.error:
                yield f"exercise {exercise.id}: `{pattern}` is no regular expression of RE2's"
    for name, role in recipe.roles.items():
        if not role.is_learner:
            continue
        asked = {each.id: role.asked(each) for each in recipe.exercises}
        practised = {
            request_digest(asked[each.id]): each.id for each in recipe.split(Split.PRACTICE)
        }
        for each in recipe.exercises:
            if not asked[each.id].strip():
                yield f"exercise {each.id} asks nothing of {name}"
            elif each.split is Split.PRACTICE:
                continue
            elif twin := practised.get(request_digest(asked[each.id])):
                yield f"exercise {each.id} is {each.split}, but {twin} practises the same request"
            elif not (each.patterns or role.check or role.exam):
                yield f"exercise {each.id} needs `expect`, or {name} needs a `check`"
