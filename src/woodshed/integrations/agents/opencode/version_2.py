"""Gives the messages of OpenCode 2 the shape of version 1's: their info, and a list of parts."""

import re
from typing import Any

from woodshed.core.records import fingerprint
from woodshed.integrations.nodes import Node

_EXITED = re.compile(r"\n?Exited with code -?\d+\Z")


def in_parts(message: Node) -> Node:
    """A message of version 1 stays as it is."""
    kind = message["type"].text
    if not kind:
        return message
    blocks = list(message["content"]) if kind == "assistant" else []
    if kind in ("user", "synthetic"):
        blocks = [Node({"type": "text", "text": message["text"].text, "synthetic": kind != "user"})]
    parts = [
        _part(block)
        | {
            "id": fingerprint(
                message["id"].value, message["time"]["created"].value, index, length=16
            )
        }
        for index, block in enumerate(blocks)
    ]
    info = message.fields | {"role": kind, "modelID": message["model"]["id"].text}
    if kind != "assistant":
        info["tokens"] = None
    if message["error"]["type"].text == "aborted":
        info["error"] = {"name": "MessageAbortedError"}
    return Node({"info": info, "parts": parts})


def _part(block: Node) -> dict[str, Any]:
    state, time = block["state"], block["time"]
    ran = {"start": time.any_of("ran", "created").value, "end": time["completed"].value}
    ended = {"output": _EXITED.sub("", state["content"].content), "time": ran}
    return block.fields | {"tool": block["name"].text, "state": state.fields | ended}
