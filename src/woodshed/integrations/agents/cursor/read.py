"""Reads Cursor: its transcripts, which hold no results, and the editor's database, which does.

One conversation may be in both, and a transcript has no ids. So in both an event is known by what
it says and by how often that has come before.
"""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta, timezone
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from woodshed.core.events import Action, Actor, Status, ToolCall, Usage
from woodshed.core.machine import Machine
from woodshed.core.records import fingerprint
from woodshed.core.runs import run_id
from woodshed.core.sources import Batch
from woodshed.integrations.agents import calls
from woodshed.integrations.agents.cursor import database
from woodshed.integrations.agents.json_records import RecordReader, RecordState, new_run
from woodshed.integrations.agents.jsonl import leading_records
from woodshed.integrations.agents.transcript_files import head_of
from woodshed.integrations.nodes import Node
from woodshed.integrations.sqlite_files import MAGIC

NAME = "cursor"

_TOOLS = {
    Action.SHELL: "run_terminal_command_v2",
    Action.READ: "readfile read_file_v2",
    Action.SEARCH: "rg ripgrep_raw_search glob_file_search list_dir_v2 codebase_search"
    " semanticsearch semantic_search_full",
    Action.EDIT: "strreplace search_replace edit_file_v2 applypatch delete delete_file",
}
_ACTIONS = {tool: action for action, tools in _TOOLS.items() for tool in tools.split()}
_PATH_ARGUMENTS = ("targetFile", "target_file", "relativeWorkspacePath")
_QUERY = re.compile(r"<user_query>(.*?)(?:</user_query>|\Z)", re.DOTALL)
_TIME = re.compile(r"<timestamp>\w+, ([^(<]+) \(UTC(?:([+-])(\d\d?)(?::(\d\d))?)?\)")
# What the editor asks in the user's name.
_INJECTED = re.compile(r"<[a-z]+(?:_[a-z]+)+[ >]|Briefly inform the user about the task result")


class CursorSource:
    name = NAME

    def locations(self, machine: Machine) -> list[Path]:
        settings = (
            machine.home / "Library/Application Support",
            machine.folder("APPDATA", "AppData/Roaming"),
            machine.folder("XDG_CONFIG_HOME", ".config"),
        )
        databases = (each / "Cursor/User/globalStorage/state.vscdb" for each in settings)
        transcripts = sorted(machine.home.glob(".cursor/projects/*/agent-transcripts"))
        return [*filter(Path.exists, databases), *transcripts]

    def recognises(self, path: Path, head: bytes) -> bool:
        if head.startswith(MAGIC):
            return database.has_conversations(path)
        return any(
            record.get("role") in ("user", "assistant")
            and "type" not in record
            and Node(record)["message"]["content"].first["type"].text
            for record in leading_records(head, limit=3)
        )

    def read(self, path: Path, cursor: bytes | None) -> Iterator[Batch]:
        if head_of(path, len(MAGIC)) == MAGIC:
            return _Reader(path, None).database(cursor)
        return _Reader(path, cursor).batches()


class _State(RecordState, kw_only=True):
    asked_at: str | None = None
    """A transcript has the time of prompts only. What follows one is given its time."""


class _Reader(RecordReader):
    state_type = _State
    state: _State
    actions = _ACTIONS

    def record(self, record: Node) -> None:
        if not self.run:
            above = self.path.parent
            parent = run_id(NAME, above.parent.name) if above.name == "subagents" else None
            session = self.path.name.partition(".")[0]
            self.begin(new_run(NAME, session, {}, parent=parent, folder=_folder(self.path)))
        content = record["message"]["content"]
        text, when = content.content, Node(self.state.asked_at)
        if record["role"].text == "user":
            if at := _time_in(text):
                if self._repeats("sent", text):
                    return  # After a summary, the last prompt is written again.
                self.state.asked_at = at
            self._user(Node(self.state.asked_at), text)
        elif record["role"].text == "assistant":
            self._reply(when, text)
            uses = (block for block in content if block["type"].text == "tool_use")
            self.events += [self._call(when, use["name"].text, use["input"]) for use in uses]
        elif record["type"].text == "turn_ended" and record["status"].text == "aborted":
            self.interrupt(self._key("aborted"), when)

    def database(self, cursor: bytes | None) -> Iterator[Batch]:
        """The cursor has the version of each conversation that was read."""
        versions = msgspec.msgpack.decode(cursor, type=dict[str, str]) if cursor else {}
        for talk in database.conversations(self.path, versions, self.problems):
            parent = talk.parent and run_id(NAME, talk.parent)
            self.state = _State()
            self.begin(new_run(NAME, talk.id, {}, parent=parent, folder=talk.folder))
            for bubble in talk.bubbles:
                self._bubble(bubble, bubble["createdAt"] or talk.started)
            versions[talk.id] = talk.version
            if self.is_full:
                yield self.rows_read(versions)
        yield self.rows_read(versions)

    def _bubble(self, bubble: Node, when: Node) -> None:
        if bubble["type"].integer == 1:
            self._user(when, bubble["text"].text)
            return
        self._reply(when, bubble["text"].text)
        tool, used, made = bubble["toolFormerData"], bubble["tokenCount"], []
        if tool["name"].text:
            given = tool["params"].decoded.fields | tool["rawArgs"].decoded.fields
            call = self._call(when, tool["name"].text, Node(given))
            made.append(replace(call, **_result(call.action, tool)))
        if used["inputTokens"].count or used["outputTokens"].count:
            usage = Usage(
                input_tokens=used["inputTokens"].count, output_tokens=used["outputTokens"].count
            )
            model = bubble["modelInfo"]["modelName"].text
            self.respond(self._key("response"), when, usage, model, made)
        self.events += made

    def _user(self, when: Node, text: str) -> None:
        said = ((query := _QUERY.search(text)) and query[1].strip()) or text.strip()
        if _INJECTED.match(said):
            self.say(self._key("user", said), when, Actor.SYSTEM, said)
        else:
            self.prompt(self._key("user", said), when, said, typed=not self.runs[self.run].parent)

    def _reply(self, when: Node, text: str) -> None:
        if text := text.strip():
            self.say(self._key("reply", text), when, Actor.AGENT, text)

    def _call(self, when: Node, tool: str, given: Node) -> ToolCall:
        call = self.call("", when, tool, given)
        paths = call.paths or tuple(filter(None, [given.any_of(*_PATH_ARGUMENTS).text]))
        on_file = paths and call.action in (Action.READ, Action.EDIT)
        subject = re.split(r"[/\\]", paths[0])[-1] if on_file else call.command
        own = self.common("call", self._key(call.action, subject))["id"]
        folder = given.any_of("working_directory", "cwd").text or None
        return replace(call, id=own, paths=paths, folder=folder)

    def _key(self, *said: object) -> str:
        return fingerprint(self.run, said, self._repeats(*said), length=16)

    def _repeats(self, *said: object) -> int:
        key = fingerprint(said)
        self.state.seen[key] = self.state.seen.get(key, -1) + 1
        return self.state.seen[key]


def _result(action: Action, tool: Node) -> dict[str, Any]:
    """A command that failed, and one that the user refused, are both `completed`."""
    status, verdict = tool["status"].text, tool["additionalData"]["status"].text
    result, error = tool["result"].decoded, tool["error"].decoded
    if "rejected" in (verdict, tool["userDecision"].text) or result["rejected"]:
        return {"status": Status.REJECTED}
    if "cancelled" in (status, verdict):
        return {"status": Status.INTERRUPTED}
    if status not in ("completed", "error"):
        return {}
    failed = "error" in (status, verdict)
    message = error.any_of("modelVisibleErrorMessage", "clientVisibleErrorMessage").text
    if action is not Action.SHELL:
        return calls.result(message or error.text or tool["result"].shown, failed=failed)
    output = message or result["output"].text or result.text
    exit_code = result.any_of("exitCodeV2", "exitCode").integer
    if exit_code is None:
        return calls.result_in_text(action, output, failed)
    return calls.result(output, exit_code, failed)


def _time_in(prompt: str) -> str | None:
    if not (found := _TIME.search(prompt)):
        return None
    offset = timedelta(hours=int(found[3] or 0), minutes=int(found[4] or 0))
    with suppress(ValueError):
        zone = timezone(-offset if found[2] == "-" else offset)
        return datetime.strptime(found[1], "%b %d, %Y, %I:%M %p").replace(tzinfo=zone).isoformat()
    return None


def _folder(path: Path) -> str | None:
    """A transcript's place names its project's folder, with a dash for all that is no letter."""
    above = next((each.parent for each in path.parents if each.name == "agent-transcripts"), None)
    if above is None:
        return None
    drive, _, rest = above.name.partition("-")
    start, slug = (f"{drive.upper()}:\\", rest) if os.name == "nt" else ("/", above.name)
    return _unslug(Path(start), _slug(slug))


def _unslug(folder: Path, slug: str) -> str | None:
    if not slug:
        return str(folder)
    with suppress(OSError):
        for child in sorted(folder.iterdir()):
            name = _slug(child.name)
            fits = name and f"{slug}-".startswith(f"{name}-") and child.is_dir()
            if fits and (found := _unslug(child, slug[len(name) + 1 :])):
                return found
    return None


def _slug(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9]+", "-", name).strip("-")
