"""Woodshed's own tools, as agents read them. A record's docstring is its tool's description."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from woodshed.core.errors import UsageError
from woodshed.core.settings import Section
from woodshed.core.text import one_line
from woodshed.core.toolsets import ToolSpec
from woodshed.features.maintenance.records import Suggestion
from woodshed.integrations.documents import convert

_Reason = Annotated[str, Meta(description="What happened that taught you this, for the reviewer.")]


class RecallCall(Section, frozen=True, kw_only=True):
    """Look up the lessons, plans, examples and past failures of this project that bear on a
    request or a file. Call it before you start a task, and when a command fails.
    """

    query: Annotated[str, Meta(description="The request, a file's path or an error message.")]
    max_tokens: Annotated[int, Meta(ge=1, le=20_000, description="For the answer.")] = 1000


class AppendCall(Section, frozen=True, kw_only=True):
    """Propose a lesson for your future runs. It faces the regression tasks, and takes effect only
    when your user approves it.
    """

    text: Annotated[str, Meta(description="One short rule that will still hold next month.")]
    reason: _Reason = ""


class EditCall(Section, frozen=True, kw_only=True):
    """Propose to reword or remove a lesson. It faces the regression tasks, and takes effect only
    when your user approves it.
    """

    lesson: Annotated[str, Meta(description="Its id, from `recall`, or its whole text.")]
    text: Annotated[str, Meta(description="The new wording. Empty removes the lesson.")]
    reason: _Reason = ""


class MaintenanceCall(Section, frozen=True, kw_only=True):
    """`analyze` finds what kept failing in the latest runs, and drafts fixes. `list_proposals`
    shows what became of them. `approve` and `reject` only tell you how your user can decide.
    """

    action: Literal["analyze", "list_proposals", "approve", "reject"]
    sessions: Annotated[int, Meta(ge=1, le=100_000, description="The runs to analyze.")] = 5
    proposal_id: Annotated[str, Meta(description="For approve and reject.")] = ""
    proposed_change: Annotated[
        Suggestion | None, Meta(description="With analyze: a change that this session calls for.")
    ] = None


class FindingsCall(Section, frozen=True, kw_only=True):
    """List what keeps going wrong in this project, or show the evidence for one finding."""

    id: Annotated[str, Meta(description="The finding to show.")] = ""
    limit: Annotated[int, Meta(ge=1, le=100)] = 10


class FeedbackCall(Section, frozen=True, kw_only=True):
    """Tell your user whether a lesson, plan, example, tool or finding helped, or how a run went.
    It is kept as self-review, and counts towards nothing.
    """

    id: Annotated[str, Meta(min_length=4, description="Of the component, finding or run.")]
    helpful: bool
    comment: str = ""


class ToolRequestCall(Section, frozen=True, kw_only=True):
    """Ask for a tool that you lack. You may write it yourself. It is checked in a sandbox, and
    served here once your user approves it.
    """

    text: Annotated[str, Meta(min_length=1, description="What it takes, does and returns.")]
    examples: Annotated[
        tuple[str, ...], Meta(description='JSON arguments and result, as in `"a b c" => 3`.')
    ] = ()
    source: Annotated[
        str, Meta(description="One typed, documented Python function. Standard library only.")
    ] = ""
    tests: Annotated[str, Meta(description="For `source`: lines of `assert`.")] = ""
    access: Annotated[
        Literal["none", "read", "write"], Meta(description="To the repository's files.")
    ] = "none"


class PracticeCall(Section, frozen=True, kw_only=True):
    """Your own self-improvement tasks. `create` asks for practice, which a worker runs in a
    sandbox. `list` shows results. `complete` closes a request, and earns nothing by itself.
    """

    action: Literal["create", "list", "complete"]
    goal: Annotated[str, Meta(description="For create: what to get better at.")] = ""
    tag: Annotated[str, Meta(description="For create: the tag of the tasks to practise.")] = ""
    id: Annotated[str, Meta(description="For complete.")] = ""
    result: Annotated[str, Meta(description="For complete: what came of it.")] = ""


class HistoryCall(Section, frozen=True, kw_only=True):
    """Read this project's whole history, and hand in findings that Woodshed checks. Use it only
    when your user asks. Start with the operation `brief`, which explains the others.
    """

    operation: Annotated[str, Meta(description="`brief`, or one that the brief names.")]
    arguments: Annotated[dict[str, Any], Meta(description="Of that operation.")] = {}  # noqa: RUF012


CALLS: dict[str, type[Section]] = {
    "recall": RecallCall,
    "skill_notebook_append": AppendCall,
    "skill_notebook_edit": EditCall,
    "self_improvement_maintenance": MaintenanceCall,
    "findings": FindingsCall,
    "feedback": FeedbackCall,
    "request_tool": ToolRequestCall,
    "practice_requests": PracticeCall,
    "read_history": HistoryCall,
}


def _spec(name: str, call: type[Section]) -> ToolSpec:
    schema = msgspec.json.schema(call)["$defs"][call.__name__]
    for field in schema["properties"].values():
        field.setdefault("type", "string")  # Some models take no enum without a type.
    return ToolSpec(
        name=name,
        description=one_line(schema["description"]),
        schema={key: value for key, value in schema.items() if key not in ("title", "description")},
        read_only=call in (RecallCall, FindingsCall),
    )


SPECS = {name: _spec(name, call) for name, call in CALLS.items()}


def parse(name: str, arguments: Mapping[str, Any]) -> Section:
    """Null means left out, as several models write it."""
    given = {key: value for key, value in arguments.items() if value is not None}
    for key, field in SPECS[name].schema["properties"].items():
        if "enum" in field and key in given and given[key] not in field["enum"]:
            raise UsageError(
                f"{name}: unknown {key} {one_line(repr(given[key]), 80)}. "
                f"Give one of: {', '.join(field['enum'])}."
            )
        if field["type"] == "object" and isinstance(given.get(key), str):
            with suppress(msgspec.DecodeError):  # Several models write an object as JSON text.
                given[key] = msgspec.json.decode(given[key])
    return convert(given, CALLS[name], Path(name))
