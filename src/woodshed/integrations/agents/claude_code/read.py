"""Reads Claude Code's session and subagent files."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from woodshed.core.events import (
    COMMAND,
    REWOUND,
    Actor,
    Message,
    ModelCall,
    Note,
    Status,
    ToolCall,
    Usage,
    event_id,
)
from woodshed.core.machine import Machine
from woodshed.core.records import fingerprint, parse_time
from woodshed.core.runs import Run, run_id
from woodshed.core.sources import Batch
from woodshed.integrations.agents.claude_code import speakers, tools
from woodshed.integrations.agents.claude_code.records import Attachment, Block, Body, Line, Progress
from woodshed.integrations.agents.jsonl import LineReader, ReaderState, leading_records
from woodshed.integrations.agents.wrappers import own_words
from woodshed.integrations.nodes import Node

NAME = "claude-code"

_BOOKKEEPING = {"summary", "file-history-snapshot", "queue-operation", "permission-mode"}
_LESSON_TAG = re.compile(r"<!-- ([0-9a-f]{8,12}) -->")
_MAX_TURNS = 100
_MAX_RESPONSES = 30


class ClaudeCodeSource:
    name = NAME

    def locations(self, machine: Machine) -> list[Path]:
        return [machine.folder("CLAUDE_CONFIG_DIR", ".claude") / "projects"]

    def recognises(self, path: Path, head: bytes) -> bool:
        bookkeeping = False
        for record in leading_records(head):
            kind, message = record.get("type"), record.get("message")
            if kind in ("user", "assistant") and isinstance(message, dict):
                # Qwen Code has the same envelope around `parts`; stream-json has `session_id`.
                return "content" in message and "session_id" not in record
            bookkeeping = bookkeeping or (isinstance(kind, str) and kind in _BOOKKEEPING)
        return bookkeeping or (b'"parentUuid"' in head[:200] and b'"userType"' in head)

    def read(self, path: Path, cursor: bytes | None) -> Iterator[Batch]:
        return _Reader(path, cursor).batches()


class _Turn(msgspec.Struct, array_like=True):
    after: str | None
    """The record that it follows."""
    event: str
    run: str
    at: datetime | None


class _State(ReaderState, kw_only=True):
    responses: dict[str, tuple[str | None, ModelCall]] = msgspec.field(default_factory=dict)
    """The last of each run, with the client's id. One response is written as several records."""
    turns: list[_Turn] = msgspec.field(default_factory=list)
    """The latest messages that the user typed and has not taken back."""


class _Reader(LineReader[Line, _State]):
    decoder = msgspec.json.Decoder(Line)
    state_type = _State

    def __init__(self, path: Path, cursor: bytes | None) -> None:
        super().__init__(path, cursor)
        self._run_ids: dict[str, str] = {}

    def needs(self, line: dict[str, Any]) -> bool:
        return line.get("type") in ("user", "assistant")

    def take(self, line: Line) -> None:
        if line.type == "assistant" and line.message:
            self._assistant(line, line.message)
        elif line.type == "user" and line.message:
            self._user(line, line.message)
        elif line.data and line.data.type == "agent_progress":
            self._subagent(line, line.data)
        elif line.subtype == "local_command" and isinstance(line.content, str):
            self._command(line, line.content)
        elif line.attachment:
            self._attachment(line, line.attachment)
        elif line.subtype == "compact_boundary":
            self.events.append(Note(topic="compaction", **self._common(line, "note")))
        elif line.pr_url:
            run = self.runs[self._run(line)]
            self.runs[run.id] = replace(run, remote_hint=line.pr_url.partition("/pull/")[0])

    def _subagent(self, line: Line, progress: Progress) -> None:
        """A copy of a subagent's record. Its ids are those in the subagent's own file, if any."""
        inner, agent = progress.message, progress.agent_id or line.parent_call
        if not isinstance(inner, Line) or not inner.message:
            return
        if all(block.type == "text" for block in inner.message.blocks):
            own_file = self.path.parent / self.path.stem / "subagents" / f"agent-{agent}.jsonl"
            with suppress(OSError):
                if own_file.exists():
                    return  # Only its prompt has another id there.
        own = {"type": inner.type, "message": inner.message, "is_meta": inner.is_meta}
        known = {"uuid": inner.uuid or line.uuid, "timestamp": inner.timestamp or line.timestamp}
        self.take(replace(line, is_sidechain=True, agent_id=agent, data=None, **own, **known))

    def _run(self, line: Line) -> str:
        session = native_id = line.session_id or self.path.stem
        if line.is_sidechain:
            own_file = self.path.stem.startswith("agent-")
            native_id += "/" + (line.agent_id or (self.path.stem[6:] if own_file else "sidechain"))
        known = self._run_ids.get(native_id)
        if known and (self.runs[known].folder or not line.cwd):
            return known
        headless = "yes" if speakers.is_scripted(line) else None
        context = {"client_version": line.version, "branch": line.git_branch, "headless": headless}
        run = Run(
            id=run_id(NAME, native_id),
            source=NAME,
            native_id=native_id,
            parent=run_id(NAME, session) if line.is_sidechain else None,
            folder=line.cwd,
            context={name: value for name, value in context.items() if value},
        )
        self.runs[run.id], self._run_ids[native_id] = run, run.id
        return run.id

    def _common(self, line: Line, kind: str, native_id: str | None = None) -> dict[str, Any]:
        run = self._run(line)
        own = line.uuid or fingerprint(run, line.timestamp, self.state.line, length=16)
        return {
            "id": event_id(kind, native_id or own, line.uuid if native_id and line.uuid else run),
            "run": run,
            "at": parse_time(line.timestamp),
            "pointer": self.pointer,
        }

    def _assistant(self, line: Line, body: Body) -> None:
        called, texts = [], []
        for block in body.blocks:
            if block.text:
                texts.append(block.text)
            if block.type == "tool_use" and block.id:
                common = self._common(line, "call", block.id)
                fields = tools.call_fields(block.name or "unknown", block.input)
                self._wait(block.id, ToolCall(folder=line.cwd, **common, **fields))
                called.append(fields["tool"])
        if text := "\n".join(texts):
            actor = Actor.SYSTEM if body.model == "<synthetic>" else Actor.AGENT
            self.events.append(Message(text=text, actor=actor, **self._common(line, "message")))
        if body.usage and body.model != "<synthetic>":
            usage = Usage(
                input_tokens=body.usage.input_tokens,
                output_tokens=body.usage.output_tokens,
                cache_read_tokens=body.usage.cache_read_input_tokens,
                cache_write_tokens=body.usage.cache_creation_input_tokens,
            )
            self._response(line, body, usage, tuple(called))

    def _wait(self, key: str, call: ToolCall) -> None:
        """In a scrubbed transcript, different calls have one id. The latest gets the result."""
        if (earlier := self.state.waiting.get(key)) and earlier.id != call.id:
            self.events.append(earlier)
        self.state.waiting[key] = call

    def _response(self, line: Line, body: Body, usage: Usage, called: tuple[str, ...]) -> None:
        responses, run = self.state.responses, self._run(line)
        earlier_id, earlier = responses.pop(run, (None, None))
        if earlier and body.id and body.id == earlier_id:
            grew = (usage.output_tokens or 0) >= (earlier.usage.output_tokens or 0)
            usage = usage if grew else earlier.usage
            response = replace(earlier, usage=usage, tools=earlier.tools + called)
        else:
            common = self._common(line, "response", body.id)
            response = ModelCall(usage=usage, model=body.model, tools=called, **common)
        responses[run] = body.id, response
        if len(responses) > _MAX_RESPONSES:
            del responses[next(iter(responses))]
        self.events.append(response)

    def _user(self, line: Line, body: Body) -> None:
        for block in body.blocks:
            if block.type == "tool_result":
                self._result(line, block)
        texts = [block.text for block in body.blocks if block.type == "text" and block.text]
        if texts:
            self._say(line, "\n".join(texts))

    def _say(self, line: Line, text: str) -> None:
        common, fields = self._common(line, "message"), speakers.message_fields(line, text)
        if fields["text"].lstrip().startswith(tools.INTERRUPTED):
            status = Status.INTERRUPTED
            self.events.append(
                Note(topic="interruption", actor=Actor.USER, status=status, **common)
            )
            return
        if not (line.is_meta or line.is_sidechain or speakers.is_scripted(line)):
            self._command(line, own_words(text))
        message = Message(**fields, **common)
        self.events.append(message)
        if message.asks and not line.is_sidechain:
            self._turn(_Turn(line.parent_uuid, message.id, message.run, message.at))

    def _command(self, line: Line, text: str) -> None:
        if command := speakers.command_in(text):
            common, data = self._common(line, "command"), {"name": command[0]}
            self.events.append(
                Note(topic=COMMAND, actor=Actor.USER, text=command[1], data=data, **common)
            )

    def _turn(self, turn: _Turn) -> None:
        """A second message from one point of the conversation takes back all since the first."""
        turns = self.state.turns
        if any(each.event == turn.event for each in turns):
            return
        points = [each.after for each in turns]
        kept = points.index(turn.after) if turn.after and turn.after in points else len(turns)
        self.events += [
            Note(topic=REWOUND, actor=Actor.SYSTEM, id=each.event, run=each.run, at=each.at)
            for each in turns[kept:]
        ]
        self.state.turns = [*turns[:kept], turn][-_MAX_TURNS:]

    def _result(self, line: Line, block: Block) -> None:
        call = self.state.waiting.pop(block.tool_use_id or "", None)
        text, at = block.result, parse_time(line.timestamp)
        if call:
            seconds = (at - call.at).total_seconds() if at and call.at else None
            fields = tools.result_fields(call.action, text, bool(block.is_error))
            call = replace(call, seconds=seconds, **fields)
            self.events.append(call)
        if call and call.rejected and (reason := tools.reason_for_rejection(text)):
            common = self._common(line, "reason", block.tool_use_id)
            self.events.append(Message(text=reason, actor=Actor.USER, about=call.id, **common))

    def _attachment(self, line: Line, attachment: Attachment) -> None:
        if attachment.type == "queued_command" and (text := Node(attachment.prompt).content):
            automatic = attachment.is_meta or attachment.command_mode not in (None, "prompt")
            queued = replace(line, is_meta=automatic, origin=attachment.origin, parent_uuid=None)
            self._say(queued, text)
        elif attachment.type == "instructions" and isinstance(attachment.files, list):
            files = [each for each in attachment.files if isinstance(each, dict)]
            data = {
                "files": [each.get("path") for each in files],
                "lessons": " ".join(_LESSON_TAG.findall(str(files))),
            }
            common = self._common(line, "note")
            self.events.append(Note(topic="instructions", actor=Actor.SYSTEM, data=data, **common))
