"""Reads OpenHands: V0 event lists and evaluation output, and V1 streams and conversations."""

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from woodshed.core.errors import WoodshedError
from woodshed.core.events import Actor, Status, Usage
from woodshed.core.machine import Machine
from woodshed.core.records import fingerprint
from woodshed.core.sources import Batch
from woodshed.integrations.agents import calls
from woodshed.integrations.agents.json_records import RecordReader, load_document, new_run
from woodshed.integrations.agents.outline import outline
from woodshed.integrations.agents.wrappers import task_in
from woodshed.integrations.nodes import Node

NAME = "openhands"

_EVENT_FILE = re.compile(r"(?:event-\d+-[\w-]+|\d+)\.json")
_STATE_FILE = "base_state.json"
_V0_TOOLS = {"run": "execute_bash", "run_ipython": "execute_ipython_cell"}
_V0_NOT_CALLS = {"message", "system", "recall", "finish", "change_agent_state", "condensation"}
_V1_RESULTS = {"ObservationEvent", "AgentErrorEvent", "UserRejectObservation"}
# What the evaluation harness says in the user's name.
_NUDGE = "Please continue working on the task"


class OpenHandsSource:
    name = NAME

    def locations(self, machine: Machine) -> list[Path]:
        return [machine.home / ".openhands" / name for name in ("conversations", "sessions")]

    def recognises(self, path: Path, head: bytes) -> bool:
        keys = outline(head).keys()
        if path.name == _STATE_FILE:
            return b"agent" in keys or b"stats" in keys
        event = {b"id", b"source", b"timestamp"} <= keys
        evaluated = b"instance_id" in keys and (b"history" in keys or b"test_result" in keys)
        return evaluated or (event and not keys.isdisjoint((b"kind", b"action", b"observation")))

    def read(self, path: Path, cursor: bytes | None) -> Iterator[Batch]:
        return _Reader(path, cursor).batches()


class _Reader(RecordReader):
    def record(self, record: Node) -> None:
        if self.path.name == _STATE_FILE:
            self._conversation(self.path.parent)
            self._totals(record["stats"], None)
        elif record["history"]:
            self._evaluation(record)
        elif record["source"] and record["timestamp"]:
            if self.path.parent.name == "events" and _EVENT_FILE.fullmatch(self.path.name):
                self._conversation(self.path.parent.parent)
                self._cause(record)
            elif not self.run:
                self.begin(new_run(NAME, _opening(record), {}))
            self._event(record)

    def _conversation(self, folder: Path) -> None:
        state = Node(None)
        with contextlib.suppress(OSError, WoodshedError):
            state = load_document(folder / _STATE_FILE)
        self.begin(new_run(NAME, folder.name, {}, folder=state["workspace"]["working_dir"].text))

    def _cause(self, event: Node) -> None:
        """Where each event has a file of its own, a result's call is in an earlier file."""
        if event["cause"].integer is not None:
            earlier = [self.path.with_name(f"{event['cause'].integer}.json")]
        elif event["kind"].text in _V1_RESULTS:
            names = sorted(each for each in self.path.parent.iterdir() if each < self.path)
            earlier = names[::-1][:50]
        else:
            return
        for path in earlier:
            with contextlib.suppress(OSError, WoodshedError):
                action = load_document(path)
                if action["action"] and action["tool_call_id"].text == event["tool_call_id"].text:
                    self._event(action)
                    return

    def _evaluation(self, record: Node) -> None:
        # The oldest output pairs each action with its observation.
        history = [event for each in record["history"] for event in (list(each) or [each])]
        repo = record["instance"]["repo"].text
        task = {"task": record["instance_id"].text}
        remote = repo and f"https://github.com/{repo}"
        self.begin(new_run(NAME, _opening(history[0]), task, remote_hint=remote))
        for event in history:
            self._event(event, typed=False)
        for index, used in enumerate(record["metrics"]["token_usages"]):
            key = used["response_id"].text or f"usage.{index}"
            self.respond(key, None, _usage(used), used["model"].text, [])
        self.events += self.state.waiting.values()
        self.state.waiting.clear()

    def _event(self, event: Node, typed: bool = True) -> None:
        key, when = str(event["id"].value), event["timestamp"]
        actor = Actor.AGENT if event["source"].text == "agent" else Actor.SYSTEM
        if event["source"].text == "user" and (text := _said(event)):
            if text.startswith(_NUDGE):
                self.say(key, when, actor, text)
            else:
                task = task_in(text)
                self.prompt(key, when, task, typed and task == text.strip())
        elif event["kind"]:
            self._v1(event, key, when, actor)
        elif event["observation"]:
            self.finish(str(event["cause"].value), when, _v0_result(event))
        elif event["action"]:
            self._v0_action(event, key, when, actor)

    def _v0_action(self, event: Node, key: str, when: Node, actor: Actor) -> None:
        kind, given, made = event["action"].text, event["args"], []
        if kind == "message":
            self.say(key, when, actor, _said(event))
        elif actor is Actor.AGENT and kind not in _V0_NOT_CALLS:
            self.say(key, when, actor, given["thought"].text)
            arguments = {name: value for name, value in given.fields.items() if name != "thought"}
            made.append(self.call(key, when, _V0_TOOLS.get(kind, kind), Node(arguments)))
            self.state.waiting[key] = made[0]
        response = event["tool_call_metadata"]["model_response"]
        if response["usage"]:
            usage, model = _usage(response["usage"]), response["model"].text
            self.respond(response["id"].text or key, when, usage, model, made)

    def _v1(self, event: Node, key: str, when: Node, actor: Actor) -> None:
        kind = event["kind"].text
        pair = event.any_of("tool_call_id", "action_id", "id").text
        if kind == "MessageEvent":
            self.say(key, when, actor, _said(event))
        elif kind == "ActionEvent":
            self.say(key, when, actor, event["thought"].content)
            given = event["action"] or event["tool_call"]["arguments"]
            self.state.waiting[pair] = self.call(key, when, event["tool_name"].text, given)
        elif kind in _V1_RESULTS:
            self.finish(pair, when, _v1_result(event))
        elif kind == "PauseEvent":
            self.interrupt(key, when)
        elif event["key"].text == "stats":
            self._totals(event["value"], when)

    def _totals(self, stats: Node, when: Node | None) -> None:
        """They only grow, and the store keeps the largest report of each."""
        for name in stats["usage_to_metrics"].fields:
            total = stats["usage_to_metrics"][name]["accumulated_token_usage"]
            if total["prompt_tokens"]:
                key = fingerprint(self.run, name, length=16)
                self.respond(key, when, _usage(total), total["model"].text, [])


def _said(event: Node) -> str:
    if event["action"].text == "message":
        return event["args"]["content"].text
    return event["llm_message"]["content"].content


def _opening(event: Node) -> str:
    return fingerprint(event["id"].value, event["timestamp"].value, event["message"].value)


def _usage(used: Node) -> Usage:
    read = used.any_of("cache_read_tokens", "cache_read_input_tokens").count
    return calls.usage_of_prompt(
        used["prompt_tokens"].count,
        used["completion_tokens"].count,
        used["prompt_tokens_details"]["cached_tokens"].count or read,
        used.any_of("cache_write_tokens", "cache_creation_input_tokens").count,
    )


def _v0_result(event: Node) -> dict[str, Any]:
    kind, text, extras = event["observation"].text, event["content"].text, event["extras"]
    if kind == "user_rejected":
        return {"status": Status.REJECTED}
    exit_code = (extras["metadata"] or extras)["exit_code"].integer
    failed = kind == "error" or (kind != "run" and text.startswith("ERROR:"))
    return _result(text.removeprefix("ERROR:").lstrip(), exit_code, failed)


def _v1_result(event: Node) -> dict[str, Any]:
    if event["kind"].text == "UserRejectObservation":
        return {"status": Status.REJECTED}
    seen = event["observation"]
    text = event["error"].text or seen.any_of("content", "output").content
    exit_code = (seen if "exit_code" in seen.fields else seen["metadata"])["exit_code"].integer
    return _result(text, exit_code, bool(event["error"] or seen["is_error"]))


def _result(text: str, exit_code: int | None, failed: bool) -> dict[str, Any]:
    """-1 is no exit status: the command was refused, or is still running."""
    if exit_code == -1:
        return calls.result(text, failed=failed) | {"running": not failed}
    return calls.result(text, exit_code, failed)
