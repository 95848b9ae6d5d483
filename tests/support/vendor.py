"""Plays the vendors for a client that is signed in: a proxy on loopback that answers by itself."""

import io
import json
import ssl
import subprocess

import zstandard

from support.scripted_server import ScriptedServer

HOSTS = ("api.anthropic.com", "platform.claude.com", "claude.ai", "chatgpt.com", "auth.openai.com")
ACCOUNT = {
    "id": "account-7",
    "workspace_backend_origin": "https://chatgpt.com",
    "account_routing_override": "NO_CONSTRAINT",
}


def _certificate(folder):
    """A new authority, and a server's certificate from it."""
    new = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1"
    names = ",".join(f"DNS:{host}" for host in HOSTS)
    for rest in (
        "-subj /CN=authority -keyout ca.key -out ca.pem",
        "-subj /CN=vendor -keyout own.key -out own.pem -CA ca.pem -CAkey ca.key "
        f"-addext subjectAltName={names} -addext basicConstraints=CA:FALSE",
    ):
        subprocess.run(f"{new} {rest}".split(), cwd=folder, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "own.pem", folder / "own.key")
    return context


class Vendor(ScriptedServer):
    """`refusal` is a status, headers and a body. `renewed` is the token that a renewal gives."""

    def __init__(self, folder, renewed):
        super().__init__()
        self.authority, tls, outer = folder / "ca.pem", _certificate(folder), self
        self.hosts, self.tokens, self.refusal = set(), [], None

        class Handler(self._server.RequestHandlerClass):
            def do_CONNECT(self):
                outer.hosts.add(self.path.removesuffix(":443"))
                self.send_response(200)
                self.end_headers()
                try:
                    with tls.wrap_socket(self.connection, server_side=True) as opened:
                        Handler(opened, self.client_address, self.server)
                except OSError:
                    pass

            def do_GET(self):
                if self.path.endswith("/accounts/check"):
                    self.answer(200, {}, {"accounts": [ACCOUNT]})
                else:
                    self.answer(426 if self.headers["Upgrade"] else 404, {}, {})

            def do_POST(self):
                body = self.rfile.read(int(self.headers["Content-Length"] or 0))
                if self.headers["Content-Encoding"] == "zstd":
                    body = zstandard.ZstdDecompressor().stream_reader(body).read()
                if self.path.endswith("/token"):
                    tokens = {"access_token": renewed, "refresh_token": "next", "expires_in": 9999}
                    self.answer(200, {}, tokens | {"scope": "user:inference"})
                elif not self.path.partition("?")[0].endswith(("/messages", "/responses")):
                    self.answer(404, {}, {})
                elif self.headers["Authorization"] != f"Bearer {renewed}":
                    self.answer(401, {}, {"error": {"message": "That token has expired."}})
                elif outer.refusal:
                    self.answer(*outer.refusal)
                else:
                    outer.tokens.append(self.headers["Authorization"].removeprefix("Bearer "))
                    self.headers.replace_header("Content-Length", str(len(body)))
                    self.rfile = io.BytesIO(body)
                    super().do_POST()

            def answer(self, status, headers, body):
                text = json.dumps(body).encode()
                self.protocol_version = "HTTP/1.1"  # Or Codex tries its WebSocket five times.
                self.send_response(status)
                usual = {"Content-Length": len(text), "Connection": "close"}
                usual["Content-Type"] = "application/json"
                for name, value in (usual | headers).items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(text)

        self._server.RequestHandlerClass = Handler
