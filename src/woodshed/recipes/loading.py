"""Finds and reads recipe files: JSON, which may hold comments, or YAML."""

import json
import re
from pathlib import Path
from typing import Any

import yaml
from msgspec.structs import replace

from woodshed.core.errors import NotFoundError, WoodshedError
from woodshed.core.text import one_line
from woodshed.integrations.documents import convert, read_text
from woodshed.recipes.format import Exercise, Recipe, Role, RoleType, Step
from woodshed.recipes.validation import step_label, validate

FOLDER = Path(".woodshed/recipes")
BUNDLED = Path(__file__).parent / "bundled"
_SUFFIXES = (".json", ".jsonc", ".yaml", ".yml")
_TEXT = r'("(?:[^"\\\n]|\\.)*")'
_COMMENT = re.compile(rf"{_TEXT}|//[^\n]*|/\*(?s:.*?)\*/")
_LAST_COMMA = re.compile(rf"{_TEXT}|,(?=\s*[\]}}])")
_FOR_CATALOGUES = ("$schema", "displayName", "version", "isPublic", "tags")
_MAX_VALUES = 500_000


def recipe_files(root: Path) -> dict[str, Path]:
    """By name. The repository's own take the place of bundled ones."""
    paths = (path for folder in (BUNDLED, root / FOLDER) for path in sorted(folder.glob("[!.]*")))
    return {path.stem: path for path in paths if path.suffix.lower() in _SUFFIXES}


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
    data = _read(path)
    if not isinstance(data, dict):
        raise WoodshedError(f"{path} is no recipe: it should hold an object with a `pipeline`.")
    data = {k: v for k, v in data.items() if k not in _FOR_CATALOGUES and v is not None}
    if isinstance(data.get("exercises"), str):
        data["exercises"] = _exercises(path.parent / data["exercises"])
    if isinstance(data.get("pipeline"), list):
        for number, step in enumerate(data["pipeline"], 1):
            command = step.get("command") if isinstance(step, dict) else None
            convert(step, Step, Path(f"{path}: {step_label(number, command)}"))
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
    data = _read(path)
    convert(data, list[Exercise], path)
    return data


def _read(path: Path) -> Any:
    text = read_text(path)
    is_json = path.suffix.lower() in (".json", ".jsonc") or text.lstrip().startswith(("{", "//"))
    try:
        if path.suffix.lower() == ".jsonl":
            return [_line(each, n) for n, each in enumerate(text.split("\n")) if each.strip()]
        if is_json:
            bare = _COMMENT.sub(lambda found: found[1] or re.sub(".", " ", found[0]), text)
            bare = _LAST_COMMA.sub(lambda found: found[1] or " ", bare)
            return json.loads(bare, object_pairs_hook=_without_repeats)
        return _plain(yaml.load(text, _Loader), [_MAX_VALUES])
    except (ValueError, yaml.YAMLError, RecursionError) as error:
        cause = one_line(str(error).replace(' in "<unicode string>",', " at"), 300)
        if "unhashable key" in cause or "{{" in cause:
            cause += " (a value that starts with {{ needs quotes)"
        raise WoodshedError(f"{path} cannot be read: {cause}") from error


def _line(text: str, before: int) -> Any:
    return json.loads("\n" * before + text)  # So that an error names the right line.


def _without_repeats(pairs: list[tuple[Any, Any]]) -> dict[Any, Any]:
    found: dict[Any, Any] = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(f"the key `{key}` is there twice")
        found[key] = value
    return found


class _Loader(yaml.SafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        _without_repeats([(k.value, v) for k, v in node.value if isinstance(k, yaml.ScalarNode)])
        return super().construct_mapping(node, deep)


def _plain(value: Any, room: list[int]) -> Any:
    """As JSON would hold it. `room` stops aliases that multiply without end."""
    room[0] -= 1
    if room[0] < 0:
        raise ValueError("its aliases expand too far")
    if isinstance(value, dict):
        return {str(key): _plain(each, room) for key, each in value.items()}
    if isinstance(value, list):
        return [_plain(each, room) for each in value]
    return value if value is None or isinstance(value, str | int | float) else str(value)
