"""Runs the real clients that `scripts/parts` installs: empty environment, dummy key, loopback."""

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


def client(name):
    path = ROOT / ".tools/clients/node_modules/.bin" / name
    need(path.exists() and shutil.which("node"), f"{name} is not installed: run ./scripts/test")
    return path


def run_client(name, arguments, folder, home, **variables):
    program = client(name)
    path = f"{Path(shutil.which('node')).parent}:/usr/bin:/bin"
    return subprocess.run(
        [program, *arguments],
        cwd=folder,
        env={"HOME": str(home), "PATH": path, **variables},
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
