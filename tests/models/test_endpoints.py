"""Each wire protocol, through the vendors' real libraries, against a server on loopback."""

import asyncio
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from woodshed.core.models import Model, ModelError, RateLimitError, Turn
from woodshed.core.records import Record
from woodshed.integrations.models.choice import backend_named

PNG = b"\x89PNG\r\n\x1a\n"
KINDS = pytest.mark.parametrize("kind", ["anthropic", "openai"])


class Mark(Record, frozen=True, kw_only=True):
    stars: int


def answer(kind, text='{"stars": 4}', **choice):
    if kind == "ollama":
        counts = {"prompt_eval_count": 70, "eval_count": 9}
        return 200, json.dumps({"message": {"content": text}, "done": True, **counts, **choice})
    if kind == "anthropic":
        block = {"type": "text", "text": text}
        if text == '{"stars": 4}':
            block = {"type": "tool_use", "id": "t", "name": "reply", "input": json.loads(text)}
        usage = {"input_tokens": 70, "cache_read_input_tokens": 30, "output_tokens": 9}
        body = {"type": "message", "role": "assistant", "content": [block], "usage": usage}
        return 200, json.dumps(body | {"id": "m", "model": "claude-haiku-4-5"} | choice)
    message = {"role": "assistant", "content": text}
    usage = {"prompt_tokens": 100, "completion_tokens": 9, "total_tokens": 109}
    body = {
        "choices": [{"index": 0, "message": message, "finish_reason": "stop", **choice}],
        "usage": usage | {"prompt_tokens_details": {"cached_tokens": 30}},
    }
    return 200, json.dumps(
        body | {"id": "c", "object": "chat.completion", "created": 1, "model": "m"}
    )


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        server.requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        status, body = server.replies[min(len(server.requests), len(server.replies)) - 1]
        if status == "hang":
            server.finished.wait(30)
        if status in ("hang", "drop"):
            return
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        if status == 429:
            self.send_header("Retry-After", "7")
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.waits, server.finished = [], [], threading.Event()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.finished.set()
        server.shutdown()


def model(server, kind, *replies, **options):
    server.replies, host = replies, f"127.0.0.1:{server.server_port}"
    environment = {
        f"{kind.upper()}_BASE_URL": f"http://{host}",
        f"{kind.upper()}_API_KEY": "dummy-key",
        "OLLAMA_HOST": host,
    }
    name = "claude-haiku-4-5" if kind == "anthropic" else "m"
    return Model(backend_named(f"{kind}:{name}", environment), sleep=server.waits.append, **options)


@KINDS
def test_a_typed_reply_about_an_image(server, kind):
    log = []
    prompt = [Turn(role="system", text="Be fair."), Turn(text="Mark it.", images=(PNG,))]
    assert model(server, kind, answer(kind), log=log.append).ask(prompt, Mark) == Mark(stars=4)
    [sent], usage = server.requests, log[0].reply.usage
    assert "stars" in json.dumps(sent["tools" if kind == "anthropic" else "response_format"])
    assert all(each in json.dumps(sent) for each in ("Be fair.", "image/png", "iVBORw0KGgo"))
    assert (usage.input_tokens, usage.cache_read_tokens, usage.output_tokens) == (70, 30, 9)
    assert bool(log[0].reply.cost_usd) == (kind == "anthropic")


@KINDS
@pytest.mark.parametrize(
    ("fault", "says"),
    [
        ((429, '{"error": {"message": "Slow down"}}'), r"answered 429 \(Slow down\)"),
        ((503, "<html>Bad gateway</html>"), "answered 503"),
        ((200, ""), "not the API's"),
        ((200, '{"choi'), "not the API's"),
        ((200, "{}"), "not the API's|empty"),
        (("drop", ""), "cannot reach"),
        ("", "the reply was empty"),
        ('{"stars": ', "not valid JSON"),
    ],
)
def test_a_fault_gets_a_retry_and_then_a_clear_error(server, kind, fault, says):
    fault = answer(kind, fault) if isinstance(fault, str) else fault
    assert model(server, kind, fault, answer(kind)).ask("Mark it.", Mark).stars == 4
    server.requests.clear()
    with pytest.raises(ModelError, match=f"no usable reply in 3 attempts: .*({says})") as caught:
        model(server, kind, fault).ask("Mark it.", Mark)
    assert len(server.requests) == 3
    assert isinstance(caught.value, RateLimitError) == (fault[0] == 429) == (7 in server.waits)


@KINDS
def test_a_wrong_key_is_not_retried_or_repeated(server, kind):
    with pytest.raises(ModelError, match=f"Check {kind.upper()}_API_KEY") as caught:
        model(server, kind, (401, '{"error": {"message": "Bad key dummy-key"}}')).write("Hello")
    assert len(server.requests) == 1
    assert "dummy-key" not in str(caught.value)


@KINDS
def test_a_silent_server_meets_the_time_limit(server, kind):
    with pytest.raises(ModelError, match=r"did not reply within 0\.3 seconds"):
        model(server, kind, ("hang", ""), seconds=0.3, attempts=1).write("Hello")


def test_probabilities_come_from_a_server_that_gives_them(server):
    top = [{"token": t, "logprob": p, "bytes": None} for t, p in [("No", -0.5), (" Yes", -1.5)]]
    reply = answer("openai", "No", logprobs={"content": [top[0] | {"top_logprobs": top}]})
    judge = model(server, "openai", reply)
    assert judge.choose("Is it?", ["Yes", "No"]).probabilities["No"] == pytest.approx(0.731, 0.01)
    assert judge.choose("Is it?", ["Maybe", "No"]).probabilities is None


@pytest.mark.parametrize(
    ("kind", "cut"),
    [
        ("anthropic", {"stop_reason": "max_tokens"}),
        ("openai", {"finish_reason": "length"}),
        ("ollama", {"done_reason": "length"}),
    ],
)
def test_a_model_that_thinks_its_limit_away_gets_room(server, kind, cut):
    log = []
    thinker = model(server, kind, answer(kind, "", **cut), answer(kind, "Hi"), log=log.append)
    assert [thinker.write("Hello", max_tokens=10) for _ in range(2)] == ["Hi", "Hi"]
    limits = [each.get("max_tokens") or each["options"]["num_predict"] for each in server.requests]
    assert limits == [10, 16_394, 16_394]
    assert [each.reply.usage.output_tokens for each in log] == [18, 9]


def test_ollama_gets_a_context_that_holds_the_prompt(server):
    prompt = [Turn(text="Mark it. " * 4000, images=(PNG,))]
    assert model(server, "ollama", answer("ollama")).ask(prompt, Mark) == Mark(stars=4)
    [sent] = server.requests
    assert (sent["options"]["num_ctx"], sent["truncate"]) == (16_384, False)
    assert "stars" in sent["format"]["properties"] and sent["messages"][0]["images"]

    refusal = 400, '{"error": "the input length exceeds the context length"}'
    with pytest.raises(ModelError, match="longer than all that m can read"):
        model(server, "ollama", refusal).ask(prompt, Mark)
    assert server.requests[-1]["options"]["num_ctx"] == 65_536


def test_a_caller_may_have_an_event_loop_of_its_own(server):
    async def call():
        return model(server, "openai", answer("openai", "Hi")).write("Hello")

    assert asyncio.run(call()) == "Hi"
