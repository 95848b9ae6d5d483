"""Runs the real clients that `scripts/parts` installs: empty environment, dummy key, loopback."""

import json
import os
import shutil
import subprocess
from pathlib import Path

from support.parts import ROOT, need

CODEX_CONFIG = """\
model_provider = "scripted"
[model_providers.scripted]
name = "scripted"
base_url = "{url}/v1"
env_key = "OPENAI_API_KEY"
wire_api = "responses"
[analytics]
enabled = false
[features]
plugins = false
"""
GEMINI_SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "privacy": {"usageStatisticsEnabled": False},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "tools": {"useRipgrep": False},
}


def client(name):
    path = ROOT / ".tools/clients" / ("mini/bin" if name == "mini" else "node_modules/.bin") / name
    need(path.exists() and shutil.which("node"), f"{name} is not installed: run ./scripts/test")
    return path


def run_client(name, arguments, folder, home, **variables):
    program = client(name)
    path = f"{Path(shutil.which('node')).parent}:/usr/bin:/bin"
    # A repository's hooks find Woodshed through its data folder.
    data = {name: os.environ[name] for name in ["WOODSHED_HOME"] if name in os.environ}
    return subprocess.run(
        [program, *arguments],
        cwd=folder,
        env={"HOME": str(home), "PATH": path, **data, **variables},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=180,
        check=True,
    )


def run_claude(
    server, folder, home, prompt="hi", arguments=("--allowedTools", "Bash"), **variables
):
    return run_client(
        "claude",
        ["-p", prompt, *arguments],
        folder,
        home,
        ANTHROPIC_BASE_URL=server.url,
        ANTHROPIC_API_KEY="dummy",
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC="1",
        **variables,
    )


def run_codex(server, folder, home, prompt="hi", arguments=("-s", "workspace-write"), **variables):
    (home / ".codex").mkdir(exist_ok=True)
    (home / ".codex/config.toml").write_text(CODEX_CONFIG.format(url=server.url))
    arguments = ["exec", *arguments, prompt]
    return run_client("codex", arguments, folder, home, OPENAI_API_KEY="dummy", **variables)


def run_gemini(server, folder, home, prompt="hi", arguments=("--yolo",), **variables):
    """Keeps whatever else a test has put in the user's settings."""
    settings = home / ".gemini/settings.json"
    settings.parent.mkdir(exist_ok=True)
    present = json.loads(settings.read_text()) if settings.exists() else {}
    settings.write_text(json.dumps(GEMINI_SETTINGS | present))
    return run_client(
        "gemini",
        ["-p", prompt, "-m", "gemini-2.5-flash", "--skip-trust", *arguments],
        folder,
        home,
        GEMINI_API_KEY="dummy",
        GOOGLE_GEMINI_BASE_URL=server.url,
        GEMINI_CLI_NO_RELAUNCH="true",
        **variables,
    )


def run_opencode(server, folder, home, prompt="hi", arguments=("--format", "json"), **variables):
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{server.url}/v1", "apiKey": "dummy"},
        "models": {"scripted": {}},
    }
    config = {"provider": {"scripted": provider}, "model": "scripted/scripted", "autoupdate": False}
    return run_client(
        "opencode",
        ["run", *arguments, prompt],
        folder,
        home,
        OPENCODE_CONFIG_CONTENT=json.dumps(config),
        OPENCODE_DISABLE_MODELS_FETCH="1",
        OPENCODE_DISABLE_DEFAULT_PLUGINS="1",
        npm_config_offline="true",
        **variables,
    )


def run_mini(server, folder, home, prompt="hi", arguments=(), **variables):
    return run_client(
        "mini",
        ["-t", prompt, "-m", "openai/scripted", "--yolo", "--exit-immediately", *arguments],
        folder,
        home,
        OPENAI_API_KEY="dummy",
        OPENAI_API_BASE=f"{server.url}/v1",
        MSWEA_CONFIGURED="1",
        MSWEA_COST_TRACKING="ignore_errors",
        LITELLM_LOCAL_MODEL_COST_MAP="True",
        **variables,
    )
