"""A tool: one typed Python function, with its tests, that agents call and a sandbox runs."""

import re
from enum import StrEnum
from typing import Any

from woodshed.core.components.base import BaseComponent
from woodshed.core.digests import digest_of
from woodshed.core.needs import Need
from woodshed.core.records import Record

_SCALARS = {"str": "string", "int": "integer", "float": "number", "bool": "boolean"}


class Access(StrEnum):
    """To the project's files. No tool reaches the network or the user's home."""

    NONE = "none"
    READ = "read"
    WRITE = "write"


_ACCESS_WORDS = {
    Access.NONE: "sees none of the project's files",
    Access.READ: "reads the project's files",
    Access.WRITE: "reads and changes the project's files",
}


class Allowance(Record, frozen=True, kw_only=True):
    """What one call may use."""

    seconds: int = 30
    memory_mb: int = 512
    disk_mb: int = 64


class Argument(Record, frozen=True, kw_only=True):
    name: str
    type: str
    """An annotation that `type_schema` knows."""
    description: str = ""
    required: bool = True


class Specification(Record, frozen=True, kw_only=True):
    name: str
    description: str
    arguments: tuple[Argument, ...] = ()
    returns: str = "str"
    access: Access = Access.NONE

    @property
    def signature(self) -> str:
        listed = (f"{a.name}: {a.type}{'' if a.required else ' = ...'}" for a in self.arguments)
        return f"{self.name}({', '.join(listed)}) -> {self.returns}"

    @property
    def input_schema(self) -> dict[str, Any]:
        return {
            "type": "object",
            "properties": {
                each.name: type_schema(each.type)
                | ({"description": each.description} if each.description else {})
                for each in self.arguments
            },
            "required": [each.name for each in self.arguments if each.required],
            "additionalProperties": False,
        }


class Tool(BaseComponent, frozen=True, kw_only=True, tag="tool"):
    specification: Specification
    source: str
    """A module that defines the function of the specification's name."""
    tests: str
    """A module of `test_` functions, which imports from `tool`."""
    usage: tuple[str, ...] = ()
    """Example calls, as Python."""
    cautions: tuple[str, ...] = ()
    """Calls that are known to fail."""
    allowance: Allowance = Allowance()

    @property
    def name(self) -> str:
        return self.specification.name

    @property
    def digest(self) -> str:
        return digest_of(self)

    @property
    def reach(self) -> str:
        limit = self.allowance
        return (
            f"It {_ACCESS_WORDS[self.specification.access]} and has no network. A call gets "
            f"{limit.seconds} s, {limit.memory_mb} MB of memory and {limit.disk_mb} MB of disk."
        )

    @property
    def documentation(self) -> str:
        told = self.specification
        arguments = [f"- {a.name}: {a.description}" for a in told.arguments if a.description]
        usage = [f">>> {each}" for each in self.usage]
        usage += [f"Known to fail: {each}" for each in self.cautions]
        return "\n".join([told.signature, told.description, *arguments, self.reach, *usage])

    def needs(self) -> tuple[Need, ...]:
        """None: `woodshed mcp` serves it from the store, where no agent's edit can reach it."""
        return ()

    def describe(self) -> str:
        files = ["# tool.py", self.source.rstrip(), "", "# test_tool.py", self.tests.rstrip()]
        return "\n".join([self.documentation, "", *files])


def type_schema(annotation: str) -> dict[str, Any]:
    """The JSON Schema of a type. `ValueError` for one that JSON cannot carry."""
    if annotation in _SCALARS:
        return {"type": _SCALARS[annotation]}
    if annotation.endswith(" | None"):
        return {"anyOf": [type_schema(annotation.removesuffix(" | None")), {"type": "null"}]}
    if inner := re.fullmatch(r"list\[(.+)\]", annotation):
        return {"type": "array", "items": type_schema(inner[1])}
    if inner := re.fullmatch(r"dict\[str, (.+)\]", annotation):
        return {"type": "object", "additionalProperties": type_schema(inner[1])}
    raise ValueError(
        f"`{annotation}` is no type for a tool: use str, int, float, bool, list[T], "
        "dict[str, T] or T | None"
    )
