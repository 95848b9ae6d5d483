"""What every request passes first: the Host and Origin checks, and the security headers."""

import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from woodshed.core.errors import UsageError

# Any port, since a tunnel may change it.
_LOOPBACK = re.compile(r"(?:127\.0\.0\.1|localhost|\[::1\])(?::\d{1,5})?")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "
        "connect-src 'self'; frame-src 'self'; form-action 'self'; base-uri 'none'; "
        "frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def origin_of(url: str) -> str:
    """As a browser would send it."""
    try:
        parts = urlsplit(url.strip().lower())
        usual_port = {"http": 80, "https": 443}[parts.scheme]
        if parts.hostname and not (parts.path.strip("/") or parts.query or parts.username):
            host = parts.netloc.removesuffix(f":{parts.port}" if parts.port == usual_port else "")
            return f"{parts.scheme}://{host}"
    except (KeyError, ValueError):
        pass
    raise UsageError(f"{url!r} is not an address like https://woodshed.example.com, with no path.")


@dataclass
class Guard:
    app: ASGIApp
    public_origin: str | None
    """That of a proxy in front."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_secured(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        refusal = self._refusal(Headers(scope=scope))
        await (PlainTextResponse(refusal, 403) if refusal else self.app)(
            scope, receive, send_secured
        )

    def _refusal(self, headers: Headers) -> str | None:
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        local = _LOOPBACK.fullmatch(host)
        if not local and not (self.public_origin or "").endswith(f"://{host}"):
            return "This server does not answer to that name. See `woodshed serve --public-url`."
        if origin not in (None, self.public_origin, f"http://{host}" if local else None):
            return "Pages of other sites may not call this server."
        return None


def check_length(request: Request, limit: int) -> None:
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large(limit)


async def read_body(request: Request, limit: int) -> bytes:
    """Stops at the limit, whether or not a length was declared."""
    body = bytearray()
    async for piece in request.stream():
        body += piece
        if len(body) > limit:
            raise too_large(limit)
    return bytes(body)


def too_large(limit: int) -> HTTPException:
    return HTTPException(413, f"The body is larger than {limit:,} bytes.")
