"""Reads SWE-agent's `.traj` files. They keep no exit status, so a failure is known by its text."""

import re
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from woodshed.core.events import Action, Actor, Status, ToolCall, Usage
from woodshed.core.machine import Machine
from woodshed.core.records import fingerprint
from woodshed.core.sources import Batch
from woodshed.integrations.agents import calls
from woodshed.integrations.agents.json_records import RecordReader, new_run
from woodshed.integrations.agents.outline import outline
from woodshed.integrations.agents.wrappers import task_in
from woodshed.integrations.nodes import Node

NAME = "swe-agent"

_OWN_TOOLS = {
    **dict.fromkeys(("open", "goto", "scroll_up", "scroll_down", "filemap"), Action.READ),
    **dict.fromkeys(("find_file", "search_dir", "search_file"), Action.SEARCH),
    **dict.fromkeys(("create", "edit", "insert", "str_replace_editor"), Action.EDIT),
    "submit": Action.OTHER,
}
_REFUSED = re.compile(
    r"\s*(?:Your proposed edit has introduced new syntax error|Your bash command contained syntax"
    r"|Your edit was not applied|No replacement was performed|No file open|Interactive operation"
    r"|(?:File|Directory) \S+ not found|Error: File |The path \S+ does not exist)"
)
_TIMEOUT = re.compile(r"EXECUTION TIMED OUT|was cancelled because it took more than")


class SweAgentSource:
    name = NAME

    def locations(self, machine: Machine) -> list[Path]:
        return []

    def recognises(self, path: Path, head: bytes) -> bool:
        keys = outline(head)
        chat = b"environment" in keys and b"history.role" in keys
        return chat or {b"trajectory.action", b"trajectory.observation"} <= keys.keys()

    def read(self, path: Path, cursor: bytes | None) -> Iterator[Batch]:
        return _Reader(path, cursor).batches()


class _Reader(RecordReader):
    def record(self, record: Node) -> None:
        steps = [step for step in record["trajectory"] if step["action"].text.strip()]
        if not steps:
            return
        asked = (each for each in record["history"] if each["role"].text == "user")
        task = next((each["content"].content for each in asked if not each["is_demo"]), "")
        # There is no id. The task and the first step stay the same while the file grows.
        first = steps[0]
        opening = [first[name].value for name in ("response", "observation", "execution_time")]
        folder = first["state"].decoded["working_dir"].text
        self.begin(new_run(NAME, fingerprint(task, opening), {}, folder=folder))
        self.prompt("task", None, task_in(task), typed=False)
        key = self.run
        for step in steps:
            key = fingerprint(key, step["action"].text, length=16)
            self.say(key, None, Actor.AGENT, step["thought"].text)
            self.events.append(self._step(key, step))
        stats = record["info"]["model_stats"]
        sent, received = stats["tokens_sent"].count, stats["tokens_received"].count
        if sent or received:  # A replayed demonstration has zeros.
            self.respond("total", None, Usage(input_tokens=sent, output_tokens=received), "", [])

    def _step(self, key: str, step: Node) -> ToolCall:
        text, output = step["action"].text.strip(), step["observation"].text
        words = text.split(None, 3)
        action = _OWN_TOOLS.get(words[0], Action.SHELL)
        if action is Action.SHELL:
            call = self.call(key, None, "bash", Node({"command": text}))
        else:
            path = step["state"].decoded["open_file"].text
            if words[0] == "str_replace_editor" and len(words) > 2:
                path, action = words[2], Action.READ if words[1] == "view" else action
            known = {"path": path} if path != "n/a" and action is not Action.SEARCH else {}
            call = self.call(key, None, words[0], Node({"input": text} | known))
        result = calls.result_in_text(action, output, failed=bool(_REFUSED.match(output)))
        if action is Action.SHELL and _TIMEOUT.search(output):
            result["status"] = Status.TIMEOUT
        took = step["execution_time"].value
        seconds = took if isinstance(took, float) else None
        return replace(call, action=action, seconds=seconds, **result)
