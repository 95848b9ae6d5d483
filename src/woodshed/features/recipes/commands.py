"""What a step's command is. Each module in `steps/` has one, named `COMMAND`."""

import pkgutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import msgspec

from woodshed.core.errors import WoodshedError
from woodshed.core.records import Record
from woodshed.features.recipes.templates import as_text

if TYPE_CHECKING:
    from woodshed.features.recipes.state import Exchange, RecipeState


class Params(Record, frozen=True, kw_only=True, rename="camel"):
    """A command's params. One that is typed as text takes any value, as its text."""


P = TypeVar("P", bound=Params)
Result = dict[str, Any]
"""What `outputTo` names. Its keys are in camelCase."""


@dataclass(frozen=True)
class Call(Generic[P]):
    """One step, for one message, with its templates filled."""

    exchange: "Exchange"
    role: str | None
    """The step's `assignedRole`."""
    params: P


@dataclass(frozen=True, kw_only=True)
class Command:
    name: str
    params: type[Params]
    run: Callable[["RecipeState", Sequence[Call[Any]]], Sequence[Result]]
    """Gets the calls of a whole round, so that it can batch them. See `one_by_one`."""
    prepare: Callable[["RecipeState"], object] = lambda state: None
    """Raises, before the run starts, if something that it needs is missing."""
    literal: tuple[str, ...] = ()
    """Params that no template may fill."""
    ignored: tuple[str, ...] = ()
    """Params that recipes for other hosts give, and that mean nothing here."""
    needs_teacher: bool = False
    decides: bool = False
    """It asks whether to train. When held feedback is let go at the end, it runs once more."""
    trains: bool = False

    def shaped(self, key: str, value: Any) -> Any:
        kinds = {each.encode_name: each.type for each in msgspec.structs.fields(self.params)}
        if kinds.get(key) == dict[str, str] and isinstance(value, dict):
            return {name: as_text(each) for name, each in value.items()}
        return as_text(value) if kinds.get(key) in (str, str | None) else value

    def read(self, filled: dict[str, Any]) -> Params:
        """A param that is unset takes its default."""
        given = {key: self.shaped(key, each) for key, each in filled.items() if each is not None}
        try:
            return msgspec.convert(given, self.params, strict=False)
        except msgspec.ValidationError as error:
            raise WoodshedError(str(error).replace("$.", "")) from error


def one_by_one(
    run: Callable[["RecipeState", Call[P]], Result],
) -> Callable[["RecipeState", Sequence[Call[P]]], list[Result]]:
    return lambda state, calls: [run(state, call) for call in calls]


_STEPS = f"{__package__}.steps"
"""Its modules import this one, so they are found by name."""


@cache
def commands() -> dict[str, Command]:
    names = (each.name for each in pkgutil.iter_modules(import_module(_STEPS).__path__))
    found = (import_module(f"{_STEPS}.{name}").COMMAND for name in names)
    return {command.name: command for command in found}
