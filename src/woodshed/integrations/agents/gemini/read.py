"""Reads Gemini CLI's chats, as one JSON document or as the lines that newer versions write."""

import hashlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from woodshed.core.errors import WoodshedError
from woodshed.core.events import Action, Actor, Status, ToolCall
from woodshed.core.machine import Machine
from woodshed.core.records import fingerprint
from woodshed.core.runs import run_id
from woodshed.core.sources import Batch
from woodshed.integrations.agents import calls
from woodshed.integrations.agents.json_records import RecordReader, load_document, new_run
from woodshed.integrations.agents.outline import outline
from woodshed.integrations.nodes import Node

NAME = "gemini"

_INJECTED = re.compile(r"<(?:session_context|state_snapshot|hook_context)>|System: |/\w+(?:\s|$)")
_ATTACHED = "--- Content from referenced files ---"
_EXIT_CODE = re.compile(r"^Exit Code: (-?\d{1,10})\b", re.MULTILINE)
_FRAME = re.compile(
    r"\A(?:Command: (?s:.*?)\nDirectory: .*\n)?Output: (?:\(empty\))?"
    r"|\n(?:Error: \(none\)|(?:Exit Code|Signal|Background PIDs|Process Group PGID): .*)"
)


def config_folder(machine: Machine) -> Path:
    return machine.folder("GEMINI_CLI_HOME", "") / ".gemini"


class GeminiSource:
    name = NAME

    def locations(self, machine: Machine) -> list[Path]:
        # Only the chats: beside them are tool outputs, checkpoints and downloaded programs.
        projects = config_folder(machine) / "tmp"
        return sorted(projects.glob("*/chats")) or [projects]

    def recognises(self, path: Path, head: bytes) -> bool:
        keys = outline(head)
        started = b"projectHash" in keys or b"startTime" in keys
        return started and (b"sessionId" in keys or b"messages.content" in keys)

    def read(self, path: Path, cursor: bytes | None) -> Iterator[Batch]:
        return _Reader(path, cursor).batches()


class _Reader(RecordReader):
    def record(self, record: Node) -> None:
        if session := record["sessionId"].text:
            above = self.path.parent
            parent = run_id(NAME, above.name) if above.parent.name == "chats" else None
            folder = _folder(self.path, record["projectHash"].text)
            self.begin(new_run(NAME, session, {}, parent=parent, folder=folder))
        messages = [*record["messages"], *record["$set"]["messages"]]
        for message in messages or [record] * bool(record["type"]):
            if self.run:
                self._message(message)
            elif message["content"]:
                self.problems.append("messages without a sessionId")

    def _message(self, message: Node) -> None:
        key = message["id"].text or fingerprint(self.run, message.value, length=16)
        when, text = message["timestamp"], message["content"].content
        if message["type"].text == "user":
            typed = (message["displayContent"].content or text).partition(_ATTACHED)[0]
            if _INJECTED.match(typed.lstrip()):
                self.say(key, when, Actor.SYSTEM, typed)
            else:
                self.prompt(key, when, typed, typed=not self.runs[self.run].parent)
        elif message["type"].text == "gemini":
            made = [self._call(each, when) for each in message["toolCalls"] if each["name"]]
            self.say(key, when, Actor.AGENT, text)
            if tokens := message["tokens"]:
                output = (tokens["output"].count or 0) + (tokens["thoughts"].count or 0)
                cached = tokens["cached"].count or 0
                usage = calls.usage_of_prompt(tokens["input"].count, output, cached, 0)
                self.respond(key, when, usage, message["model"].text, made)
            self.events += made
        elif text.startswith("Request cancelled"):
            self.interrupt(key, when)

    def _call(self, call: Node, when: Node) -> ToolCall:
        key = call["id"].text or fingerprint(self.run, when.text, call["args"].value, length=16)
        made = self.call(key, when, call["name"].text, call["args"])
        return replace(made, **_result(made.action, call))


def _result(action: Action, call: Node) -> dict[str, Any]:
    status = call["status"].text
    if status == "cancelled":
        return {"status": Status.REJECTED}
    if status not in ("success", "error"):
        return {}
    responses = (part["functionResponse"]["response"] for part in call["result"])
    text = "\n".join(each.any_of("error", "output").shown for each in responses)
    text = text.removeprefix("<untrusted_context>\n").removesuffix("\n</untrusted_context>")
    if action is not Action.SHELL:
        return calls.result(text, failed=status == "error")
    # A command that failed still has the status `success`. Newer versions leave out exit code 0.
    stated = _EXIT_CODE.findall(text)
    ran = status == "success" and text.startswith("Output: ") and "\nSignal: " not in text
    exit_code = int(stated[-1]) if stated else 0 if ran else None
    return calls.result(_FRAME.sub("", text), exit_code, failed=status == "error")


def _folder(path: Path, project_hash: str) -> str | None:
    """A chat holds only the SHA-256 of its folder. Two files near it may have the name."""
    project = next((each.parent for each in path.parents[:2] if each.name == "chats"), None)
    if project is None:
        return None
    try:
        return (project / ".project_root").read_text("utf-8-sig", "replace").strip()
    except OSError:
        pass
    try:
        known = load_document(project.parent.parent / "projects.json")["projects"].fields
    except (OSError, WoodshedError):
        return None
    hashes = {hashlib.sha256(folder.encode()).hexdigest(): folder for folder in known}
    return hashes.get(project_hash)
