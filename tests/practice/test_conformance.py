"""What every sandbox must do, on the real thing."""

import contextlib
import os
import socket
import subprocess
import sys
import threading
import time
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from support.sandboxes import use_sandbox

from woodshed.core.sandboxes import RELAY_URL, Endpoint, Limits, Mount, Room, SandboxError

pytestmark = pytest.mark.slow


@pytest.fixture(params=["bubblewrap", "podman"])
def sandbox(request, monkeypatch):
    return use_sandbox(request.param, monkeypatch)


@pytest.fixture
def sh(sandbox):
    def run(text, limits=None, stdin=b"", program="bash", **room):
        return sandbox.run([program, "-c", text], Room(**room), limits or Limits(seconds=60), stdin)

    return run


@pytest.fixture
def server():
    """Answers with the status that the path names, and quotes the key that it was sent."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            httpd.seen.append((self.path, self.headers["Authorization"]))
            status = int(self.path.rpartition("/")[2])
            self.send_response(status)
            self.end_headers()
            self.wfile.write(body if status == 200 else self.headers["Authorization"].encode())

        def log_message(self, *args):
            pass

    httpd = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    httpd.seen, httpd.url = [], f"http://127.0.0.1:{httpd.server_port}"
    threading.Thread(target=httpd.serve_forever, args=(0.05,), daemon=True).start()
    yield httpd
    httpd.shutdown()
    httpd.server_close()


def sleeper():
    """An argument for `sleep` that no other process has."""
    return f"600.{uuid.uuid4().int % 10**12}"


def is_sleeping(mark):
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        with contextlib.suppress(OSError):
            if path.read_bytes() == f"sleep\0{mark}\0".encode():
                return True
    return False


def soon(condition):
    deadline = time.monotonic() + 30
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
    return condition()


def test_streams_status_and_files_pass_through(sh, tmp_path):
    folder = tmp_path / "a, b: café"
    (folder / "fixed").mkdir(parents=True)
    done = sh(
        'cat >in; echo "$WORD $PWD"; touch /fixed/x 2>/dev/null || printf "\\377no" >&2; exit 7',
        stdin=b"x" * 300_000,
        mounts=[Mount(folder, "/app", writable=True), Mount(folder / "fixed", "/fixed")],
        folder="/app",
        environment={"WORD": "it's $here"},
    )
    assert (done.exit_code, done.stdout, done.stderr) == (7, "it's $here /app\n", "\ufffdno")
    assert (folder / "in").read_bytes() == b"x" * 300_000
    assert (folder / "in").stat().st_uid == os.getuid()


def test_a_missing_program_is_a_result_and_a_missing_mount_is_a_fault(sandbox, sh, tmp_path):
    assert sandbox.run(["no-such-program"], Room(), Limits()).exit_code == 127
    with pytest.raises(SandboxError, match="did not start"):
        sh("true", mounts=[Mount(tmp_path / "absent", "/app")])


def test_nothing_of_the_host_shows(sandbox, home, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", "http://host-only.invalid")
    (home / "private").write_text("host-only")
    text = f"env; cat {home}/private /proc/[0-9]*/environ; ls /proc/{os.getpid()}/root{home}"
    output = use_sandbox(sandbox.name, monkeypatch).run(["bash", "-c", text], Room(), Limits())
    assert "PATH=" in output.stdout
    assert "host-only" not in output.stdout and "private" not in output.stdout


def test_there_is_no_network_unless_it_is_granted(sh):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        connect = f"echo >/dev/tcp/127.0.0.1/{listener.getsockname()[1]}"
        assert not sh(connect).ok
        assert sh(connect, network=True).ok


def test_memory_file_size_and_output_are_limited(sh):
    done = sh(
        "python3 -c 'bytearray(400 << 20)' 2>/dev/null || echo no memory;"
        "python3 -c 'bytearray(40 << 20)' && echo some memory;"
        "head -c 3000000 /dev/zero >/tmp/big || echo no room; yes | head -c 5000000; echo end",
        Limits(memory_mb=200, file_mb=2, output_bytes=1000),
    )
    assert done.stdout.startswith("no memory\nsome memory\nno room\n")
    assert done.stdout.endswith("end\n") and done.truncated and len(done.stdout) < 1100


def test_nothing_outlives_the_command_or_its_time(sh):
    mark = sleeper()
    assert sh(f"(trap '' HUP TERM; sleep {mark} >/dev/null 2>&1 &); sleep 0.1").ok
    assert not is_sleeping(mark)
    done = sh(f"echo begun; sleep {mark} & sleep {mark}", Limits(seconds=2))
    assert (done.timed_out, done.exit_code, done.stdout) == (True, None, "begun\n")
    assert not is_sleeping(mark)


@pytest.mark.parametrize("endpoint", ["None", "Endpoint(url='http://127.0.0.1:9')"])
def test_it_dies_with_a_parent_that_is_killed(sandbox, endpoint):
    mark = sleeper()
    program = f"""
from woodshed.core.sandboxes import *
from woodshed.integrations.machine import this_machine
from woodshed.integrations.sandboxes.choice import find_sandbox
find_sandbox(this_machine()).run(["sleep", "{mark}"], Room(endpoint={endpoint}), Limits())
"""
    with subprocess.Popen([sys.executable, "-c", program]) as parent:
        began = soon(lambda: is_sleeping(mark))
        parent.kill()
    assert began and soon(lambda: not is_sleeping(mark))


def test_the_relay_reaches_its_endpoint_alone_and_keeps_the_secret(sh, server):
    program = f"""
import http.client, os, socket, sys
def post(path, body=b"?"):
    connection = http.client.HTTPConnection("{RELAY_URL.removeprefix("http://")}")
    connection.request("POST", path, body, {{"Authorization": "Bearer " + os.environ["KEY"]}})
    reply = connection.getresponse()
    return reply.status, reply.read()
large = os.urandom(3 << 20)
print(sys.stdin.read(), post("/200", large) == (200, large), post("/429")[1].decode())
print(post("{server.url}/200")[0], post("/../200")[0])
print(socket.socket().connect_ex(("127.0.0.1", {server.server_port})) != 0)
"""
    endpoint = Endpoint(url=f"{server.url}/v1", secrets={"stand-in": "real-secret"})
    done = sh(
        program, stdin=b"hi", program="python3", endpoint=endpoint, environment={"KEY": "stand-in"}
    )
    assert done.stdout.splitlines()[1:] == ["403 403", "True"], done
    assert done.stdout.startswith("hi True Bearer ") and "real-secret" not in done.stdout
    assert server.seen == [("/v1/200", "Bearer real-secret"), ("/v1/429", "Bearer real-secret")]
    assert (endpoint.steps, endpoint.status) == (1, 429)
