"""One made-up run in every format that is read: a request, and then some shell commands.

A builder takes `(command, output, exit code)` steps. More steps give the same run, grown.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass

from support.transcripts import Claude, Codex

REQUEST = "Add a search box"
FOLDER = "/work/app"
THREAD = "T-00000000-0000-4000-8000-000000000001"
EPOCH = 1_772_355_600


def at(second):
    return f"2026-03-01T09:{second // 60:02}:{second % 60:02}Z"


def _client(kind):
    def build(steps):
        run = kind(FOLDER, session="00000000-0000-4000-8000-000000000001").user(REQUEST)
        for step in steps:
            run.bash(*step)
        return run.records

    return build


def gemini_lines(steps, session="session-1"):
    records = [
        {"sessionId": session, "projectHash": "0" * 64, "startTime": at(0)},
        {"id": "u", "timestamp": at(0), "type": "user", "content": [{"text": REQUEST}]},
    ]
    for n, (command, output, code) in enumerate(steps, 1):
        tokens = {"input": 100, "output": 15, "cached": 40, "thoughts": 5}
        message = {"id": f"m{n}", "timestamp": at(n), "type": "gemini", "tokens": tokens}
        call = {"id": f"c{n}", "name": "run_shell_command", "args": {"command": command}}
        text = f"Output: {output}" + (f"\nExit Code: {code}" if code else "")
        result = [{"functionResponse": {"response": {"output": text}}}]
        records += [
            message | {"toolCalls": [call | {"status": "scheduled"}]},
            {"$set": {"lastUpdated": at(n)}},
            message | {"toolCalls": [call | {"status": "success", "result": result}]},
        ]
    return records


def gemini_document(steps, session="session-1"):
    header, *lines = gemini_lines(steps, session)
    return header | {
        "messages": list({each["id"]: each for each in lines if "id" in each}.values())
    }


def opencode(steps, session="ses_1"):
    def message(n, role, part, **info):
        info |= {"id": f"msg_{session}{n}", "role": role, "time": {"created": (EPOCH + n) * 1000}}
        return {"info": info, "parts": [part | {"id": f"prt_{session}{n}"}]}

    messages = [message(0, "user", {"type": "text", "text": REQUEST})]
    for n, (command, output, code) in enumerate(steps, 1):
        state = {"status": "completed", "input": {"command": command}, "output": output}
        part = {"type": "tool", "tool": "bash", "state": state | {"metadata": {"exit": code}}}
        tokens = {"input": 60, "output": 15, "reasoning": 5, "cache": {"read": 40}}
        messages.append(message(n, "assistant", part, tokens=tokens))
    return {"info": {"id": session, "directory": FOLDER}, "messages": messages}


def opencode_2(steps, session="ses_1"):
    def message(n, kind, **fields):
        created = {"created": (EPOCH + n) * 1000}
        return {"id": f"msg_{session}{n}", "type": kind, "time": created} | fields

    messages = [message(0, "user", text=REQUEST)]
    for n, (command, output, code) in enumerate(steps, 1):
        texts = [output, f"Exited with code {code}"] if code else [output]
        state = {"status": "completed", "input": {"command": command}, "metadata": {"exit": code}}
        state["content"] = [{"type": "text", "text": text} for text in texts]
        tool = {"type": "tool", "id": f"call_{n}", "name": "shell", "state": state}
        tokens = {"input": 60, "output": 15, "reasoning": 5, "cache": {"read": 40}}
        messages.append(message(n, "assistant", content=[tool], tokens=tokens))
    return {"info": {"id": session, "location": {"directory": FOLDER}}, "messages": messages}


def copilot(steps):
    events = [
        ("session.start", {"sessionId": "session-1", "context": {"cwd": FOLDER}}),
        ("user.message", {"content": REQUEST}),
    ]
    for n, (command, output, code) in enumerate(steps):
        call = {"toolCallId": f"call_{n}", "toolName": "bash", "arguments": {"command": command}}
        result = {"content": f"{output}\n<shellId: {n} completed with exit code {code}>"}
        used = {"inputTokens": 100, "outputTokens": 20, "cacheReadTokens": 40}
        events += [
            ("session.usage_record", {"usage": used}),
            ("tool.execution_start", call),
            ("tool.execution_complete", call | {"success": True, "result": result}),
        ]
    return [
        {"type": kind, "data": data, "id": f"e{n}", "timestamp": at(n)}
        for n, (kind, data) in enumerate(events)
    ]


def pi(steps, session="session-1"):
    messages = [{"role": "user", "content": [{"type": "text", "text": REQUEST}]}]
    for n, (command, output, code) in enumerate(steps):
        call = {
            "type": "toolCall",
            "id": f"c{n}",
            "name": "bash",
            "arguments": {"command": command},
        }
        text = f"{output}\n\nCommand exited with code {code}" if code else output
        result = {"toolCallId": f"c{n}", "content": [{"text": text}], "isError": bool(code)}
        messages += [
            {"role": "assistant", "content": [call], "usage": {"input": 60, "output": 20}},
            {"role": "toolResult"} | result,
        ]
    return [{"type": "session", "id": session, "timestamp": at(0), "cwd": FOLDER}] + [
        {
            "type": "message",
            "id": f"e{n + 1}",
            "parentId": f"e{n}",
            "timestamp": at(n),
            "message": m,
        }
        for n, m in enumerate(messages)
    ]


def amp_export(steps):
    asked = {"role": "user", "content": [{"type": "text", "text": REQUEST}]}
    messages = [asked | {"meta": {"sentAt": EPOCH * 1000}}]
    for n, (command, output, code) in enumerate(steps):
        use = {"type": "tool_use", "id": f"toolu_{n}", "name": "Bash", "input": {"cmd": command}}
        run = {"status": "done", "result": {"output": output, "exitCode": code}}
        result = {"type": "tool_result", "toolUseID": use["id"], "run": run}
        usage = {"inputTokens": 60, "outputTokens": 20, "cacheReadInputTokens": 40}
        messages += [
            {"role": "assistant", "content": [use], "usage": usage},
            {"role": "user", "content": [result]},
        ]
    env = {"initial": {"trees": [{"uri": f"file://{FOLDER}"}]}}
    return {"v": 1, "id": THREAD, "created": EPOCH * 1000, "messages": messages, "env": env}


def amp_stream(steps):
    def line(role, block, **fields):
        return {"type": role, "message": {"content": [block]} | fields, "session_id": THREAD}

    records = [
        {"type": "system", "subtype": "init", "cwd": FOLDER, "session_id": THREAD},
        line("user", {"type": "text", "text": REQUEST}),
    ]
    for n, (command, output, code) in enumerate(steps):
        use = {"type": "tool_use", "id": f"toolu_{n}", "name": "Bash", "input": {"cmd": command}}
        content = json.dumps({"output": output, "exitCode": code})
        usage = {"input_tokens": 60, "output_tokens": 20, "cache_read_input_tokens": 40}
        records += [
            line("assistant", use, usage=usage),
            line("user", {"type": "tool_result", "tool_use_id": use["id"], "content": content}),
        ]
    return records


def swe_agent(steps):
    trajectory = [
        {
            "action": command,
            "observation": f"Traceback (most recent call last):\n{output}" if code else output,
            "state": json.dumps({"open_file": "n/a", "working_dir": FOLDER}),
        }
        for command, output, code in steps
    ]
    stats = {"tokens_sent": 60 * len(steps), "tokens_received": 20 * len(steps)}
    history = [{"role": "user", "content": REQUEST}]
    return {"trajectory": trajectory, "history": history, "info": {"model_stats": stats}}


def _chat_usage():
    cached = {"cached_tokens": 40}
    return {"prompt_tokens": 100, "completion_tokens": 20, "prompt_tokens_details": cached}


def mini_text(steps):
    messages = [{"role": "user", "content": REQUEST}]
    for command, output, code in steps:
        extra = {"response": {"usage": _chat_usage()}}
        messages += [
            {"role": "assistant", "content": f"```bash\n{command}\n```", "extra": extra},
            {
                "role": "user",
                "content": f"<returncode>{code}</returncode>\n<output>\n{output}</output>",
            },
        ]
    return {"info": {"mini_version": "1.15.0"}, "messages": messages}


def mini_tools(steps):
    messages = [{"role": "user", "content": REQUEST}]
    for n, (command, output, code) in enumerate(steps):
        actions = [{"command": command, "tool_call_id": f"c{n}"}]
        result = {"returncode": code, "raw_output": output}
        messages += [
            {
                "role": "assistant",
                "extra": {"actions": actions, "response": {"usage": _chat_usage()}},
            },
            {"role": "tool", "tool_call_id": f"c{n}", "content": "", "extra": result},
        ]
    return {"info": {"mini_version": "2.4.6"}, "messages": messages}


def openhands_v0(steps):
    def event(n, source="agent", **fields):
        return {"id": n, "timestamp": at(n), "source": source} | fields

    events = [event(0, "user", action="message", args={"content": REQUEST})]
    for command, output, code in steps:
        n = len(events)
        called = {"model_response": {"id": f"r{n}", "usage": _chat_usage()}}
        extras = {"metadata": {"exit_code": code}}
        events += [
            event(n, action="run", args={"command": command}, tool_call_metadata=called),
            event(n + 1, observation="run", cause=n, content=output, extras=extras),
        ]
    return events


def openhands_v1(steps):
    def event(n, kind, source="environment", **fields):
        return {"id": f"e{n}", "timestamp": at(n), "source": source, "kind": kind} | fields

    events = [event(0, "MessageEvent", "user", llm_message={"content": [{"text": REQUEST}]})]
    for done, (command, output, code) in enumerate(steps, 1):
        n, pair = len(events), {"tool_name": "terminal", "tool_call_id": f"c{done}"}
        seen = {"content": [{"text": output}], "exit_code": code}
        total = {"prompt_tokens": 60 * done, "completion_tokens": 20 * done}
        stats = {"usage_to_metrics": {"agent": {"accumulated_token_usage": total}}}
        events += [
            event(n, "ConversationStateUpdateEvent", key="stats", value=stats),
            event(n + 1, "ActionEvent", "agent", action={"command": command}, **pair),
            event(n + 2, "ObservationEvent", observation=seen, **pair),
        ]
    return events


def aider(steps):
    """Its history keeps no result of a command, so each step is an edit."""
    lines = ["", "# aider chat started at 2026-03-01 09:00:00", "", f"#### {REQUEST}  "]
    for command, output, code in steps:
        lines += ["", f"I will see to {command}.", "", "> Tokens: 60 sent, 20 received.  "]
        failure = ["> The LLM did not conform to the edit format.  ", f"> {output}  "]
        lines += failure if code else ["> Applied edit to app.py  "]
    return lines


def atif(steps):
    made = [{"step_id": 1, "source": "user", "message": REQUEST}]
    for n, (command, output, code) in enumerate(steps, 2):
        call = {"tool_call_id": "c", "function_name": "bash", "arguments": {"command": command}}
        made.append(
            {
                "step_id": n,
                "source": "agent",
                "tool_calls": [call],
                "observation": {"results": [{"content": f"{output}\n[exit_code] {code}"}]},
                "metrics": {"prompt_tokens": 100, "completion_tokens": 20, "cached_tokens": 40},
            }
        )
    return {"schema_version": "ATIF-v1.6", "session_id": "s", "agent": {"name": "a"}, "steps": made}


def span(n, attributes, **fields):
    """One export request, with one span."""
    typed = [
        {"key": key, "value": {"intValue" if isinstance(value, int) else "stringValue": str(value)}}
        for key, value in attributes.items()
    ]
    own = {"traceId": "ab" * 16, "spanId": f"{n:016x}", "attributes": typed}
    own |= {"startTimeUnixNano": str((EPOCH + n) * 10**9)} | fields
    return {"resourceSpans": [{"scopeSpans": [{"spans": [own]}]}]}


def otlp_gen_ai(steps):
    asked = json.dumps([{"role": "user", "parts": [{"type": "text", "content": REQUEST}]}])
    operation = "gen_ai.operation.name"
    used = {"gen_ai.usage.input_tokens": 60, "gen_ai.usage.output_tokens": 20}
    agent = {operation: "invoke_agent", "gen_ai.input.messages": asked}
    requests = [span(0, agent | used | {"gen_ai.conversation.id": "talk"})]
    for command, output, code in steps:
        n = len(requests)
        call = {
            operation: "execute_tool",
            "gen_ai.tool.name": "bash",
            "gen_ai.tool.call.arguments": json.dumps({"command": command}),
            "gen_ai.tool.call.result": output,
        }
        status = {"code": 2 if code else 0}
        requests += [span(n, {operation: "chat"} | used), span(n + 1, call, status=status)]
    return requests


def otlp_open_inference(steps):
    kind = "openinference.span.kind"
    requests = [span(0, {kind: "AGENT", "input.value": REQUEST})]
    for command, output, code in steps:
        n = len(requests)
        used = {kind: "LLM", "llm.token_count.prompt": 60, "llm.token_count.completion": 20}
        call = {kind: "TOOL", "tool.name": "shell", "input.value": command, "output.value": output}
        status = {"code": "STATUS_CODE_ERROR" if code else "STATUS_CODE_OK"}
        requests += [span(n, used), span(n + 1, call, status=status)]
    return requests


def native(steps):
    records = [
        {"woodshed": 1, "kind": "run", "id": "nightly-1", "source": "my-agent", "folder": FOLDER},
        {"kind": "message", "actor": "user", "text": REQUEST, "at": at(0)},
    ]
    for command, output, code in steps:
        records += [
            {"kind": "model_call", "usage": {"input_tokens": 60, "output_tokens": 20}},
            {"kind": "tool_call", "command": command, "output": output, "exit_code": code},
        ]
    return records


def as_lines(records):
    return "".join(json.dumps(each, ensure_ascii=False) + "\n" for each in records)


def as_document(data):
    return json.dumps(data, indent=2, ensure_ascii=False)


def as_text(lines):
    return "".join(f"{line}\n" for line in lines)


@dataclass(frozen=True)
class Format:
    source: str
    build: Callable
    dump: Callable

    def text(self, steps):
        return self.dump(self.build(steps))


FORMATS = {
    "aider": Format("aider", aider, as_text),
    "amp export": Format("amp", amp_export, as_document),
    "amp stream": Format("amp", amp_stream, as_lines),
    "atif": Format("atif", atif, as_document),
    "claude-code": Format("claude-code", _client(Claude), as_lines),
    "codex": Format("codex", _client(Codex), as_lines),
    "copilot": Format("copilot", copilot, as_lines),
    "gemini document": Format("gemini", gemini_document, as_document),
    "gemini lines": Format("gemini", gemini_lines, as_lines),
    "mini text": Format("mini-swe-agent", mini_text, as_document),
    "mini tools": Format("mini-swe-agent", mini_tools, as_document),
    "opencode": Format("opencode", opencode, as_document),
    "opencode 2": Format("opencode", opencode_2, as_document),
    "openhands v0": Format("openhands", openhands_v0, as_document),
    "openhands v1": Format("openhands", openhands_v1, as_lines),
    "otlp gen-ai": Format("otlp", otlp_gen_ai, as_lines),
    "otlp openinference": Format("otlp", otlp_open_inference, as_document),
    "pi": Format("pi", pi, as_lines),
    "swe-agent": Format("swe-agent", swe_agent, as_document),
    "woodshed": Format("woodshed", native, as_lines),
}
