"""`woodshed mcp` as clients meet it."""

import json
import os
import subprocess
import sys
from contextlib import AsyncExitStack
from pathlib import Path

import anyio
import pytest
from mcp import Client, StdioServerParameters, types
from support.clients import run_claude
from support.sandboxes import use_sandbox
from support.scripted_server import ScriptedServer
from support.teaching import COUNT_WORDS, GIT_POWER, let_in, teach, write_manifest

from woodshed.core.components import Lesson
from woodshed.core.toolsets import OWN_TOOLS

LESSON = Lesson(id="a1", text="Deploy with `./ship`, from a clean tree.")
# On a busy machine the client would begin without the server.
PATIENT = dict.fromkeys(
    ("MCP_TIMEOUT", "MCP_CONNECT_TIMEOUT_MS", "CLAUDE_CODE_MCP_STARTUP_WAIT_MS"), "120000"
)


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_over_stdio_with_errors_and_news_of_a_changed_list(workspace, repo, mode):
    teach(workspace, LESSON)
    write_manifest(repo)
    command = StdioServerParameters(
        command=sys.executable, args=["-m", "woodshed", "mcp"], env=dict(os.environ), cwd=repo
    )

    async def talk():
        changed = anyio.Event()

        async def listen(message):
            if isinstance(message, types.ToolListChangedNotification):
                changed.set()

        async with AsyncExitStack() as stack:
            client = await stack.enter_async_context(
                Client(command, mode=mode, message_handler=listen)
            )
            if mode == "auto":
                news = await stack.enter_async_context(client.listen(tools_list_changed=True))
            assert {each.name for each in (await client.list_tools()).tools} == OWN_TOOLS
            found = await client.call_tool("recall", {"query": "deploy"})
            assert not found.is_error and LESSON.text in found.content[0].text
            wrong = await client.call_tool("recall", {"query": ["deploy"]})
            assert wrong.is_error and "`query`" in wrong.content[0].text
            workspace.capsules.enrol("git-power", confirm=lambda _: True)
            with anyio.fail_after(60):
                await (anext(aiter(news)) if mode == "auto" else changed.wait())
            assert (await client.call_tool("git_push", {})).is_error

    anyio.run(talk)


def test_initialize_is_answered_before_the_store_is_loaded(repo, tmp_path):
    client = {"name": "test", "version": "1"}
    asked = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
    request = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": asked}
    command = [sys.executable, "-X", "importtime", "-m", "woodshed", "mcp"]
    with (
        (tmp_path / "imports").open("w") as log,
        subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, text=True
        ) as server,
    ):
        print(json.dumps(request), file=server.stdin, flush=True)
        assert json.loads(server.stdout.readline())["result"]["serverInfo"]["name"] == "woodshed"
    loaded = (tmp_path / "imports").read_text()
    assert "woodshed.mcp.server" in loaded
    assert "sqlalchemy" not in loaded and "woodshed.workspace" not in loaded


@pytest.mark.slow
def test_the_real_claude_code_recalls_appends_meets_a_lock_and_uses_an_approved_tool(
    cli, workspace, repo, home, monkeypatch
):
    use_sandbox("bubblewrap", monkeypatch)
    (home / ".claude").mkdir()
    with monkeypatch.context() as bare:
        bare.setenv("PATH", str(Path(sys.executable).parent))
        cli("init", "--yes")
    teach(workspace, LESSON)
    write_manifest(repo, GIT_POWER.replace('tools = ["count_words"]', ""))
    cli("profiles", "enrol", "git-power", "--yes")

    def session(*steps):
        script = [s if isinstance(s, str) else (f"mcp__woodshed__{s[0]}", s[1]) for s in steps]
        with ScriptedServer(script) as server:
            run_claude(
                server, repo, home, arguments=("--allowedTools", "Bash,mcp__woodshed"), **PATIENT
            )
        blocks = (
            block
            for message in max(server.requests, key=lambda each: len(each["messages"]))["messages"]
            if isinstance(message["content"], list)
            for block in message["content"]
        )
        results = (each for each in blocks if each["type"] == "tool_result")
        return [(each.get("is_error", False), json.dumps(each["content"])) for each in results]

    recalled, appended, locked, pushed, _, early = session(
        ("recall", {"query": "How do I deploy?"}),
        ("skill_notebook_append", {"text": "Run the linter before a commit."}),
        ("git_push", {}),
        "git push origin main",
        ("request_tool", COUNT_WORDS),
        ("count_words", {"text": "one two"}),
    )
    assert LESSON.text in recalled[1] and not recalled[0]
    assert not appended[0] and "pending, untested" in appended[1]
    assert locked[0] and "2 more passes" in locked[1]
    assert pushed[0] and "locked in the capsule git-power" in pushed[1]
    assert early[0] and workspace.profiles.get().lessons == (LESSON,)

    let_in(workspace, next(e.id for e in workspace.proposals.list() if e.change.kind == "tool"))
    next(repo.glob(".woodshed/guards/*")).unlink()  # So that the client's own denial shows.
    counted, denied = session(("count_words", {"text": "x " * 4321}), "git push origin main")
    assert not counted[0] and "4321" in counted[1]
    assert denied[0] and "denied" in denied[1]
