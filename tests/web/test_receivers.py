import gzip
import json
import os
import socket

import pytest
from opentelemetry.exporter.otlp.proto.http import Compression
from opentelemetry.sdk.trace.export import SpanExportResult
from opentelemetry.trace import StatusCode
from support.serving import Served, flood, stored_commands, tool_span, tracer_for
from support.team import wait_for

from woodshed.features.tokens.records import Role
from woodshed.web.receivers import MAX_TRACE_BYTES

SECRET = "ghp_" + "a1B2" * 9


def post(server, body, media="application/json", encoding=None):
    headers = {"Authorization": f"Bearer {server.token}", "Content-Type": media}
    return server.send("POST", "/v1/traces", body, headers | {"Content-Encoding": encoding})


@pytest.mark.parametrize("compression", list(Compression))
def test_the_real_sdk_sends_a_run(serve, workspace, compression):
    server = serve()
    _, token = workspace.tokens.create("ci", Role.INGEST)
    tracer, ended, exporter = tracer_for(server, token, compression)
    usage = {"gen_ai.operation.name": "chat", "gen_ai.usage.output_tokens": 70}
    with tracer.start_as_current_span("chat", attributes=usage):
        with tool_span(tracer, f"deploy {SECRET}") as span:
            span.set_status(StatusCode.ERROR, "denied")
        with tool_span(tracer, "ls"):
            pass
    for _ in range(2):
        assert exporter.export(ended.get_finished_spans()) is SpanExportResult.SUCCESS
    (run,) = workspace.runs.list()
    assert (run.tally.tool_calls, run.tally.failed_calls, run.tally.output_tokens) == (2, 1, 70)
    assert (run.user, run.native_id) == ("ci", f"{span.get_span_context().trace_id:032x}")
    page = server.signed_in().page(f"/runs/{run.id}")
    assert "denied" in page and SECRET not in page


def test_json_and_the_count_of_spans_that_were_left_out(serve, workspace):
    tool = [{"key": "gen_ai.tool.name", "value": {"stringValue": "search \ud800\x00"}}]
    spans = [
        {"traceId": "ab" * 16, "spanId": "01" * 8, "name": "search", "attributes": tool},
        {"traceId": "ab" * 16, "spanId": "02" * 8, "name": "SELECT"},
    ]
    body = json.dumps({"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]})
    answer = post(serve(), body, "application/json; charset=utf-8")
    assert json.loads(answer.body)["partialSuccess"]["rejectedSpans"] == "1"
    assert workspace.runs.stats().tool_calls == 1


def test_bad_requests_are_told_apart(serve, workspace):
    server, packed = serve(), gzip.compress(b"{}")
    answers = [
        (400, post(server, "{")),
        (400, post(server, "[" * 100_000)),
        (400, post(server, '{"resourceLogs": []}')),
        (400, post(server, b"\xff\xff", "application/x-protobuf")),
        (400, post(server, packed[:-4], encoding="gzip")),
        (413, post(server, gzip.compress(b" " * (MAX_TRACE_BYTES + 1), 1), encoding="gzip")),
        (415, post(server, "{}", "text/plain")),
        (415, post(server, packed, encoding="br")),
        (200, post(server, '{"resourceSpans": [7, {"scopeSpans": [{"spans": [null]}]}]}')),
    ]
    assert [answer.status for _, answer in answers] == [status for status, _ in answers]
    assert not workspace.runs.list()


def test_no_acknowledged_span_is_lost_to_a_kill(workspace):
    with Served("--no-worker") as server:
        acknowledged = flood(server, senders=8, requests=10, spans=5, kill_after=30)
    stored = stored_commands(workspace)
    assert 150 <= len(acknowledged) < 400
    assert {stored[command] for command in acknowledged} == {1}


def test_serve_takes_a_webhook_and_its_worker_does_the_job(workspace, repo):
    (repo / ".woodshed").mkdir()
    trigger = '[[trigger]]\nname = "ci"\njob = "maintenance"\nsecret_env = "HOOK_SECRET"\n'
    (repo / ".woodshed/triggers.toml").write_text(trigger)
    with Served(env={**os.environ, "HOOK_SECRET": SECRET}) as server:
        assert server.send("POST", "/hooks/ci", "{}").status == 401
        answer = server.send("POST", "/hooks/ci", "{}", {"Authorization": f"Bearer {SECRET}"})
        assert answer.status == 202
        wait_for(lambda: not workspace.jobs.get(json.loads(answer.body)["job"]).open)
        assert 'good">done' in server.signed_in().page("/jobs")
    assert server.process.returncode == 0 and not workspace.jobs.workers()
    assert server.token not in (workspace.context.store.folder / "logs/serve.log").read_text()


def test_a_port_in_use_is_named(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Cannot listen on port {port}" in cli("serve", "--port", port, status=1).err
