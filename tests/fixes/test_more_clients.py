"""Gemini CLI, OpenCode, Amp and mini-swe-agent. The slow tests show plumbing, not learning."""

import json

import pytest
from support.clients import run_client, run_gemini, run_mini, run_opencode
from support.scripted_server import ScriptedServer

from woodshed.core.components import Lesson
from woodshed.core.renderers import Site
from woodshed.integrations import plugins

MISTAKE = ["./check --all", "./check --offline"]
LESSON = "Give `./check` `--offline`, not `--all`"
SCRIPT = '#!/bin/sh\n[ "$1" = --offline ] || { echo "error: needs the VPN"; exit 3; }\n'
SETTINGS = ".gemini/settings.json"


def named(*names):
    return "// Ours.\n" + json.dumps({"context": {"fileName": names}}, indent=2)


@pytest.mark.parametrize(
    ("client", "files", "target"),
    [
        ("gemini", {"AGENTS.md": "a"}, "GEMINI.md"),
        ("gemini", {"GEMINI.md": "@./AGENTS.md\n"}, "AGENTS.md"),
        ("gemini", {SETTINGS: named("GEMINI.md", "AGENTS.md")}, "AGENTS.md"),
        ("gemini", {SETTINGS: named("A.md", "B.md"), "B.md": "b"}, "B.md"),
        ("gemini", {SETTINGS: named("../x.md", "Makefile")}, "GEMINI.md"),
        ("opencode", {}, "AGENTS.md"),
        ("opencode", {"CLAUDE.md": "a"}, "CLAUDE.md"),
        ("opencode", {"CLAUDE.md": "a", "AGENTS.md": "a"}, "AGENTS.md"),
        ("amp", {}, "AGENTS.md"),
        ("amp", {"AGENT.md": "a"}, "AGENT.md"),
    ],
)
def test_a_lesson_goes_to_the_file_that_the_client_reads(workspace, repo, client, files, target):
    for name, text in files.items():
        (repo / name).parent.mkdir(exist_ok=True)
        (repo / name).write_text(text)
    site = Site(machine=workspace.context.machine, root=repo, in_use=frozenset({client}))
    placements = plugins.factory("renderers", client)().render(Lesson(id="a" * 8, text="Hi"), site)
    assert [each.path for each in placements] == [str(repo / target)]


@pytest.mark.parametrize(("in_use", "created"), [("opencode", 0), ("opencode codex", 1), ("", 1)])
def test_no_file_for_codex_hides_instructions_for_nothing(workspace, repo, in_use, created):
    (repo / "CLAUDE.md").write_text("Ours")
    site = Site(machine=workspace.context.machine, root=repo, in_use=frozenset(in_use.split()))
    codex = plugins.factory("renderers", "codex")()
    assert len(codex.render(Lesson(id="a" * 8, text="Hi"), site)) == created


def test_gemini_gets_a_file_only_where_it_is_used(cli, repo, home, lesson):
    cli("review", lesson.id, "--approve")
    cli("apply", lesson.id)
    assert not (repo / "GEMINI.md").exists()
    cli("rollback", lesson.id)

    (home / ".gemini").mkdir()
    cli("proposals", "reopen", lesson.id)
    cli("review", lesson.id, "--approve")
    cli("apply", lesson.id)
    assert "pnpm vitest run" in (repo / "GEMINI.md").read_text()


@pytest.fixture
def check(repo):
    (repo / "check").write_text(SCRIPT)
    (repo / "check").chmod(0o755)


def counts(cli):
    stats = cli("runs", "stats", "--json").json
    return [stats[name] for name in ("runs", "tool_calls", "failed_calls", "output_tokens")]


@pytest.mark.slow
@pytest.mark.parametrize("run", [run_gemini, run_opencode])
def test_a_lesson_from_a_clients_own_runs_reaches_its_model(cli, repo, home, check, run):
    for _ in range(2):
        with ScriptedServer(MISTAKE) as server:
            run(server, repo, home)
    assert not server.saw(LESSON)
    report = cli("improve", "--json").json
    assert counts(cli) == [2, 4, 2, 120]
    proposal = next(each["id"] for each in report["proposals"] if each["kind"] == "lesson")

    if run is run_opencode:
        session = cli("runs", "--json").json[0]["native_id"]
        offline = {"OPENCODE_DISABLE_MODELS_FETCH": "1", "npm_config_offline": "true"}
        exported = run_client("opencode", ["export", session], repo, home, **offline)
        (home / "export.json").write_text(exported.stdout)
        seen = cli("observe", home / "export.json", "--json").json
        assert (seen["files"], seen["runs"], seen["skipped"]) == (1, 0, [])

    cli("review", proposal, "--approve")
    cli("apply", proposal)
    with ScriptedServer() as server:
        run(server, repo, home)
    assert server.saw(LESSON)


@pytest.mark.slow
def test_mini_swe_agents_last_run_is_found_and_its_submission_is_no_failure(cli, repo, home, check):
    with ScriptedServer(MISTAKE) as server:
        run_mini(server, repo, home)
    assert cli("observe", "--json").json["skipped"] == []
    assert counts(cli) == [1, 3, 1, 60]
