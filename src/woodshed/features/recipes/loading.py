"""Finds and reads recipe files: JSON, which may hold comments, or YAML."""

import re
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from woodshed.core.errors import NotFoundError, WoodshedError
from woodshed.features.recipes.conditions import field
from woodshed.features.recipes.format import Exercise, Recipe, Role, RoleType, Step
from woodshed.features.recipes.validation import step_label, validate
from woodshed.integrations.data_files import SUFFIXES, read_data
from woodshed.integrations.documents import convert, read_text

FOLDER = Path(".woodshed/recipes")
BUNDLED = Path(__file__).parent / "bundled"
_FOR_CATALOGUES = ("$schema", "displayName", "version", "isPublic", "tags")


def recipe_files(root: Path) -> dict[str, Path]:
    """By name. The repository's own take the place of bundled ones."""
    paths = (path for folder in (BUNDLED, root / FOLDER) for path in sorted(folder.glob("[!.]*")))
    return {path.stem: path for path in paths if path.suffix.lower() in SUFFIXES}


def find_recipe(name: str, root: Path, cwd: Path) -> Path:
    files = recipe_files(root)
    if name in files:
        return files[name]
    if (cwd / name).is_file():
        return cwd / name
    for path in files.values():
        if re.search(rf"uniqueId\W+{re.escape(name)}(?![\w-])", read_text(path)):
            return path
    raise NotFoundError(f"{name!r} is no file, and none of the recipes: {', '.join(files)}.")


def load_recipe(path: Path) -> Recipe:
    data = read_data(path)
    if not isinstance(data, dict):
        raise WoodshedError(f"{path} is no recipe: it should hold an object with a `pipeline`.")
    data = {k: v for k, v in data.items() if k not in _FOR_CATALOGUES and v is not None}
    if isinstance(data.get("exercises"), str):
        data["exercises"] = _exercises(path.parent / data["exercises"])
    if isinstance(data.get("pipeline"), list):
        for number, step in enumerate(data["pipeline"], 1):
            command = step.get("command") if isinstance(step, dict) else None
            convert(step, Step, Path(f"{path}: {step_label(number, command)}"))
    roles = field(data.get("teamDynamics"), "roles")
    for name, role in roles.items() if isinstance(roles, dict) else ():
        if field(role, "type") not in [*RoleType]:
            raise WoodshedError(f"{path}: role {name}: its type is one of {', '.join(RoleType)}.")
        convert(role, Role, Path(f"{path}: role {name}"))
    recipe = _completed(convert(data, Recipe, path), path.stem)
    if problems := validate(recipe):
        raise WoodshedError("\n".join(f"{path}: {problem}" for problem in problems))
    return recipe


def with_bundled_exercises(recipe: Recipe) -> Recipe:
    """For a recipe that was written for live chat. Its teachers get the handbook that they need."""
    chat = load_recipe(BUNDLED / "general-chat.yaml")
    guide, student = chat.roles["teacher"], chat.roles["assistant"]
    roles = {}
    for name, role in recipe.roles.items():
        like = student if role.is_learner else guide
        roles[name] = replace(
            role,
            instructions=role.instructions or like.instructions,
            shots=role.shots or like.shots,
            max_tokens=min(role.max_tokens, student.max_tokens),
        )
    team = replace(recipe.team_dynamics, roles=roles)
    recipe = replace(recipe, team_dynamics=team, exercises=chat.exercises)
    if problems := validate(recipe):
        raise WoodshedError(f"{recipe.name} needs exercises of its own: {problems[0]}.")
    return recipe


def _completed(recipe: Recipe, stem: str) -> Recipe:
    """A recipe without a team has one assistant, and any other role that its steps name."""
    team = recipe.team_dynamics
    if not team.roles:
        named = {step.assigned_role for step in recipe.pipeline if step.assigned_role}
        roles = {name: Role(type=RoleType.STATIC) for name in sorted(named)}
        assistant = {"assistant": Role(type=RoleType.STUDENT)}
        team = replace(team, roles=assistant | roles | assistant)
    exercises = tuple(
        replace(each, id=each.id or f"{each.split}-{number}")
        for number, each in enumerate(recipe.exercises, 1)
    )
    key = recipe.unique_id or stem
    return replace(
        recipe, unique_id=key, name=recipe.name or key, team_dynamics=team, exercises=exercises
    )


def _exercises(path: Path) -> Any:
    data = read_data(path)
    convert(data, list[Exercise], path)
    return data
