"""Forwards one HTTP request from a sandbox to its endpoint, and notes how it was answered."""

import contextlib
import http.client
import io
import os
import socket
import ssl
import threading
import time
import urllib.error
import urllib.request
from email.message import Message
from http.server import BaseHTTPRequestHandler
from typing import Any
from urllib.parse import unquote, urlsplit

import truststore

from woodshed.core import usage_limits
from woodshed.core.records import now
from woodshed.core.redaction import MARK
from woodshed.core.sandboxes import Endpoint
from woodshed.core.text import excerpt
from woodshed.integrations.sandboxes import tunnel

_TIMEOUT_SECONDS = 600
_MAX_BODY_BYTES = 100_000_000
_PATIENCE = 4
"""Errors in a row after which a client is stopped. Some would retry for minutes."""
_ONLY_THE_MODEL = "Only the model's endpoint can be reached from here"
_CREDENTIALS = {"authorization", "x-api-key", "api-key", "x-goog-api-key", "chatgpt-account-id"}
_PER_HOP = {"host", "connection", "keep-alive", "transfer-encoding", "accept-encoding", "expect"}


def serve(connection: socket.socket, endpoint: Endpoint, over: threading.Event) -> None:
    with connection, contextlib.suppress(OSError, ValueError, http.client.HTTPException):
        _Handler(connection, endpoint, over)


def ask(url: str, headers: dict[str, str], body: bytes | None, seconds: float) -> Any:
    """The reply, whatever its status. No reply at all becomes a 502."""
    local = urlsplit(url).hostname in ("127.0.0.1", "localhost", "::1")
    opener = urllib.request.OpenerDirector()  # Without the handler that follows redirects.
    opener.add_handler(urllib.request.ProxyHandler({} if local else None))
    opener.add_handler(urllib.request.HTTPHandler())
    if urlsplit(url).scheme == "https":
        opener.add_handler(urllib.request.HTTPSHandler(context=_trust()))
    opener.add_handler(urllib.request.UnknownHandler())
    try:
        return opener.open(urllib.request.Request(url, body, headers), timeout=seconds)
    except (OSError, ValueError, http.client.HTTPException) as error:
        # A ValueError would quote the header that it objects to.
        why = type(error).__name__ if isinstance(error, ValueError) else error
        reason = io.BytesIO(f"{urlsplit(url).hostname} did not answer: {why}".encode())
        return urllib.error.HTTPError(url, 502, "Bad Gateway", Message(), reason)


def _trust() -> ssl.SSLContext:
    """The system's certificates. On macOS Python's own has none, or lacks a company's."""
    if os.environ.get("SSL_CERT_FILE"):
        return ssl.create_default_context()
    return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


class _Handler(BaseHTTPRequestHandler):
    def __init__(self, connection: socket.socket, endpoint: Endpoint, over: threading.Event):
        self._endpoint, self._over = endpoint, over
        super().__init__(connection, ("sandbox", 0), None)  # type: ignore[arg-type]

    def do_GET(self) -> None:
        if self.headers.get("Upgrade"):
            self.send_error(426, "Use plain HTTP")
        else:
            self._forward(None)

    def do_POST(self) -> None:
        endpoint = self._endpoint
        body = self._body()
        if endpoint.url and endpoint.max_steps is not None and endpoint.steps >= endpoint.max_steps:
            endpoint.out_of_steps = True
            self._over.set()
            self.send_error(400, "The step limit has been reached")
        else:
            self._forward(body)

    def do_CONNECT(self) -> None:
        endpoint, (host, _, port) = self._endpoint, self.path.lower().rpartition(":")
        if port != "443" or not tunnel.allows(endpoint.hosts, host):
            self.send_error(403, _ONLY_THE_MODEL)
            return
        try:
            outside = tunnel.connect(host)
        except (OSError, ValueError, http.client.HTTPException) as error:
            endpoint.complaint = f"{host} did not answer: {error}"
            endpoint.status, endpoint.errors = 502, endpoint.errors + 1
            if endpoint.errors >= _PATIENCE:
                self._over.set()
            self.send_error(502)
            return
        endpoint.status, endpoint.errors = None, 0
        with outside:
            self.send_response_only(200)
            self.end_headers()
            tunnel.join(self.connection, outside)

    def log_message(self, format: str, *args: Any) -> None:
        """The terminal belongs to the command that the user ran."""

    def _body(self) -> bytes:
        if self.headers.get("Transfer-Encoding", "").lower() != "chunked":
            return self._read(int(self.headers.get("Content-Length", 0)), 0)
        body = bytearray()
        while size := int(self.rfile.readline(100).split(b";")[0], 16):
            body += self._read(size, len(body))
            self.rfile.readline(100)
        self.rfile.readline(100)
        return bytes(body)

    def _read(self, size: int, so_far: int) -> bytes:
        if not 0 <= size <= _MAX_BODY_BYTES - so_far:
            raise ValueError("The request is too large.")
        return self.rfile.read(size)

    def _forward(self, body: bytes | None) -> None:
        if self._endpoint.hosts or self.path[:1] != "/" or ".." in unquote(self.path).split("/"):
            self.send_error(403, _ONLY_THE_MODEL)
            return
        url = self._endpoint.url.rstrip("/") + self.path
        with ask(url, self._headers(), body, _TIMEOUT_SECONDS) as reply:
            complaint = self._hide(reply.read(1 << 16)) if reply.status >= 400 else b""
            if body is not None:
                self._note(reply, complaint)
            self.send_response_only(reply.status)
            for name, value in reply.headers.items():
                if name.lower() not in (*_PER_HOP, "content-length", "set-cookie"):
                    self.send_header(name, value)
            self.send_header("Connection", "close")
            self.end_headers()
            self.wfile.write(complaint)
            while reply.status < 400 and (data := self._next(reply)):
                self.wfile.write(data)

    def _next(self, reply: http.client.HTTPResponse) -> bytes:
        try:
            return reply.read1(1 << 16)
        except (OSError, http.client.HTTPException) as error:
            self._endpoint.status = 502
            self._endpoint.complaint = f"The reply broke off: {error!r}"
            raise

    def _headers(self) -> dict[str, str]:
        headers = {}
        for name, value in self.headers.items():
            if name.lower() in _CREDENTIALS:
                scheme, space, token = value.rpartition(" ")
                headers[name] = scheme + space + self._endpoint.secrets.get(token, token)
            elif name.lower() not in (*_PER_HOP, "content-length"):
                headers[name] = value
        return headers

    def _hide(self, complaint: bytes) -> bytes:
        """Some servers quote the key that they turn down."""
        for secret in self._endpoint.secrets.values():
            complaint = complaint.replace(secret.encode(), MARK.encode())
        return complaint

    def _note(self, reply: Any, complaint: bytes) -> None:
        endpoint = self._endpoint
        endpoint.requests += 1
        if "count" in self.path.lower().rpartition("/")[2]:
            return  # Counting tokens is no step, and many gateways cannot do it.
        failed = reply.status >= 400
        endpoint.status = reply.status
        said = complaint.decode(errors="replace")
        endpoint.complaint = excerpt(said, 400)
        endpoint.retry_after = _wait(reply.headers, said) if failed else None
        endpoint.steps += not failed
        endpoint.errors = endpoint.errors + 1 if failed else 0
        if endpoint.errors >= _PATIENCE or (endpoint.retry_after or 0) > 60:
            self._over.set()


def _wait(headers: Message, said: str) -> float | None:
    with contextlib.suppress(TypeError, ValueError):
        return max(float(headers["Retry-After"]), 0)
    with contextlib.suppress(TypeError, ValueError):
        return max(float(headers["anthropic-ratelimit-unified-reset"]) - time.time(), 0)
    return usage_limits.seconds_left(said, now())
