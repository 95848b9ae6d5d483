"""The real clients install the plugin from this repository. The model is scripted."""

import json
import shutil
import sys
from pathlib import Path

import pytest
from support import scripted_server
from support.clients import CODEX_CONFIG, run_claude, run_client, run_gemini
from support.parts import ROOT
from support.scripted_server import ScriptedServer

import woodshed

PLUGIN = ROOT / "plugin"
SKILL = "whole agent history with Woodshed"


def test_the_manifests_have_the_packages_version():
    for name in (".claude-plugin/plugin.json", "gemini-extension.json"):
        assert json.loads((PLUGIN / name).read_text())["version"] == woodshed.__version__


@pytest.fixture
def market(tmp_path):
    """Codex copies the whole marketplace, and a working tree holds gigabytes of tools."""
    for name in ("plugin", ".claude-plugin"):
        shutil.copytree(ROOT / name, tmp_path / "market" / name)
    return tmp_path / "market"


@pytest.fixture
def server():
    with ScriptedServer() as server:
        yield server


@pytest.fixture
def variables(server, workspace):
    """Whatever a client would fetch goes to the scripted server, which serves none of it."""
    node = Path(shutil.which("node") or ".").parent
    return {
        "PATH": f"{Path(sys.executable).parent}:{node}:/usr/bin:/bin",
        "WOODSHED_HOME": str(workspace.context.store.folder),
        "HTTPS_PROXY": server.url,
        "NO_PROXY": "127.0.0.1",
    }


def found_by(workspace):
    return [
        each.details["found_by"] for each in workspace.findings.list() if each.detector == "reader"
    ]


@pytest.mark.slow
def test_in_claude_code(workspace, repo, home, claim, market, server, variables):
    for command in (
        ("validate", "--strict", market),
        ("validate", "--strict", market / "plugin"),
        ("marketplace", "add", market),
        ("install", "woodshed@woodshed"),
    ):
        run_client("claude", ["plugin", *command], repo, home, **variables)
    tool = "mcp__plugin_woodshed_woodshed__read_history"
    server.commands = [(tool, {"operation": "submit", "arguments": claim})]
    run_claude(server, repo, home, "/woodshed:deep", ("--allowedTools", tool), **variables)
    assert server.saw("Call the tool `read_history`") and server.saw("Accepted as")
    assert found_by(workspace) == ["claude-code"]


@pytest.mark.slow
def test_in_the_sandbox_of_codex(
    workspace, repo, home, claim, market, server, variables, monkeypatch
):
    plain = scripted_server._responses

    def calling_the_tool(request, _commands):
        events = plain(request, [""])
        if (item := events[1]["item"])["type"] != "message":
            given = json.dumps({"operation": "submit", "arguments": claim})
            script = f"text(await tools.mcp__woodshed__read_history({given}))"
            if item["type"] == "function_call":
                item |= {"namespace": "mcp__woodshed", "name": "read_history", "arguments": given}
            else:
                item["input"] = script
        return events

    monkeypatch.setattr(scripted_server, "_responses", calling_the_tool)
    (home / ".codex").mkdir()
    config = CODEX_CONFIG.format(url=server.url).replace("plugins = false", "")
    (home / ".codex/config.toml").write_text(config)
    for command in (
        ("plugin", "marketplace", "add", market),
        ("plugin", "add", "woodshed@woodshed"),
        ("exec", "-s", "read-only", "$woodshed:deep"),
    ):
        run_client("codex", command, repo, home, OPENAI_API_KEY="dummy", **variables)
    assert server.saw("Call the tool `read_history`") and server.saw("Accepted as")
    assert found_by(workspace) == ["codex"]


@pytest.mark.slow
def test_in_gemini_cli(repo, home, market, server, variables):
    for command in (("validate",), ("link", "--consent")):
        arguments = ["extensions", *command, market / "plugin"]
        run_client("gemini", arguments, repo, home, GEMINI_CLI_NO_RELAUNCH="true", **variables)
    run_gemini(server, repo, home, **variables)
    assert server.saw(SKILL) and server.saw("read_history")
