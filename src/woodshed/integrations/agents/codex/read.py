"""Reads Codex's rollout files."""

import re
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import msgspec
from msgspec.structs import replace

from woodshed.core.events import (
    COMMAND,
    REWOUND,
    Action,
    Actor,
    Message,
    ModelCall,
    Note,
    Status,
    ToolCall,
    Usage,
    event_id,
    is_unique,
)
from woodshed.core.excerpts import safe_call, safe_run, safe_value
from woodshed.core.machine import Machine
from woodshed.core.records import fingerprint, parse_time
from woodshed.core.runs import Run, run_id
from woodshed.core.sources import Batch
from woodshed.integrations.agents.codex import tools
from woodshed.integrations.agents.codex.family import Families
from woodshed.integrations.agents.codex.records import (
    Execution,
    Line,
    Payload,
    TokenInfo,
    Tokens,
    dig,
    texts,
)
from woodshed.integrations.agents.jsonl import LineReader, ReaderState, leading_records
from woodshed.integrations.agents.wrappers import own_words

NAME = "codex"

_ENVELOPES = ("session_meta", "turn_context", "response_item", "event_msg")
_CALLS = ("function_call", "custom_tool_call", "local_shell_call", "tool_search_call")
_INJECTED = re.compile(r"# AGENTS\.md instructions|<[a-z]+(?:[_ ][a-z]+)+[ >]|<skill>|</?image\b")
_IDE_REQUEST = "## My request for Codex:"
_REQUEST = re.compile(r"^## My request(?: for Codex)?:", re.MULTILINE)
_SKILL = re.compile(r"\s*<skill>\s*<name>([^<\n]+)</name>")
_PLAN = re.compile(r"PLEASE IMPLEMENT THIS PLAN:\s*")
_MAX_PROCESSES = 50
_MAX_TURNS = 100


class CodexSource:
    name = NAME

    def __init__(self) -> None:
        self._families = Families()

    def locations(self, machine: Machine) -> list[Path]:
        home = machine.folder("CODEX_HOME", ".codex")
        return [home / "sessions", home / "archived_sessions"]

    def recognises(self, path: Path, head: bytes) -> bool:
        return any(
            (record.get("type") in _ENVELOPES and isinstance(record.get("payload"), dict))
            or record.get("record_type") == "state"
            or record.keys() >= {"id", "timestamp", "instructions"}
            for record in leading_records(head, limit=20)
        ) or bool(re.match(rb'\{"timestamp": ?"[^"]+", ?"type": ?"session_meta"', head))

    def read(self, path: Path, cursor: bytes | None) -> Iterator[Batch]:
        return _Reader(path, cursor, self._families).batches()


class _State(ReaderState, kw_only=True):
    run: Run | None = None
    housekeeping: bool = False
    typed: bool = True
    """A person writes the prompts: neither a script nor a parent agent."""
    turns: list[tuple[str, datetime | None]] = msgspec.field(default_factory=list)
    """The latest prompts that the user has not taken back."""
    short_ids: dict[str, int] = msgspec.field(default_factory=dict)
    family: str = ""
    folder: str | None = None
    model: str | None = None
    turn: str | None = None
    messages: int = 0
    total: Tokens | None = None
    called: list[str] = msgspec.field(default_factory=list)
    """The tools called since the last token count, which comes after its calls."""
    processes: dict[str, ToolCall] = msgspec.field(default_factory=dict)
    """Commands that outlived their call, by the id that later calls poll."""


class _Reader(LineReader[Line, _State]):
    decoder = msgspec.json.Decoder(Line)
    state_type = _State

    def __init__(self, path: Path, cursor: bytes | None, families: Families) -> None:
        super().__init__(path, cursor)
        self._families = families
        self._at: datetime | None = None

    def needs(self, line: dict[str, Any]) -> bool:
        return line.get("type") in _ENVELOPES[:3] or dig(line, "payload", "type") == "token_count"

    def take(self, line: Line) -> None:
        state, payload = self.state, line.payload or line
        self._at = parse_time(line.timestamp)
        state.run = state.run or self._start(line, payload)
        if state.housekeeping:
            return
        self.runs[state.run.id] = state.run
        if line.type == "turn_context" or payload.type == "task_started":
            state.turn = payload.turn_id or state.turn
            state.folder = safe_value(payload.cwd) or state.folder
            state.model = safe_value(payload.model) or state.model
        elif line.type == "compacted":
            self.events.append(
                Note(topic="compaction", **self._common("compaction", state.messages))
            )
        elif line.type == "event_msg":
            self._event(payload)
        elif payload.type == "message":
            self._message(payload)
        elif payload.type in _CALLS and (call_id := payload.call_id or payload.id):
            self._call(payload, call_id)
        elif payload.type.endswith("_output") and payload.call_id in state.waiting:
            self._result(state.waiting.pop(payload.call_id), texts(payload.output))

    def _start(self, line: Line, payload: Payload) -> Run:
        """From the first header only. Later ones repeat it, or belong to a replayed parent."""
        meta = payload if line.type in ("session_meta", "") else Payload()
        native_id = meta.id or self.path.name.partition(".")[0]
        origin = meta.forked_from_id or meta.parent_thread
        family = self._families.first_ancestor(origin, self.path) if origin else native_id
        self.state.family, self.state.folder = fingerprint(family), safe_value(meta.cwd)
        self.state.housekeeping = meta.is_housekeeping
        self.state.typed = meta.source != "exec" and not dig(meta.source, "subagent")
        context = {
            "client_version": meta.cli_version,
            "branch": dig(meta.git, "branch"),
            "headless": "yes" if meta.source == "exec" else None,
        }
        remote = dig(meta.git, "repository_url")
        run = Run(
            id=run_id(NAME, native_id),
            source=NAME,
            native_id=native_id,
            parent=run_id(NAME, meta.parent_thread) if meta.parent_thread else None,
            folder=meta.cwd,
            remote=remote if isinstance(remote, str) else None,
            context={name: value for name, value in context.items() if isinstance(value, str)},
        )
        return safe_run(run)

    def _common(self, *identity: object) -> dict[str, Any]:
        return {
            "id": fingerprint(self.state.family, *identity, length=16),
            "run": self.state.run.id if self.state.run else "",
            "at": self._at,
            "pointer": self.pointer,
        }

    def _event(self, payload: Payload) -> None:
        waiting = self.state.waiting
        if payload.type == "token_count" and payload.info:
            self._tokens(payload.info)
        elif payload.type == "turn_aborted":
            common = self._common("aborted", payload.turn_id or self.state.messages)
            status = Status.INTERRUPTED
            self.events.append(
                Note(topic="interruption", actor=Actor.USER, status=status, **common)
            )
        elif payload.type == "thread_rolled_back" and payload.num_turns:
            turns, run = self.state.turns, self._common()["run"]
            self.events += [
                Note(topic=REWOUND, actor=Actor.SYSTEM, id=event, run=run, at=at)
                for event, at in turns[-payload.num_turns :]
            ]
            del turns[-payload.num_turns :]
        elif payload.type == "mcp_tool_call_end" and payload.call_id in waiting:
            if dig(payload.result, "Err") is not None or dig(payload.result, "Ok", "isError"):
                waiting[payload.call_id] = replace(waiting[payload.call_id], status=Status.FAILURE)
        elif payload.item and payload.item.type == "CommandExecution":
            self._execution(payload.item)

    def _tokens(self, info: TokenInfo) -> None:
        state, last = self.state, info.last_token_usage
        repeated = state.total is not None and info.total_token_usage == state.total
        state.total = info.total_token_usage
        if last is None or repeated:
            return
        usage = Usage(
            input_tokens=max(last.input_tokens - last.cached_input_tokens, 0),
            output_tokens=last.output_tokens,
            cache_read_tokens=last.cached_input_tokens,
            cache_write_tokens=0,
        )
        common = self._common("usage", state.total or state.line, last)
        called, state.called = tuple(state.called), []
        self.events.append(ModelCall(usage=usage, model=state.model, tools=called, **common))

    def _message(self, payload: Payload) -> None:
        state, blocks = self.state, texts(payload.content)
        state.messages += 1
        turn = state.turn or state.messages
        if payload.role == "assistant":
            text = "\n".join(blocks)
            self.events.append(Message(text=text, **self._common("message", turn, text)))
        elif payload.role == "user":
            typed = [text for text in blocks if not _INJECTED.match(text.lstrip())]
            # An app around Codex may put its own instructions before the person's words.
            unwrapped = (own_words(text) for text in blocks if text.lstrip().startswith("<system"))
            if typed := typed or [*filter(None, unwrapped)]:
                self._prompt("\n".join(typed).rpartition(_IDE_REQUEST)[2].strip(), turn)
            for skill in filter(None, map(_SKILL.match, blocks)) if state.typed else ():
                common, data = self._common("skill", turn, skill[1]), {"name": skill[1]}
                self.events.append(Note(topic=COMMAND, actor=Actor.USER, data=data, **common))

    def _prompt(self, text: str, turn: object) -> None:
        state, common = self.state, self._common("message", turn, text)
        said = own_words(_REQUEST.split(text)[-1])
        plan = _PLAN.match(said)
        actor = Actor.USER if said and state.typed and not plan else Actor.SYSTEM
        request = bool(said) and actor is Actor.SYSTEM
        said = said[plan.end() :] if plan else said
        self.events.append(Message(text=said or text, actor=actor, request=request, **common))
        state.turns = [*state.turns[-_MAX_TURNS:], (common["id"], self._at)]

    def _call(self, payload: Payload, call_id: str) -> None:
        state, fields = self.state, tools.call_fields(payload)
        workdir = fields["arguments"].pop("workdir", None)
        folder = workdir if isinstance(workdir, str) and workdir else state.folder
        common = self._common()
        common["id"] = event_id("call", call_id, state.family)
        if not is_unique(call_id):  # Scrubbing, and some model servers, give many calls one id.
            key = fingerprint(call_id)
            if repeats := state.short_ids.get(key, 0):
                common["id"] = fingerprint(common["id"], repeats, length=16)
            state.short_ids[key] = repeats + 1
        call = ToolCall(folder=folder, **common, **fields)
        if origin := state.processes.get(_polled(call)):
            call = replace(call, action=origin.action, command=origin.command, folder=origin.folder)
        state.waiting[call_id] = call
        state.called = [*state.called[-50:], safe_value(call.tool)]

    def _execution(self, item: Execution) -> None:
        """A script's commands are reported apart from it, under ids that no call has."""
        scripts = [key for key, call in self.state.waiting.items() if call.tool in ("exec", "wait")]
        if scripts and item.exit_code is not None and str(item.id) not in self.state.waiting:
            call = self.state.waiting[scripts[-1]]
            part = _part(
                call, tools.script_of(item.command), item.exit_code, item.aggregated_output
            )
            if isinstance(item.cwd, str):
                folder = re.sub(r"^file://(?:/(?=[A-Za-z]:))?", "", unquote(item.cwd))
                part = replace(part, folder=folder)
            self.state.waiting[scripts[-1]] = replace(call, parts=(*call.parts, part))

    def _result(self, call: ToolCall, blocks: list[str]) -> None:
        fields, process = tools.result_fields("".join(blocks))
        if call.status is Status.FAILURE:
            fields["status"] = Status.FAILURE
        fields["output_chars"] = len(fields["output"])
        if origin := self.state.processes.pop(_polled(call), None):
            fields["output"] = (origin.output or "") + fields["output"]
        seconds = (self._at - call.at).total_seconds() if self._at and call.at else None
        call = replace(call, seconds=seconds, **fields)
        if call.tool in ("exec", "wait") and not call.rejected:
            call = _with_parts(call, blocks)
        if process:
            kept = list(self.state.processes.items())[-_MAX_PROCESSES:]
            kind = "cell" if call.tool in ("exec", "wait") else "session"
            self.state.processes = dict(kept) | {f"{kind} {process}": safe_call(call)}
        self.events.append(call)


def _polled(call: ToolCall) -> str:
    if call.tool == "wait":
        return f"cell {call.arguments.get('cell_id')}"
    return f"session {call.arguments.get('session_id')}" if call.tool == "write_stdin" else ""


def _part(call: ToolCall, command: str | None, exit_code: int, output: str | None) -> ToolCall:
    status = Status.FAILURE if exit_code else Status.SUCCESS
    known = replace(call, action=Action.SHELL, command=command, parts=(), running=False)
    return replace(known, status=status, exit_code=exit_code, output=output, output_chars=None)


def _with_parts(call: ToolCall, blocks: list[str]) -> ToolCall:
    """A script "completes" whatever its commands did. It failed if one of them did."""
    parts = call.parts
    if not parts and call.command and (printed := tools.printed_results(blocks)):
        exit_code = next((code for code, _ in printed if code), 0)
        parts = (_part(call, call.command, exit_code, "\n".join(text for _, text in printed)),)
    if not parts:
        return call
    telling = next((part for part in parts if part.failed), parts[-1])
    return replace(
        call,
        action=Action.SHELL,
        command="\n".join(part.command or "" for part in parts),
        folder=telling.folder,
        status=call.status if call.failed else telling.status,
        exit_code=telling.exit_code,
        output=call.output if call.failed else telling.output,
        parts=parts if len(parts) > 1 else (),
    )
