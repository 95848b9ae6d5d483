"""Listens on loopback until it is told to stop."""

import errno
import logging
import os
import socket
from typing import Self

import uvicorn

from woodshed import Workspace
from woodshed.core.errors import WoodshedError
from woodshed.web import app
from woodshed.web.access import Access
from woodshed.web.guard import origin_of
from woodshed.web.routing import Service
from woodshed.workspace.dashboard.views import Views

USUAL_PORT = 7433
_LOOPBACK = "127.0.0.1"


class Server:
    """It is listening once it is made. Without a `port`, on the usual one or else a free one."""

    def __init__(
        self, workspace: Workspace, port: int | None = None, public_url: str | None = None
    ) -> None:
        public_origin = origin_of(public_url) if public_url else None
        context = workspace.context
        views = Views(context)
        self._socket = _listen(port)
        self.port = int(self._socket.getsockname()[1])
        access = Access(context, self.port, public_origin)
        self.url = f"http://{_LOOPBACK}:{self.port}/?token={access.secret}"
        config = uvicorn.Config(
            app.build(Service(access, views), public_origin),
            log_config=None,
            access_log=False,  # An address can hold a token.
            server_header=False,
            proxy_headers=False,
            lifespan="off",
            ws="none",
            timeout_graceful_shutdown=5,
        )
        self._uvicorn = uvicorn.Server(config)

    def run(self) -> None:
        """Until `stop`, Ctrl-C or SIGTERM. Requests under way get a few seconds to finish."""
        logging.getLogger("uvicorn").setLevel(logging.CRITICAL)  # Failures are logged by the app.
        self._uvicorn.run([self._socket])

    def stop(self) -> None:
        self._uvicorn.should_exit = True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._socket.close()


def _listen(port: int | None) -> socket.socket:
    try:
        listener = socket.create_server((_LOOPBACK, USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None and error.errno == errno.EADDRINUSE:
            return _listen(0)
        cause = os.strerror(error.errno) if error.errno else error
        raise WoodshedError(
            f"Cannot listen on port {port or USUAL_PORT}: {cause}. Pick another with --port."
        ) from error
    # Or each answer on a kept connection would wait 40 ms between its headers and its body.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
