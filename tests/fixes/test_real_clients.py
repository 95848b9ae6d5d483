"""The real clients against a scripted server. This shows plumbing, not learning."""

import pytest
from support.clients import run_claude, run_codex
from support.scripted_server import ScriptedServer

pytestmark = pytest.mark.slow

MISTAKE = ["./check --all", "./check --offline"]
LESSON = "Give `./check` `--offline`, not `--all`"
SCRIPT = '#!/bin/sh\n[ "$1" = --offline ] || { echo "error: needs the VPN"; exit 3; }\n'


def sends_lesson(run, repo, home):
    with ScriptedServer() as server:
        run(server, repo, home)
    assert server.requests
    return server.saw(LESSON)


@pytest.mark.parametrize(
    ("run", "files"),
    [
        (run_claude, {}),
        (run_claude, {"CLAUDE.md": "Be kind.\n"}),
        (run_claude, {"CLAUDE.local.md": "Be kind.\n"}),
        (run_codex, {"CLAUDE.md": "Be kind.\n"}),
        (run_codex, {"AGENTS.override.md": "Be kind.\n" * 5000}),
    ],
)
def test_a_lesson_from_a_clients_own_runs_reaches_its_model_until_rollback(
    cli, repo, home, run, files
):
    for name, text in (files | {"check": SCRIPT}).items():
        (repo / name).write_text(text)
    (repo / "check").chmod(0o755)
    for _ in range(2):
        with ScriptedServer(MISTAKE) as server:
            run(server, repo, home)
    report = cli("improve", "--json").json
    assert (report["stats"]["tool_calls"], report["stats"]["failed_calls"]) == (4, 2)
    proposal = next(each["id"] for each in report["proposals"] if each["kind"] == "lesson")

    cli("review", proposal, "--approve")
    cli("apply", proposal)
    assert sends_lesson(run, repo, home)

    cli("rollback", proposal)
    assert not sends_lesson(run, repo, home)
