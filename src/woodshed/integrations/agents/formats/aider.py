"""Reads aider's chat history: Markdown, with many runs in one file and no ids."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from woodshed.core.events import (
    Action,
    Actor,
    Event,
    Message,
    ModelCall,
    Note,
    Status,
    ToolCall,
    event_id,
)
from woodshed.core.machine import Machine
from woodshed.core.records import fingerprint, parse_time
from woodshed.core.sources import Batch
from woodshed.integrations.agents import calls
from woodshed.integrations.agents.json_records import new_run
from woodshed.integrations.agents.jsonl import MAX_LINE_BYTES
from woodshed.integrations.agents.transcript_files import open_transcript

NAME = "aider"

_FILE_NAME = ".aider.chat.history.md"
_HEADER = "# aider chat started at "
_TOKENS = re.compile(r"(\d{1,9}(?:\.\d+)?)([kM]?) (sent|received|cache write|cache hit)")
_UNITS = {"": 1, "k": 1000, "M": 1_000_000}
_MODEL = re.compile(r"(?:Main model|Model): (\S+)")
_DECLINED = re.compile(r"Run shell commands?\? .*\]: [nsd]\w*$")
_UNMATCHED = re.compile(r"failed to exactly match lines in (\S.*)")

_Line = tuple[int, str]


class AiderSource:
    name = NAME

    def locations(self, machine: Machine) -> list[Path]:
        folders = (machine.cwd, *machine.cwd.parents)
        root = next((folder for folder in folders if (folder / ".git").exists()), machine.cwd)
        return [root / (machine.environment.get("AIDER_CHAT_HISTORY_FILE") or _FILE_NAME)]

    def recognises(self, path: Path, head: bytes) -> bool:
        return head[:100].lstrip().startswith(_HEADER.encode())

    def read(self, path: Path, cursor: bytes | None) -> Iterator[Batch]:
        lines: list[_Line] = []
        problems = []
        with open_transcript(path) as (content, file):
            for number, raw in enumerate(iter(lambda: content.readline(MAX_LINE_BYTES), b""), 1):
                text = raw.decode("utf-8-sig", "replace").rstrip()
                # aider ends its own lines with two spaces, so such a line is whole.
                if not raw.endswith((b"\n", b"  ")):
                    problems.append(f"line {number}: unfinished; it is read when the file grows")
                    continue
                if text.startswith(_HEADER) and lines:
                    yield _Chat(path, lines).batch([], file.tell())
                    lines = []
                if lines or text.startswith(_HEADER):
                    lines.append((number, text))
            yield _Chat(path, lines).batch(problems, file.tell())


class _Chat:
    """One run: the lines from one header to the next."""

    def __init__(self, path: Path, lines: list[_Line]) -> None:
        self._path, self._lines = path, lines
        self._started = lines[0][1].removeprefix(_HEADER) if lines else ""
        self._prompt = next((text for _, text in lines if text.startswith("#### ")), "")
        folder = str(path.parent) if path.name == _FILE_NAME else None
        native_id = f"{self._started} {fingerprint(self._prompt, length=6)}"
        self._run = new_run(NAME, native_id, {}, folder=folder)
        self._model: str | None = None

    def batch(self, problems: list[str], bytes_read: int) -> Batch:
        events = list(self._events()) if self._prompt else []
        return Batch(runs=[self._run], events=events, problems=problems, bytes_read=bytes_read)

    def _events(self) -> Iterator[Event]:
        blocks = _blocks(self._lines[1:])
        for index, (number, mark, text) in enumerate(blocks):
            common: dict[str, Any] = {
                "id": event_id("line", str(index), self._run.id),
                "run": self._run.id,
                "at": parse_time(self._started),
                "pointer": f"{self._path}:{number}",
            }
            before = blocks[index - 1] if index else (0, "", "")
            if mark == ">":
                following = "\n".join(each[2] for each in blocks[index + 1 : index + 4])
                if event := self._told(text, before[2], following, common):
                    yield event
            elif mark == "####":
                actor = Actor.SYSTEM if text.startswith(("/", "!")) else Actor.USER
                yield Message(text=text, actor=actor, **common)
            elif "failed to match" not in before[2]:
                yield Message(text=text, **common)

    def _told(self, text: str, before: str, following: str, common: dict[str, Any]) -> Event | None:
        """What one line of aider's own output says that it did."""
        edit: dict[str, Any] = {"tool": "edit", "action": Action.EDIT} | common
        shell: dict[str, Any] = {"tool": "shell", "action": Action.SHELL} | common
        if text.startswith("Tokens: "):
            used = {name: round(float(n) * _UNITS[unit]) for n, unit, name in _TOKENS.findall(text)}
            counts = map(used.get, ("sent", "received", "cache hit", "cache write"))
            return ModelCall(usage=calls.usage_of_prompt(*counts), model=self._model, **common)
        if (path := text.removeprefix("Applied edit to ")) != text:
            return ToolCall(paths=(path,), status=Status.SUCCESS, **edit)
        if text.startswith("The LLM did not conform to the edit format"):
            paths = tuple(_UNMATCHED.findall(following))
            return ToolCall(paths=paths, **calls.result(f"{text}\n{following}", None, True), **edit)
        if text.startswith("Running "):  # The history keeps neither its output nor its status.
            return ToolCall(command=text.removeprefix("Running "), **shell)
        if _DECLINED.match(text):
            return ToolCall(command=before, status=Status.REJECTED, **shell)
        if text.startswith("litellm."):
            return Note(topic="model error", text=text, status=Status.FAILURE, **common)
        if text.startswith("^C again"):
            return Note(topic="interruption", actor=Actor.USER, status=Status.INTERRUPTED, **common)
        if model := _MODEL.match(text):
            self._model = model[1]
        return None


def _blocks(lines: list[_Line]) -> list[tuple[int, str, str]]:
    """Each with its first line and its mark: `####` the user, `>` aider, none the model."""
    blocks: list[tuple[int, str, list[str]]] = []
    for number, text in lines:
        mark, _, rest = text.partition(" ")
        if mark not in ("####", ">"):
            mark, rest = "", text
        if blocks and mark != ">" and blocks[-1][1] == mark:
            blocks[-1][2].append(rest)
        else:
            blocks.append((number, mark, [rest]))
    joined = ((number, mark, "\n".join(texts).strip()) for number, mark, texts in blocks)
    return [block for block in joined if block[2]]
