"""One maintenance pass over the latest runs."""

import msgspec

from woodshed.context import Context
from woodshed.core.events import Note, ToolCall
from woodshed.core.proposals import Proposal
from woodshed.core.reports import newest, stats_of
from woodshed.core.runs import Run
from woodshed.features.maintenance import requests
from woodshed.features.maintenance.records import (
    REPORTED,
    Pass,
    Suggestion,
    failing_tools,
    request_of,
)
from woodshed.store import events, journal, proposals, runs

USUAL_RUNS = 5
_REFLECTION = "reflection"


def maintain(context: Context, last: int | None) -> Pass:
    """Of this project's runs that have been read."""
    projects, user = context.projects(), context.machine.user
    calls: list[tuple[Run, ToolCall]] = []
    suggested: list[tuple[Run, Suggestion]] = []
    with context.store.read() as db:
        window = newest(runs.field(db, projects), last)
        for run in window:
            for event in reversed(list(events.of_run(db, run.id))):
                if isinstance(event, ToolCall):
                    calls.append((run, event))
                elif isinstance(event, Note) and (suggestion := _suggestion(event)):
                    suggested.append((run, suggestion))
    failing, stats = failing_tools(calls), stats_of(window)
    with context.store.write() as db:
        requests.file_failures(db, projects[0], failing, user)
        for run, suggestion in suggested:
            requests.file(db, projects[0], request_of(suggestion), [run.root], user)
        done = Pass(
            runs=stats.runs,
            tool_calls=stats.tool_calls,
            success_rate=stats.call_success_rate,
            top_failures=tuple(failing[:REPORTED]),
            proposals=tuple(requests.waiting(proposals.everything(db, projects))),
        )
        report = msgspec.to_builtins(done) | {"proposals": [each.id for each in done.proposals]}
        journal.add(db, user, "maintenance.passed", projects[0], project=projects[0], **report)
    return done


def suggest(context: Context, suggestion: Suggestion, by: str) -> Proposal:
    with context.store.write() as db:
        return requests.file(db, context.projects()[0], request_of(suggestion), (), by)


def _suggestion(note: Note) -> Suggestion | None:
    if note.topic != _REFLECTION:
        return None
    try:
        return msgspec.convert(note.data.get("proposed_change"), Suggestion)
    except msgspec.ValidationError:
        return None
