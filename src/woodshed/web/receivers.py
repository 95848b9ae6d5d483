"""The routes that programs call: OTLP traces, and the webhooks of triggers."""

import json
import zlib

from google.protobuf.json_format import MessageToDict
from google.protobuf.message import DecodeError
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import (
    ExportTraceServiceRequest,
    ExportTraceServiceResponse,
)
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from woodshed.features.jobs import webhooks
from woodshed.features.jobs.trigger_format import WebhookError
from woodshed.features.tokens.records import Role
from woodshed.loop.observe.receiving import receive_traces
from woodshed.web.guard import check_length, read_body, too_large
from woodshed.web.routing import service_of

MAX_TRACE_BYTES = 16_000_000
"""Before and after decompression."""
_PROTOBUF, _JSON = "application/x-protobuf", "application/json"
_GZIP_OR_ZLIB = 32 + zlib.MAX_WBITS


async def traces(request: Request) -> Response:
    check_length(request, MAX_TRACE_BYTES)
    sender = await run_in_threadpool(service_of(request).access.admit, request, Role.INGEST)
    body = await read_body(request, MAX_TRACE_BYTES)
    async with service_of(request).receiving:
        return await run_in_threadpool(_store, request, sender.name, body)


def _store(request: Request, sender: str, body: bytes) -> Response:
    """The answer goes out only after the commit, so a 200 is a promise."""
    media = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    decoded = _decode(media, _inflate(request.headers.get("content-encoding", ""), body))
    context = service_of(request).views.acting(sender).context
    answer = ExportTraceServiceResponse()
    if left_out := receive_traces(context.store, context.machine, decoded):
        answer.partial_success.rejected_spans = len(left_out)
        answer.partial_success.error_message = left_out[0]
    if media == _JSON:
        return JSONResponse(MessageToDict(answer))
    return Response(answer.SerializeToString(), media_type=_PROTOBUF)


def _inflate(encoding: str, body: bytes) -> bytes:
    if encoding.lower() in ("", "identity"):
        return body
    if encoding.lower() not in ("gzip", "deflate"):
        raise HTTPException(415, "Compress with gzip or deflate, or not at all.")
    inflater = zlib.decompressobj(_GZIP_OR_ZLIB)
    try:
        plain = inflater.decompress(body, MAX_TRACE_BYTES + 1)
    except zlib.error as error:
        raise HTTPException(400, f"The body is not valid {encoding}.") from error
    if len(plain) > MAX_TRACE_BYTES:
        raise too_large(MAX_TRACE_BYTES)
    if not inflater.eof or inflater.unused_data:
        raise HTTPException(400, f"The body is not one whole {encoding} stream.")
    return plain


def _decode(media: str, body: bytes) -> object:
    if media not in (_PROTOBUF, _JSON):
        raise HTTPException(415, f"The Content-Type must be {_PROTOBUF} or {_JSON}.")
    try:
        if media == _PROTOBUF:
            return MessageToDict(ExportTraceServiceRequest.FromString(body))
        decoded = json.loads(body)
    except (DecodeError, ValueError, RecursionError) as error:
        raise HTTPException(400, f"The body is not valid {media}.") from error
    if not isinstance(decoded, dict) or (decoded and not _has_spans(decoded)):
        raise HTTPException(400, "The body is no OTLP trace request: it lacks `resourceSpans`.")
    return decoded


def _has_spans(decoded: dict[str, object]) -> bool:
    return isinstance(decoded.get("resourceSpans", decoded.get("resource_spans")), list)


async def other_signal(request: Request) -> Response:
    raise HTTPException(404, "Only traces are received, at /v1/traces.")


async def webhook(request: Request) -> Response:
    """The trigger's own secret is what admits the caller."""
    check_length(request, webhooks.MAX_BODY_BYTES)
    body, views = await read_body(request, webhooks.MAX_BODY_BYTES), service_of(request).views
    accept = views.acting(views.context.machine.user).jobs.accept_webhook
    try:
        job = await run_in_threadpool(accept, request.path_params["name"], request.headers, body)
    except WebhookError as error:
        raise HTTPException(error.status, str(error)) from error
    return JSONResponse({"job": job.id}, 202)


ROUTES = [
    Route("/v1/traces", traces, methods=["POST"]),
    Route("/v1/{signal}", other_signal, methods=["POST"]),
    Route("/hooks/{name}", webhook, methods=["POST"]),
]
