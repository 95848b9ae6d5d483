"""Reads pi's sessions. Each is a tree of entries, and a fork copies them with their ids."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from woodshed.core.events import COMMAND, REWOUND, Action, Actor, Note, Status, Usage
from woodshed.core.machine import Machine
from woodshed.core.records import fingerprint
from woodshed.core.sources import Batch
from woodshed.integrations.agents import calls
from woodshed.integrations.agents.json_records import RecordReader, RecordState, new_run
from woodshed.integrations.agents.jsonl import leading_records
from woodshed.integrations.nodes import Node

NAME = "pi"

_ACTIONS = {"find": Action.SEARCH, "powershell": Action.SHELL}
_ENDING = re.compile(
    r"\s*Command (?:exited with code (?P<code>-?\d{1,10})|(?P<timeout>timed out .*)|aborted)\Z"
)
_SKILL = re.compile(r'<skill name="([^"\n]+)"[^\n]*>.*?</skill>', re.DOTALL)
_MAX_TURNS = 100


class PiSource:
    name = NAME

    def locations(self, machine: Machine) -> list[Path]:
        if named := machine.environment.get("PI_CODING_AGENT_SESSION_DIR"):
            return [machine.cwd / named]
        return [machine.folder("PI_CODING_AGENT_DIR", ".pi/agent") / "sessions"]

    def recognises(self, path: Path, head: bytes) -> bool:
        return any(
            record.get("type") == "session" and record.keys() >= {"id", "cwd", "timestamp"}
            for record in leading_records(head, limit=3)
        )

    def read(self, path: Path, cursor: bytes | None) -> Iterator[Batch]:
        return _Reader(path, cursor).batches()


class _State(RecordState, kw_only=True):
    turns: list[tuple[str, str]] = msgspec.field(default_factory=list)
    """The latest prompts that stand: the entry that each follows, and its event."""


class _Reader(RecordReader):
    state_type = _State
    state: _State
    actions = _ACTIONS

    def record(self, record: Node) -> None:
        kind, message, when = record["type"].text, record["message"], record["timestamp"]
        key = self.timed_key(record["id"], when)
        if kind == "session" and record["id"].text:
            self.begin(new_run(NAME, record["id"].text, {}, folder=record["cwd"].text))
        elif not self.run:
            return
        elif kind == "compaction":
            self.events.append(Note(topic="compaction", **self.common("note", key, when)))
        elif message["role"].text == "user":
            self._user(key, when, message["content"].content, record["parentId"].text)
        elif message["role"].text == "assistant":
            self._assistant(key, when, message)
        elif message["role"].text == "toolResult":
            call_id = message["toolCallId"].text
            if call := self.state.waiting.get(call_id):
                self.finish(call_id, when, _result(call.action, message))

    def _user(self, key: str, when: Node, text: str, after: str) -> None:
        if skill := _SKILL.match(text):
            text, fields = text[skill.end() :].strip(), self.common("command", key, when)
            data = {"name": skill[1]}
            self.events.append(
                Note(topic=COMMAND, actor=Actor.USER, text=text, data=data, **fields)
            )
            text = f"/skill:{skill[1]} {text}"
        self.prompt(key, when, text, typed=not skill)
        # A second prompt from one point of the tree takes back all since the first.
        turns, point = self.state.turns, after and fingerprint(after)
        event = self.common("message", key)["id"]
        points = [each for each, _ in turns]
        kept = points.index(point) if point and point in points else len(turns)
        self.events += [
            Note(topic=REWOUND, actor=Actor.SYSTEM, id=each, run=self.run)
            for _, each in turns[kept:]
            if each != event
        ]
        self.state.turns = [*turns[:kept], (point, event)][-_MAX_TURNS:]

    def _assistant(self, key: str, when: Node, message: Node) -> None:
        self.say(key, when, Actor.AGENT, message["content"].content)
        made = []
        for index, block in enumerate(message["content"]):
            if block["type"].text == "toolCall":
                own = fingerprint(key, index, length=16)
                made.append(self.call(own, when, block["name"].text, block["arguments"]))
                self.wait(block["id"].text, made[-1])
        if used := message["usage"]:
            usage = Usage(
                input_tokens=used["input"].count,
                output_tokens=used["output"].count,
                cache_read_tokens=used["cacheRead"].count,
                cache_write_tokens=used["cacheWrite"].count,
            )
            self.respond(key, when, usage, message["model"].text, made)
        if message["stopReason"].text == "aborted":
            self.interrupt(key, when)


def _result(action: Action, message: Node) -> dict[str, Any]:
    text, shell = message["content"].content, action is Action.SHELL
    if not message["isError"]:
        return calls.result(text, 0 if shell else None)
    if text == "Operation aborted":
        return {"status": Status.INTERRUPTED}
    ending = _ENDING.search(text, max(len(text) - 200, 0)) if shell else None
    if not ending:
        return calls.result(text, failed=True)
    if ending["code"]:
        output = text[: ending.start()].removeprefix("(no output)")
        return calls.result(output, int(ending["code"]), failed=True)
    return {"status": Status.TIMEOUT if ending["timeout"] else Status.INTERRUPTED, "output": text}
