"""Passes a connection from a sandbox to an allowed host, without opening what it carries."""

import contextlib
import http.client
import re
import socket
import threading
import urllib.request
from base64 import b64encode
from collections.abc import Iterable
from fnmatch import fnmatchcase
from urllib.parse import unquote, urlsplit

_CONNECT_SECONDS = 30


def allows(hosts: Iterable[str], host: str) -> bool:
    is_name = re.fullmatch(r"[a-z0-9.-]+", host)
    return bool(is_name) and any(fnmatchcase(host, each) for each in hosts)


def connect(host: str) -> socket.socket:
    """To its HTTPS port, through the user's proxy if they have one."""
    named = urllib.request.getproxies().get("https")
    if not named or urllib.request.proxy_bypass(host):
        return socket.create_connection((host, 443), _CONNECT_SECONDS)
    proxy, headers = urlsplit(named if "://" in named else f"http://{named}"), {}
    if proxy.username:
        login = unquote(f"{proxy.username}:{proxy.password or ''}")
        headers["Proxy-Authorization"] = f"Basic {b64encode(login.encode()).decode()}"
    connection = http.client.HTTPConnection(proxy.hostname or "", proxy.port, _CONNECT_SECONDS)
    connection.set_tunnel(host, 443, headers)
    connection.connect()
    opened: socket.socket = connection.sock
    return opened


def join(inside: socket.socket, outside: socket.socket) -> None:
    """Until either side hangs up."""
    outside.settimeout(None)
    replies = threading.Thread(target=_pour, args=(outside, inside), daemon=True)
    replies.start()
    _pour(inside, outside)
    replies.join()


def _pour(source: socket.socket, target: socket.socket) -> None:
    with contextlib.suppress(OSError):
        while data := source.recv(1 << 16):
            target.sendall(data)
    with contextlib.suppress(OSError):
        target.shutdown(socket.SHUT_RDWR)
