"""Reads OpenTelemetry traces in OTLP's JSON, under the GenAI or the OpenInference conventions."""

import base64
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from woodshed.core.events import Actor, Event, Message, ModelCall, Note, Status, ToolCall, event_id
from woodshed.core.machine import Machine
from woodshed.core.records import fingerprint
from woodshed.core.runs import Run, run_id
from woodshed.core.sources import Batch
from woodshed.integrations.agents import calls
from woodshed.integrations.agents.json_records import RecordReader, new_run
from woodshed.integrations.agents.outline import outline
from woodshed.integrations.nodes import Node

NAME = "otlp"

_HEX = re.compile(r"(?:[0-9a-fA-F]{16}){1,2}")
_MODEL_OPERATIONS = {"chat", "text_completion", "generate_content", "llm"}
_TOOL_OPERATIONS = {"execute_tool", "tool"}


class OtlpSource:
    name = NAME

    def locations(self, machine: Machine) -> list[Path]:
        return []

    def recognises(self, path: Path, head: bytes) -> bool:
        keys = outline(head).keys()
        tempo = (b"batches.scopeSpans", b"batches.instrumentationLibrarySpans")
        return not keys.isdisjoint((b"resourceSpans", b"resource_spans", *tempo))

    def read(self, path: Path, cursor: bytes | None) -> Iterator[Batch]:
        return _Reader(path, cursor).batches()


class _Reader(RecordReader):
    def record(self, record: Node) -> None:
        batch = convert(record.value, self.pointer)
        for run in batch.runs:
            self.runs[run.id] = _fuller(self.runs.get(run.id), run)
        self.events += batch.events


def convert(request: object, pointer: str | None = None) -> Batch:
    """The runs and events in one decoded export request. A pure function.

    Each span is converted by itself, so a trace may come in any number of requests, in any
    order, and twice. A trace is a run, and the traces of one conversation share a root. Each span
    that is left out is one problem.
    """
    runs: dict[str, Run] = {}
    events: list[Event] = []
    problems: list[str] = []
    for group in Node(request).any_of("resourceSpans", "resource_spans", "batches"):
        resource = _attributes(group["resource"])
        for scope in group.any_of("scopeSpans", "scope_spans", "instrumentationLibrarySpans"):
            for span in scope["spans"]:
                attributes = Node(resource | _attributes(span))
                run = _run(span, attributes)
                if run.native_id and (found := list(_events(span, attributes, run.id, pointer))):
                    runs[run.id] = _fuller(runs.get(run.id), run)
                    events += found
                else:
                    problems.append("A span has no GenAI or OpenInference attributes.")
    return Batch(runs=list(runs.values()), events=events, problems=problems)


def _fuller(known: Run | None, run: Run) -> Run:
    return known if known and known.parent else run


def _run(span: Node, attributes: Node) -> Run:
    conversation = attributes.any_of("gen_ai.conversation.id", "session.id").text
    return new_run(
        NAME,
        _identifier(span.any_of("traceId", "trace_id").text),
        {"agent": attributes["service.name"].text, "conversation": conversation},
        parent=conversation and run_id(NAME, conversation),
        folder=attributes["process.working_directory"].text,
        remote=attributes["vcs.repository.url.full"].text,
    )


def _events(span: Node, attributes: Node, run: str, pointer: str | None) -> Iterator[Event]:
    start = span.any_of("startTimeUnixNano", "start_time_unix_nano").time
    end = span.any_of("endTimeUnixNano", "end_time_unix_nano").time
    own = _identifier(span.any_of("spanId", "span_id").text)
    seconds = (end - start).total_seconds() if start and end else None

    def common(kind: str, key: str = own) -> dict[str, Any]:
        identity = event_id(kind, fingerprint(run, key, length=16), run)
        return {"id": identity, "run": run, "at": start, "pointer": pointer}

    operation = attributes.any_of("gen_ai.operation.name", "openinference.span.kind").text.lower()
    error = _error(span, attributes)
    status = Status.SUCCESS if error is None else Status.FAILURE
    if operation in _TOOL_OPERATIONS or (not operation and attributes["gen_ai.tool.name"]):
        yield ToolCall(seconds=seconds, **common("call"), **_call(span, attributes, error))
        return
    if asked := _request(span, attributes, operation):
        yield Message(text=asked, actor=Actor.USER, **common("message", asked))
    # An agent's span repeats the usage of the model's spans under it.
    if operation in _MODEL_OPERATIONS or (not operation and attributes["gen_ai.request.model"]):
        key = attributes["gen_ai.response.id"].text or own
        fields = common("response", key) | _response(attributes)
        yield ModelCall(seconds=seconds, status=status, **fields)
        said = attributes["llm.output_messages.0.message.content"].text
        if said := said or _last_text(attributes["gen_ai.output.messages"], "assistant"):
            yield replace(Message(text=said, **common("message", key)), at=end or start)
    elif operation or attributes["gen_ai.conversation.id"] or attributes["session.id"]:
        text = ": ".join(filter(None, (span["name"].text, error)))
        yield Note(topic="span", text=text, seconds=seconds, status=status, **common("note"))


def _call(span: Node, attributes: Node, error: str | None) -> dict[str, Any]:
    tool = attributes.any_of("gen_ai.tool.name", "tool.name").text or span["name"].text
    given = attributes.any_of("gen_ai.tool.call.arguments", "tool_arguments", "input.value")
    fields = calls.call_fields(tool.removeprefix("execute_tool "), given)
    value = attributes.any_of("gen_ai.tool.call.result", "tool_response", "output.value")
    output = "\n".join(filter(None, (error, value.shown)))
    exit_code = value.decoded.any_of("exit_code", "exitCode", "returncode").integer
    if exit_code is not None:
        return fields | calls.result(output, exit_code, error is not None)
    return fields | calls.result_in_text(fields["action"], output, error is not None)


def _response(attributes: Node) -> dict[str, Any]:
    def tokens(inference: str, *gen_ai: str) -> int | None:
        names = (f"gen_ai.usage.{name}" for name in gen_ai)
        return attributes.any_of(*names, f"llm.token_count.{inference}").count

    usage = calls.usage_of_prompt(
        tokens("prompt", "input_tokens", "prompt_tokens"),
        tokens("completion", "output_tokens", "completion_tokens"),
        tokens("prompt_details.cache_read", "cache_read.input_tokens"),
        tokens("prompt_details.cache_write", "cache_creation.input_tokens"),
    )
    model = attributes.any_of("gen_ai.response.model", "gen_ai.request.model", "llm.model_name")
    return {"usage": usage, "model": model.text or None}


def _request(span: Node, attributes: Node, operation: str) -> str:
    """What the person asked: an outermost agent's input, or the message that a model answers."""
    outermost = not span.any_of("parentSpanId", "parent_span_id")
    if outermost and operation in ("agent", "chain"):
        return attributes["input.value"].decoded.text
    return _last_text(attributes["gen_ai.input.messages"], "user")


def _last_text(messages: Node, role: str) -> str:
    last = [Node(None), *messages.decoded][-1]
    texts = (part["content"].text for part in last["parts"] if part["type"].text == "text")
    return ("\n".join(texts) or last["content"].content) if last["role"].text == role else ""


def _error(span: Node, attributes: Node) -> str | None:
    """Its message, which may be empty. None if the span did not fail."""
    raised = [Node(_attributes(e)) for e in span["events"] if e["name"].text == "exception"]
    code = span["status"]["code"].value
    if code in (1, "STATUS_CODE_OK"):
        return None
    if code not in (2, "STATUS_CODE_ERROR") and not raised and not attributes["error.type"]:
        return None
    message = span["status"]["message"].text or (raised and raised[-1]["exception.message"].text)
    return message or attributes["error.type"].shown


def _attributes(holder: Node) -> dict[str, Any]:
    return {pair["key"].text: _value(pair["value"]) for pair in holder["attributes"]}


def _value(typed: Node) -> Any:
    if items := typed.any_of("arrayValue", "array_value"):
        return [_value(each) for each in items["values"]]
    if pairs := typed.any_of("kvlistValue", "kvlist_value"):
        return {pair["key"].text: _value(pair["value"]) for pair in pairs["values"]}
    return next(iter(typed.fields.values()), None)


def _identifier(text: str) -> str:
    """OTLP asks for hexadecimal, but the Protocol Buffers library writes base64."""
    if _HEX.fullmatch(text):
        return text.lower()
    try:
        return base64.b64decode(text, validate=True).hex()
    except ValueError:
        return text
