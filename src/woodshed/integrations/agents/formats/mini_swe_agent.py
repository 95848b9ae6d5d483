"""Reads mini-swe-agent's trajectories, with actions as fenced text or as tool calls."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from platformdirs import user_config_path

from woodshed.core.events import Actor, Status, ToolCall
from woodshed.core.machine import Machine
from woodshed.core.records import fingerprint
from woodshed.core.sources import Batch
from woodshed.integrations.agents import calls
from woodshed.integrations.agents.json_records import RecordReader, new_run
from woodshed.integrations.agents.outline import outline
from woodshed.integrations.agents.wrappers import task_in
from woodshed.integrations.nodes import Node

NAME = "mini-swe-agent"

_FENCE = re.compile(r"```(?:bash|mswea_bash_command)\s*\n(.*?)\n```", re.DOTALL)
_RETURN_CODE = re.compile(r"\s*<returncode>(-?\d{1,10})</returncode>\s*")
_WRAPPER = re.compile(r"\A<output>\n?|</output>\s*\Z")
_TIMEOUT = re.compile(r"The last command .*? timed out and has been killed", re.DOTALL)


class MiniSweAgentSource:
    name = NAME

    def locations(self, machine: Machine) -> list[Path]:
        named = machine.environment.get("MSWEA_GLOBAL_CONFIG_DIR")
        folder = machine.cwd / named if named else _config_folder(machine)
        return [folder / "last_mini_run.traj.json"]

    def recognises(self, path: Path, head: bytes) -> bool:
        keys = outline(head)
        stated = keys.get(b"trajectory_format", b"").startswith(b'"mini-swe-agent')
        chat = b"info.exit_status" in keys and b"messages.role" in keys
        return stated or chat or b"info.mini_version" in keys

    def read(self, path: Path, cursor: bytes | None) -> Iterator[Batch]:
        return _Reader(path, cursor).batches()


def _config_folder(machine: Machine) -> Path:
    """Where this system keeps settings, but under the machine's home and not the process's."""
    usual = user_config_path(NAME)
    inside = usual.is_relative_to(Path.home())
    return machine.home / usual.relative_to(Path.home()) if inside else usual


class _Reader(RecordReader):
    def record(self, record: Node) -> None:
        messages, info = list(record["messages"]), record["info"]
        # With OpenAI's Responses API, the model's turn is the response itself and has no role.
        roles = [
            "assistant" if m["object"].text == "response" else m["role"].text for m in messages
        ]
        if "assistant" not in roles:
            return
        # There is no id, and the next run is saved over this one. Its opening tells it apart.
        opening = [message.value for message in messages[: roles.index("assistant") + 1]]
        context = {"client_version": info["mini_version"].text, "task": record["instance_id"].text}
        folder = info["config"]["environment"]["cwd"].text
        self.begin(new_run(NAME, fingerprint(opening), context, folder=folder))
        for index, message in enumerate(messages):
            if roles[index] == "assistant":
                self._give_up()
                self._response(str(index), message)
            elif self.state.waiting:
                key = message.any_of("tool_call_id", "call_id").text or next(
                    iter(self.state.waiting)
                )
                self.finish(key, message["extra"]["timestamp"], _result(message))
            elif roles[index] == "user":
                when, text = message["extra"]["timestamp"], message["content"].content
                if index == len(opening) - 2:
                    self.prompt(str(index), when, task_in(text), typed=False)
                else:
                    self.say(str(index), when, Actor.SYSTEM, text)
        self._give_up()

    def _give_up(self) -> None:
        self.events += self.state.waiting.values()
        self.state.waiting.clear()

    def _response(self, key: str, message: Node) -> None:
        extra, text = message["extra"], message["content"].content
        response = extra["response"] or message
        when = extra["timestamp"] or response["created"]
        actions = [(each["tool_call_id"].text, each) for each in extra["actions"]] or [
            (each["id"].text, each["function"]["arguments"]) for each in message["tool_calls"]
        ]
        if not actions and len(fenced := _FENCE.findall(text)) == 1:
            actions = [("", Node({"command": fenced[0]}))]
        made: list[ToolCall] = []
        for index, (call_id, action) in enumerate(actions):
            if command := action.decoded["command"].text:
                made.append(self.call(f"{key}.{index}", when, "bash", Node({"command": command})))
                self.state.waiting[call_id or str(index)] = made[-1]
        self.say(key, when, Actor.AGENT, text)
        if tokens := response["usage"]:
            details = tokens.any_of("prompt_tokens_details", "input_tokens_details")
            cached = details["cached_tokens"].count or 0
            given = tokens.any_of("prompt_tokens", "input_tokens").count
            output = tokens.any_of("completion_tokens", "output_tokens").count
            usage = calls.usage_of_prompt(given, output, cached, 0)
            self.respond(key, when, usage, response["model"].text, made)


def _result(message: Node) -> dict[str, Any]:
    text = message["content"].content
    told = message["extra"] if "returncode" in message["extra"].fields else Node(text).decoded
    if (exit_code := told["returncode"].integer) is not None:
        problem = told["exception_info"].text
        if problem == "action was not executed":  # The final submission, or a call after it.
            return {}
        output = told.any_of("raw_output", "output", "output_tail").text + problem
        timeout = {"status": Status.TIMEOUT} if "timed out" in problem else {}
        return calls.result(output, exit_code) | timeout
    if header := _RETURN_CODE.match(text):
        return calls.result(_WRAPPER.sub("", text[header.end() :]), int(header[1]))
    return {"status": Status.TIMEOUT, "output": text} if _TIMEOUT.match(text) else {}
