"""The real Claude Code and Codex: as models, and as readers of examples."""

import shutil
from pathlib import Path

import pytest
from support.clients import CODEX_CONFIG, client, run_claude, run_codex
from support.scripted_server import ScriptedServer

from woodshed.core.components.example import Example, Solved
from woodshed.core.models import Model, Turn
from woodshed.core.renderers import Site, render
from woodshed.integrations.agents.layout import link_hook
from woodshed.integrations.files import place
from woodshed.integrations.models.choice import backend_named

pytestmark = pytest.mark.slow

PNG = bytes.fromhex(
    "89504e470d0a1a0a0000000d4948445200000001000000010802000000907753de"
    "0000000c49444154789c63f8cfc0000003010100c9fe92ef0000000049454e44ae426082"
)


@pytest.mark.parametrize(("name", "program"), [("claude-code", "claude"), ("codex", "codex")])
def test_a_client_serves_as_a_model_that_can_do_nothing(name, program, home, tmp_path):
    (home / "diary").write_text("Dear diary")
    with ScriptedServer([f"touch {tmp_path}/ran"]) as server:
        (home / ".codex").mkdir()
        (home / ".codex/config.toml").write_text(CODEX_CONFIG.format(url=server.url))
        environment = {
            "HOME": str(home),
            "PATH": f"{client(program).parent}:{Path(shutil.which('node')).parent}",
            "ANTHROPIC_BASE_URL": server.url,
            "ANTHROPIC_API_KEY": "dummy",
            "OPENAI_API_KEY": "dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }
        log = []
        model = Model(backend_named(name, environment), log=log.append, seconds=120, attempts=1)
        assert model.write([Turn(text=f"/help me with @{home}/diary", images=(PNG,))]) == "Done."
    assert server.saw("/help me with") and server.saw("image/png")
    assert not server.saw("Dear diary") and not (tmp_path / "ran").exists()
    assert log[0].reply.usage.input_tokens >= 100
    assert not [*home.glob(".claude/projects/*/*.jsonl"), *home.glob(".codex/sessions/**/*.jsonl")]


@pytest.mark.parametrize("name", ["claude-code", "codex"])
def test_a_similar_request_brings_its_example_to_the_model(name, workspace, repo, home):
    solved = (
        Solved(request="Bump the version to 1.5.0.", solution="./dev release 1.5.0"),
        Solved(request="Turn on the flag dark_mode.", solution="./dev flag dark_mode on"),
    )
    site = Site(machine=workspace.context.machine, root=repo, in_use=frozenset({name}))
    place(render(Example(id="e", solved=solved), site, workspace.context.renderers))
    link_hook(workspace.context.store.folder)
    prompt = "Please bump our version to 2.0.1"
    with ScriptedServer() as server:
        if name == "codex":
            # Stands for the user who has trusted this repository and its hook.
            trust = f'projects={{"{repo}"={{trust_level="trusted"}}}}'
            arguments = ("--dangerously-bypass-hook-trust", "-c", trust)
            run_codex(server, repo, home, prompt, arguments)
        else:
            run_claude(server, repo, home, prompt)
    assert server.saw("./dev release 1.5.0")
    assert not server.saw("dark_mode")
