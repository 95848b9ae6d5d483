"""A real `woodshed serve`, a plain client for it, and spans from the real OpenTelemetry SDK."""

import http.client
import subprocess
import sys
import threading
import time
from collections import Counter
from dataclasses import dataclass
from urllib.parse import urlencode, urlsplit

from woodshed.store import events, runs


@dataclass
class Answer:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def text(self):
        return self.body.decode()


class Client:
    """Follows no redirect, and sends its cookies and Origin as a browser would."""

    def __init__(self, url):
        parts = urlsplit(url)
        self.port, self.token = parts.port, parts.query.removeprefix("token=")
        self.origin, self.url, self.cookies = f"http://{parts.netloc}", url, {}

    def send(self, method, path, body=None, headers=None):
        headers = {"Cookie": "; ".join(self.cookies.values()), **(headers or {})}
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        try:
            connection.request(method, path, body, {k: v for k, v in headers.items() if v})
            response = connection.getresponse()
            answer = Answer(response.status, response.headers, response.read())
        finally:
            connection.close()
        if cookie := answer.headers.get("set-cookie"):
            self.cookies[cookie.partition("=")[0]] = cookie.partition(";")[0]
        return answer

    def get(self, path, headers=None):
        return self.send("GET", path, headers=headers)

    def post(self, path, headers=None, **form):
        body = urlencode(form, doseq=True)
        return self.send("POST", path, body, {"Origin": self.origin, **(headers or {})})

    def signed_in(self, token=None):
        client = Client(self.url)
        assert client.get(f"/?token={token or self.token}").status == 303
        return client

    def page(self, path):
        """Once its figures are current."""
        deadline = time.monotonic() + 60
        while "still being counted" in (answer := self.get(path)).text:
            assert time.monotonic() < deadline
            time.sleep(0.05)
        assert answer.status == 200, answer.text
        return answer.text


class Served(Client):
    def __init__(self, *options, **process):
        command = [sys.executable, "-m", "woodshed", "serve", "--port", "0", *options]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **process)
        super().__init__(self.process.stdout.readline().strip())

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.communicate(timeout=60)


def tracer_for(served, token, compression=None):
    """A tracer, the list that its ended spans go to, and an exporter for them."""
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.resources import Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import SimpleSpanProcessor
    from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

    ended = InMemorySpanExporter()
    provider = TracerProvider(resource=Resource({"service.name": "bot"}), shutdown_on_exit=False)
    provider.add_span_processor(SimpleSpanProcessor(ended))
    exporter = OTLPSpanExporter(
        f"{served.origin}/v1/traces",
        headers={"Authorization": f"Bearer {token}"},
        compression=compression,
        timeout=120,
    )
    return provider.get_tracer("test"), ended, exporter


def tool_span(tracer, command, **options):
    attributes = {
        "gen_ai.operation.name": "execute_tool",
        "gen_ai.tool.name": "bash",
        "gen_ai.tool.call.arguments": f'{{"command": "{command}"}}',
    }
    return tracer.start_as_current_span("execute_tool bash", attributes=attributes, **options)


def flood(served, senders, requests, spans, kill_after=None):
    """The commands whose spans were acknowledged. A sender's trace is spread over its requests.

    With `kill_after`, the server is killed once it has acknowledged so many requests.
    """
    from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans

    acknowledged, refused = [], []
    headers = {"Authorization": f"Bearer {served.token}", "Content-Type": "application/x-protobuf"}

    def send(sender):
        tracer, ended, _ = tracer_for(served, served.token)
        for trace in range(0, requests, 5):
            with tracer.start_as_current_span("run"):
                for request in range(trace, min(trace + 5, requests)):
                    commands = [f"echo {sender} {request} {span}" for span in range(spans)]
                    ended.clear()
                    for command in commands:
                        with tool_span(tracer, command):
                            pass
                    body = encode_spans(ended.get_finished_spans()).SerializeToString()
                    try:
                        answer = served.send("POST", "/v1/traces", body, headers)
                    except (OSError, http.client.HTTPException):
                        return
                    (acknowledged if answer.status == 200 else refused).append(commands)
                    if kill_after and len(acknowledged) >= kill_after:
                        served.process.kill()

    threads = [threading.Thread(target=send, args=(number,)) for number in range(senders)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert not refused
    return [command for commands in acknowledged for command in commands]


def stored_commands(workspace):
    with workspace.context.store.read() as db:
        found = (event for run in runs.field(db) for event in events.of_run(db, run.id))
        return Counter(getattr(event, "command", None) for event in found)
