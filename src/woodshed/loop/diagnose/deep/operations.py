"""What a reader may ask, the same from a shell, over MCP and in `improve --deep`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from woodshed.core.errors import UsageError
from woodshed.core.remarks import ClaimKind, Matcher
from woodshed.core.settings import Section
from woodshed.core.text import one_line
from woodshed.integrations.documents import convert

_Steps = Annotated[int, Meta(ge=0, le=60)]
_First = Annotated[int, Meta(ge=1)]


class Quote(Section, frozen=True, kw_only=True):
    at: str
    who: Literal["user", "agent", "tool"]
    text: str


_Quotes = Annotated[tuple[Quote, ...], Meta(min_length=1, max_length=10)]


class Brief(Section, frozen=True, kw_only=True):
    page: _First = 1
    again: bool = False
    """Also the runs that an earlier pass has read."""


class Said(Section, frozen=True, kw_only=True):
    page: _First = 1


class Search(Section, frozen=True, kw_only=True):
    match: tuple[Matcher, ...]
    offset: Annotated[int, Meta(ge=0)] = 0


class Around(Section, frozen=True, kw_only=True):
    at: str
    before: _Steps = 6
    after: _Steps = 8


class ShowRun(Section, frozen=True, kw_only=True):
    id: str
    start: _First = 1


class Findings(Section, frozen=True, kw_only=True):
    id: str = ""


class File(Section, frozen=True, kw_only=True):
    path: str = ""
    start: _First = 1
    holding: str = ""


class Submit(Section, frozen=True, kw_only=True):
    kind: ClaimKind
    title: str
    match: tuple[Matcher, ...]
    quotes: _Quotes
    fix: str
    personal: bool = False
    replaces: tuple[str, ...] = ()


class Dispute(Section, frozen=True, kw_only=True):
    id: str
    reason: Annotated[str, Meta(min_length=10, max_length=2000)]
    minor: bool = False


class Reword(Section, frozen=True, kw_only=True):
    id: str
    fix: str = ""
    title: str = ""


class Judge(Section, frozen=True, kw_only=True):
    path: str
    line: _First
    verdict: Literal["followed", "broken"]
    match: tuple[Matcher, ...]
    quotes: _Quotes


class Finish(Section, frozen=True, kw_only=True):
    pass


OPERATIONS: dict[str, type[Section]] = {
    "brief": Brief,
    "said": Said,
    "search": Search,
    "around": Around,
    "run": ShowRun,
    "findings": Findings,
    "file": File,
    "submit": Submit,
    "dispute": Dispute,
    "reword": Reword,
    "judge": Judge,
    "finish": Finish,
}


def decoded(text: str) -> dict[str, Any]:
    try:
        return msgspec.json.decode(text.strip() or "{}", type=dict[str, Any])
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise UsageError(f"The arguments are no JSON object: {error}.") from error


def parse(name: str, arguments: Mapping[str, Any]) -> Section:
    if name not in OPERATIONS:
        known = ", ".join(OPERATIONS)
        raise UsageError(f"There is no operation {one_line(name, 40)!r}. There are: {known}.")
    given = {key: value for key, value in arguments.items() if value is not None}
    for key in ("match", "quotes", "replaces"):
        if isinstance(given.get(key), dict | str):
            given[key] = [given[key]]
    return convert(given, OPERATIONS[name], Path(name))
