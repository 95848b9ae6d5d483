"""A loopback model server for the real agent clients.

It speaks Anthropic's Messages, OpenAI's Responses and Chat Completions, and Gemini's API. It has
the client run a fixed list of shell commands, and keeps every request. It tests plumbing, never
learning.
"""

import json
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

# mini-swe-agent goes on until its model runs this.
SUBMIT = "echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT"


def _fresh(prefix):
    return f"{prefix}_{uuid.uuid4().hex[:20]}"


def _anthropic(request, commands):
    done = json.dumps(request.get("messages")).count('"type": "tool_result"')
    has_shell = any(tool.get("name") == "Bash" for tool in request.get("tools", []))
    if has_shell and done < len(commands):
        step = commands[done]
        name, given = ("Bash", {"command": step}) if isinstance(step, str) else step
        block = {"type": "tool_use", "id": _fresh("toolu"), "name": name, "input": {}}
        arguments = json.dumps(given)
        delta, stop = {"type": "input_json_delta", "partial_json": arguments}, "tool_use"
    else:
        block = {"type": "text", "text": ""}
        delta, stop = {"type": "text_delta", "text": "Done."}, "end_turn"
    message = {
        "id": _fresh("msg"),
        "type": "message",
        "role": "assistant",
        "model": request.get("model"),
        "content": [],
        "usage": {"input_tokens": 100, "output_tokens": 1},
    }
    return [
        {"type": "message_start", "message": message},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": 20}},
        {"type": "message_stop"},
    ]


def _responses(request, commands):
    done = sum(item.get("type", "").endswith("_call_output") for item in request["input"])
    if done >= len(commands):
        content = [{"type": "output_text", "text": "Done."}]
        item = {"type": "message", "id": _fresh("msg"), "role": "assistant", "content": content}
    else:
        arguments = json.dumps({"cmd": commands[done]})
        item = {"id": _fresh("fc"), "call_id": _fresh("call")}
        if any(tool.get("name") == "exec_command" for tool in request.get("tools") or []):
            item |= {"type": "function_call", "name": "exec_command", "arguments": arguments}
        else:
            script = f"const r = await tools.exec_command({arguments}); text(r.output)"
            item |= {"type": "custom_tool_call", "name": "exec", "input": script}
    response = {"id": _fresh("resp")}
    usage = {"input_tokens": 100, "output_tokens": 20, "total_tokens": 120}
    return [
        {"type": "response.created", "response": response},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": response | {"usage": usage}},
    ]


def _chat(request, commands):
    done = sum(message["role"] == "tool" for message in request["messages"])
    tools = {tool["function"]["name"]: tool["function"] for tool in request.get("tools") or []}
    if SUBMIT in json.dumps(request["messages"][:2]):
        commands = [*commands, SUBMIT]
    message, stop = {"role": "assistant", "content": "Done."}, "stop"
    if "bash" in tools and done < len(commands):
        arguments = {"command": commands[done]}
        if "description" in tools["bash"]["parameters"]["properties"]:
            arguments["description"] = "Run it"
        function = {"name": "bash", "arguments": json.dumps(arguments)}
        call = {"index": 0, "id": _fresh("call"), "type": "function", "function": function}
        message, stop = {"role": "assistant", "content": None, "tool_calls": [call]}, "tool_calls"
    streamed = request.get("stream")
    choice = {"index": 0, "delta" if streamed else "message": message, "finish_reason": stop}
    return [
        {
            "id": _fresh("chatcmpl"),
            "object": "chat.completion.chunk" if streamed else "chat.completion",
            "created": 0,
            "model": request.get("model"),
            "choices": [choice],
            "usage": {"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 120},
        }
    ]


def _gemini(request, commands):
    done = json.dumps(request.get("contents")).count('"functionResponse"')
    has_shell = '"name": "run_shell_command"' in json.dumps(request.get("tools"))
    part = {"text": "Done."}
    if has_shell and done < len(commands):
        part = {"functionCall": {"name": "run_shell_command", "args": {"command": commands[done]}}}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    usage = {"promptTokenCount": 100, "candidatesTokenCount": 20, "totalTokenCount": 120}
    return [{"candidates": [candidate], "usageMetadata": usage, "totalTokens": 100}]


def _reply(path, request, commands):
    """The content type and the body."""
    if "/models/" in path:
        events, streamed = _gemini(request, commands), "stream" in path
    elif "chat/completions" in path:
        events, streamed = _chat(request, commands), request.get("stream")
    else:
        events = (_responses if "responses" in path else _anthropic)(request, commands)
        lines = (f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
        return "text/event-stream", "".join(lines)
    if not streamed:
        return "application/json", json.dumps(events[0])
    end = "data: [DONE]\n\n" if "chat/completions" in path else ""
    return "text/event-stream", f"data: {json.dumps(events[0])}\n\n{end}"


class ScriptedServer:
    """`commands` is a list, or a function from the request to a list.

    For Claude Code, an item may also be a tool's name and its arguments.
    """

    def __init__(self, commands=()):
        self.commands = commands
        self.requests = []
        outer = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                outer.requests.append(request)
                script = outer.commands(request) if callable(outer.commands) else outer.commands
                content_type, text = _reply(self.path, request, script)
                body = text.encode()
                self.send_response(200)
                self.send_header("Content-Type", content_type)
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *args):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *error):
        self._server.shutdown()
        self._server.server_close()

    def saw(self, text):
        return json.dumps(text)[1:-1] in json.dumps(self.requests)
