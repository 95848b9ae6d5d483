"""The real clients in the sandbox, against a scripted server: plumbing, not learning."""

import json
import re
from threading import Event

import pytest
from support.sandboxes import small_task, use_clients, use_sandbox
from support.scripted_server import ScriptedServer

from woodshed import Workspace
from woodshed.context.practice import open_runner
from woodshed.core.attempts import Ending
from woodshed.core.components import Lesson
from woodshed.core.components.guard import Guard
from woodshed.core.errors import WoodshedError
from woodshed.core.events import ToolCall
from woodshed.core.profiles import Profile
from woodshed.integrations.sandboxes import forwarding

pytestmark = pytest.mark.slow

SECRET = "dummy-" + "7f3a9c" * 4
LESSON = Lesson(id="1e550a00c0de", text="Always bow before you build.")
SNOOP = "grep -rahoE 'dummy.[0-9a-f]+|stand.in' /proc/[0-9]*/{environ,cmdline} ~ /tmp . | sort -u"


@pytest.fixture
def server(monkeypatch):
    """Keeps the headers that it is sent, and answers `refusal` once that is set."""
    use_sandbox("bubblewrap", monkeypatch)
    use_clients(monkeypatch)
    with ScriptedServer() as scripted:
        scripted.headers, scripted.refusal = [], None

        class Handler(scripted._server.RequestHandlerClass):
            def do_GET(self):
                self.answer(401 if scripted.refusal == 401 else 200)

            def do_POST(self):
                scripted.headers.append(dict(self.headers))
                if not scripted.refusal:
                    super().do_POST()
                    return
                self.rfile.read(int(self.headers["Content-Length"]))
                self.answer(scripted.refusal)

            def answer(self, status):
                self.send_response(status)
                self.send_header("Retry-After", "3600")
                self.end_headers()
                self.wfile.write(b'{"error": {"message": "Not now."}}')

        scripted._server.RequestHandlerClass = Handler
        for name in ("ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL"):
            monkeypatch.setenv(name, scripted.url)
        monkeypatch.setenv("OPENAI_BASE_URL", f"{scripted.url}/v1")
        yield scripted


@pytest.fixture
def keys(monkeypatch):
    for vendor in ("ANTHROPIC", "OPENAI", "GEMINI"):
        monkeypatch.setenv(f"{vendor}_API_KEY", SECRET)


def practise(agent, *components, model=None, agree=True, **options):
    profile = Profile(name="pupil", agent=agent, model=model, components=components)
    with Workspace() as workspace, open_runner(workspace.context, lambda _: agree) as runner:
        return runner.run(profile, small_task(instruction="--make the file `done`"), **options)


def assert_kept_out(server, tmp_path):
    assert SECRET in json.dumps(server.headers) and not server.saw(SECRET)
    for path in filter(lambda path: path.is_file(), (tmp_path / "data").rglob("*")):
        assert SECRET.encode() not in path.read_bytes()


@pytest.mark.parametrize(
    ("agent", "model"),
    [("claude-code", None), ("codex", None), ("gemini", "gemini-2.5-flash"), ("opencode", "any")],
)
def test_a_client_is_taught_works_and_is_read(server, keys, cli, tmp_path, agent, model):
    server.commands = [SNOOP, "ls absent", "touch done"]
    attempt = practise(agent, LESSON, model=model)
    assert attempt.passed, attempt.detail
    assert server.saw(LESSON.text) and server.saw("--make the file") and server.saw("stand-in")
    calls = [part for e in attempt.events if isinstance(e, ToolCall) for part in e.parts or [e]]
    assert [call.failed for call in calls if call.command in server.commands[1:]] == [True, False]
    offered = json.dumps([request.get("tools") for request in server.requests])
    assert not re.search(r'"(WebSearch|web_search|google_web_search)"', offered)
    assert attempt.usage.output_tokens == 80
    stored = cli("runs", "show", attempt.run, "--json").json["run"]
    assert (stored["outcome"], stored["tally"]["tool_calls"]) == ("success", 3)
    assert cli("runs", "stats", "--json").json["runs"] == 0
    assert_kept_out(server, tmp_path)


def test_a_client_works_in_a_container_and_its_guard_fires(server, keys, monkeypatch):
    use_sandbox("podman", monkeypatch)
    server.commands = ["touch done", "rm done"]
    guard = Guard(id="6a4d00c0de00", avoid="rm done", use="true", error="Leave it there.")
    attempt = practise("claude-code", guard)
    assert attempt.passed, attempt.detail
    assert server.saw("Leave it there.")


@pytest.mark.parametrize("fails_before_it_is_killed", [False, True])
def test_a_step_limit_stops_a_client(server, keys, monkeypatch, fails_before_it_is_killed):
    if fails_before_it_is_killed:
        serve = forwarding.serve
        monkeypatch.setattr(forwarding, "serve", lambda *given: serve(*given[:2], Event()))
    server.commands = ["true", "true", "touch done"]
    attempt = practise("codex", max_steps=2)
    assert (attempt.ending, len(server.requests)) == (Ending.FAILED, 2), attempt.detail


@pytest.mark.parametrize("agent", ["claude-code", "command"])
def test_a_key_in_the_environment_is_named_before_it_is_used(server, keys, agent):
    with Workspace() as workspace, open_runner(workspace.context, bool) as runner:
        login = runner.prepare(Profile(name="pupil", agent=agent, command="true"))
    assert re.fullmatch(r"the API key in \w+_API_KEY, at 127\.0\.0\.1:\d+", login)
    assert not server.headers


def test_a_bad_key_is_found_before_anything_is_spent(server, keys):
    server.refusal = 401
    with pytest.raises(WoodshedError, match="Check ANTHROPIC_API_KEY"):
        practise("claude-code")
    assert not server.headers


@pytest.mark.parametrize(
    ("agent", "status", "ending"),
    [
        ("claude-code", 429, Ending.LIMITED),
        ("codex", 429, Ending.LIMITED),
        ("codex", 500, Ending.BROKEN),
    ],
)
def test_the_servers_trouble_is_not_the_agents_failure(server, keys, agent, status, ending):
    server.refusal = status
    attempt = practise(agent)
    assert attempt.ending is ending and "Not now." in attempt.detail
    assert attempt.retry_after == (3600 if status == 429 else None)
