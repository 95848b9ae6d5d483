"""Builds made-up transcripts in the clients' own formats."""

import json
import uuid
from datetime import UTC, datetime, timedelta

REJECTION = "The user doesn't want to proceed with this tool use. The tool use was rejected."


class Transcript:
    def __init__(self, folder="/work/app", day=1, session=None):
        self.folder = str(folder)
        self.session = session or str(uuid.uuid4())
        self.clock = datetime(2026, 3, 1, 9, tzinfo=UTC) + timedelta(days=day - 1)
        self.records = []

    def tick(self, seconds=4):
        self.clock += timedelta(seconds=seconds)
        return self.clock.isoformat().replace("+00:00", "Z")

    def fresh(self, prefix=""):
        return prefix + uuid.uuid5(uuid.NAMESPACE_OID, f"{self.session}{len(self.records)}").hex

    @property
    def content(self):
        return "".join(
            json.dumps(each, ensure_ascii=False) + "\n" for each in self.records
        ).encode()

    def save(self, folder, name=None):
        path = folder / (name or f"{self.session}.jsonl")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(self.content)
        return path


class Claude(Transcript):
    def record(self, kind, message, seconds=4, **fields):
        envelope = {
            "type": kind,
            "uuid": self.fresh(),
            "sessionId": self.session,
            "cwd": self.folder,
        }
        self.records.append(
            envelope | {"timestamp": self.tick(seconds), "message": message} | fields
        )
        return self

    def user(self, text, **fields):
        return self.record("user", {"role": "user", "content": text}, **fields)

    def respond(self, *blocks, id=None, output=50, input=1200):
        usage = {"input_tokens": input, "output_tokens": output, "cache_read_input_tokens": 9000}
        message = {"id": id or self.fresh("msg_"), "model": "a-model", "usage": usage}
        return self.record("assistant", message | {"role": "assistant", "content": list(blocks)})

    def say(self, text):
        return self.respond({"type": "text", "text": text})

    def call(self, tool, arguments, output="ok", error=False, seconds=2):
        call_id = self.fresh("toolu_")
        self.respond({"type": "tool_use", "id": call_id, "name": tool, "input": arguments})
        block = {
            "type": "tool_result",
            "tool_use_id": call_id,
            "content": output,
            "is_error": error,
        }
        return self.record("user", {"role": "user", "content": [block]}, seconds)

    def bash(self, command, output="", exit_code=0, seconds=2):
        text = f"Exit code {exit_code}\n{output}" if exit_code else output
        return self.call("Bash", {"command": command}, text, bool(exit_code), seconds)

    def edit(self, path="src/app.py"):
        arguments = {"file_path": f"{self.folder}/{path}", "old_string": "a", "new_string": "b"}
        return self.call("Edit", arguments)

    def rejected(self, command, reason=None):
        said = f" To tell you how to proceed, the user said:\n{reason}" if reason else ""
        return self.call("Bash", {"command": command}, REJECTION + said, error=True)


class Codex(Transcript):
    def __init__(self, folder="/work/app", day=1, session=None, total=0, **meta):
        super().__init__(folder, day, session)
        self.total = total
        self.record("session_meta", {"id": self.session, "cwd": self.folder} | meta)

    def record(self, kind, payload):
        self.records.append({"timestamp": self.tick(), "type": kind, "payload": payload})
        return self

    def user(self, *texts):
        content = [{"type": "input_text", "text": text} for text in texts]
        return self.record("response_item", {"type": "message", "role": "user", "content": content})

    def tokens(self, used):
        self.total += used
        info = {
            "total_token_usage": {"input_tokens": self.total},
            "last_token_usage": {"input_tokens": used},
        }
        return self.record("event_msg", {"type": "token_count", "info": info})

    def call(self, name, arguments, output, events=()):
        call_id = self.fresh("call_")
        free = isinstance(arguments, str)
        kind = "custom_tool_call" if free else "function_call"
        given = {"input": arguments} if free else {"arguments": json.dumps(arguments)}
        self.record("response_item", {"type": kind, "name": name, "call_id": call_id} | given)
        for event in events:
            self.record("event_msg", {"call_id": call_id} | event)
        result = {"type": f"{kind}_output", "call_id": call_id, "output": output}
        return self.record("response_item", result)

    def bash(self, command, output="", exit_code=0):
        header = f"Wall time: 0.1 seconds\nProcess exited with code {exit_code}\nOutput:\n"
        return self.call("exec_command", {"cmd": command}, header + output)

    def replay(self, parent):
        self.records += [each | {"timestamp": self.tick()} for each in parent.records[1:]]
        self.total = parent.total
        return self


def wrong_test_command(folder, day=1, client=Claude):
    """A run with the mistake that most tests of the later stages start from."""
    run = client(folder, day).user("Add a search box")
    run.bash("npm test", 'npm error Missing script: "test"', 1)
    return run.bash("pnpm vitest run", "Tests  12 passed (12)")
