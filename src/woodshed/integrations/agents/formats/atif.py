"""Reads and writes Harbor's Agent Trajectory Interchange Format."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from woodshed.core.events import Actor, Event, Message, ModelCall, Status, ToolCall
from woodshed.core.machine import Machine
from woodshed.core.records import fingerprint
from woodshed.core.runs import Run
from woodshed.core.sources import Batch
from woodshed.integrations.agents import calls
from woodshed.integrations.agents.json_records import RecordReader, new_run
from woodshed.integrations.agents.outline import outline
from woodshed.integrations.nodes import Node

NAME = "atif"

_ACTORS = {"user": Actor.USER, "agent": Actor.AGENT}
_STORED_ID = re.compile(r"[0-9a-f]{8,32}")


class AtifSource:
    name = NAME

    def locations(self, machine: Machine) -> list[Path]:
        return []

    def recognises(self, path: Path, head: bytes) -> bool:
        if b'"ATIF-' not in head[:4096] and b'"agent"' not in head[:4096]:
            return False
        keys = outline(head)
        return keys.get(b"schema_version", b"").startswith(b'"ATIF-') or (
            b"agent.name" in keys and b"steps.step_id" in keys
        )

    def read(self, path: Path, cursor: bytes | None) -> Iterator[Batch]:
        return _Reader(path, cursor).batches()


class _Reader(RecordReader):
    def record(self, record: Node) -> None:
        self._trajectory(record, None)

    def _trajectory(self, record: Node, parent: str | None) -> None:
        if not (steps := list(record["steps"])):
            return
        agent, own = record["agent"], record["extra"]["woodshed"]
        session = record.any_of("trajectory_id", "session_id").text
        above = agent["extra"]["parent_session_id"].text
        run = new_run(
            NAME,
            session or fingerprint([step.value for step in steps[:2]]),
            {"agent": agent["name"].text, "client_version": agent["version"].text},
            parent=parent or (above and new_run(NAME, above, {}).id) or _stored(own["parent"]),
            folder=own["folder"].text or agent["extra"]["cwds"].first.text,
            remote=own["remote"].text,
        )
        self.begin(run := replace(run, id=_stored(own["id"]) or run.id))
        for index, step in enumerate(steps):
            if step.fields and not step["is_copied_context"]:
                start = len(self.events)
                # A continuation can share its session's id and number its steps from 1 again.
                said = [step[name].value for name in ("timestamp", "message", "tool_calls")]
                key = fingerprint(run.id, step["step_id"].integer or index, said, length=16)
                self._step(key, step, agent["model_name"].text, bool(run.parent))
                if stored := _stored(step["extra"]["woodshed_event"]):
                    self.events[start:] = [replace(e, id=stored) for e in self.events[start:]]
        for child in record["subagent_trajectories"]:
            self._trajectory(child, run.root)

    def _step(self, key: str, step: Node, model: str, delegated: bool) -> None:
        when, actor = step["timestamp"], _ACTORS.get(step["source"].text, Actor.SYSTEM)
        if actor is Actor.USER:
            self.prompt(key, when, step["message"].content, typed=not delegated)
        else:
            self.say(key, when, actor, step["message"].content)
        asked = [each for each in step["tool_calls"] if each["function_name"]]
        results = [
            each
            for each in step["observation"]["results"]
            if "content" in each.fields or each["source_call_id"]
        ]
        named = {each["source_call_id"].text: each for each in results if each["source_call_id"]}
        # Without ids, results pair from the end: one screen of output follows several commands.
        unnamed = [each for each in results if not each["source_call_id"]]
        made: list[ToolCall] = []
        for index, each in reversed(list(enumerate(asked))):
            own = fingerprint(key, index, length=16)
            call = self.call(own, when, each["function_name"].text, each["arguments"])
            seen = named.get(each["tool_call_id"].text) or (unnamed.pop() if unnamed else None)
            extra = step["extra"] if len(asked) == 1 else Node(None)
            made.insert(0, replace(call, **_result(call, seen, extra)) if seen else call)
        if used := step["metrics"]:
            usage = calls.usage_of_prompt(
                used["prompt_tokens"].count,
                used["completion_tokens"].count,
                used["cached_tokens"].count,
                used["extra"]["cache_creation_input_tokens"].count,
            )
            self.respond(key, when, usage, step["model_name"].text or model, made)
        self.events += made


def _stored(value: Node) -> str | None:
    """Our own export carries the store's ids, so that reading it back doubles nothing."""
    return value.text if _STORED_ID.fullmatch(value.text) else None


def _result(call: ToolCall, seen: Node, step_extra: Node) -> dict[str, Any]:
    """The format has no error flag. Converters put theirs in `extra`."""
    extra, text = seen["extra"] or step_extra, seen["content"].content
    if extra["status"].text in tuple(Status) and extra["woodshed_event"]:
        return calls.result(text, extra["exit_code"].integer) | {
            "status": Status(extra["status"].text)
        }
    failed = bool(extra["is_error"] or extra["tool_result_is_error"])
    return calls.result_in_text(call.action, text, failed)


def trajectory(run: Run, events: Iterable[Event]) -> dict[str, Any]:
    """One step for each message, response and call. The format has no place for other events."""
    steps: list[dict[str, Any]] = []
    for event in events:
        if (fields := _step_fields(event)) is not None:
            extra = {"woodshed_event": event.id} | fields.pop("extra", {})
            base = {"step_id": len(steps) + 1, "timestamp": event.at, "source": "agent"}
            steps.append(_known(base | {"message": ""} | fields | {"extra": extra}))
    tally = run.tally
    totals = {
        "total_prompt_tokens": _sum(
            tally.input_tokens, tally.cache_read_tokens, tally.cache_write_tokens
        ),
        "total_completion_tokens": tally.output_tokens,
        "total_cached_tokens": tally.cache_read_tokens,
        "total_steps": len(steps),
    }
    version = run.context.get("client_version", "unknown")
    own = {"id": run.id, "parent": run.parent, "folder": run.folder, "remote": run.remote}
    return {
        "schema_version": "ATIF-v1.6",
        "session_id": run.native_id,
        "agent": _known({"name": run.source, "version": version, "model_name": run.model}),
        "steps": steps,
        "final_metrics": _known(totals),
        "extra": {"woodshed": _known(own | {"outcome": run.outcome})},
    }


def _step_fields(event: Event) -> dict[str, Any] | None:
    if isinstance(event, Message):
        return {"source": event.actor.value, "message": event.text}
    if isinstance(event, ModelCall):
        used, written = event.usage, event.usage.cache_write_tokens
        metrics = {
            "prompt_tokens": _sum(used.input_tokens, used.cache_read_tokens, written),
            "completion_tokens": used.output_tokens,
            "cached_tokens": used.cache_read_tokens,
            "extra": None if written is None else {"cache_creation_input_tokens": written},
        }
        return {"model_name": event.model, "metrics": _known(metrics)}
    if not isinstance(event, ToolCall):
        return None
    arguments = event.arguments | _known({"command": event.command})
    seen = {"results": [{"source_call_id": event.id, "content": event.output or ""}]}
    return {
        "tool_calls": [
            {"tool_call_id": event.id, "function_name": event.tool, "arguments": arguments}
        ],
        "observation": seen if event.status else None,
        "extra": _known({"status": event.status, "exit_code": event.exit_code}),
    }


def _known(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def _sum(*counts: int | None) -> int | None:
    known = [count for count in counts if count is not None]
    return sum(known) if known else None
