"""`improve --deep`. The model is scripted: this tests plumbing, and not what a reader finds."""

import json
import shutil
from pathlib import Path

import pytest
from support import scripted_server
from support.clients import CODEX_CONFIG, client
from support.scripted_model import ScriptedBackend
from support.scripted_server import ScriptedServer

from woodshed.core.models import RateLimitError


def calls(*pairs):
    return {"calls": [{"operation": name, "arguments": given} for name, given in pairs]}


@pytest.fixture
def script(monkeypatch):
    def use(*replies):
        backend = ScriptedBackend(*replies)
        monkeypatch.setenv("WOODSHED_MODEL", "scripted")
        monkeypatch.setattr("woodshed.context.models.backend_named", lambda *_: backend)
        return backend

    return use


def test_nothing_is_sent_without_a_yes(cli, history, script):
    backend = script(calls())
    assert "发布说明呢" in cli("improve", "--deep", "--dry-run").out
    asked = cli("improve", "--deep", typed="n\n").err
    assert "This sends to scripted: a brief of about" in asked and "Nothing was sent" in asked
    cli("improve")
    assert "--deep" in cli("improve", "--dry-run", status=2).err
    assert not backend.requests


def test_a_refused_claim_goes_back_with_its_reason(cli, claim, script):
    narrow = claim | {"match": [{"user": "forgot"}]}
    false = claim | {"title": "The user wants force-pushes", "match": [{"user": "force"}]}
    backend = script(
        calls(("submit", narrow), ("submit", false), ("finish", {})),
        calls(("submit", claim), ("finish", None)),
    )
    done = cli("improve", "--deep", "--yes", "--json")
    assert "REFUSED The matchers fit 1 run," in backend.requests[1].turns[-1].text
    assert done.json["findings"][0]["title"] == claim["title"]
    assert list(done.json["deep"]["tally"]["dropped"]) == [false["title"]]
    assert "1 finding accepted, 1 dropped" in done.err
    assert "has read every run" in cli("improve", "--deep", "--yes").err
    assert len(backend.requests) == 2


@pytest.mark.parametrize("end", [RateLimitError("usage limit", 9000), KeyboardInterrupt, "budget"])
def test_what_was_accepted_outlives_a_pass_that_is_cut_off(cli, repo, claim, script, end):
    def stop(_request):
        raise end

    if end == "budget":
        (repo / ".woodshed").mkdir(exist_ok=True)
        (repo / ".woodshed/settings.toml").write_text("[model]\nmax_calls = 1\n")
    script(calls(("submit", claim)), stop)
    done = cli("improve", "--deep", "--yes", status=1)
    assert "ended early" in done.err and "release notes" in done.out
    assert "发布说明呢" in cli("improve", "--deep", "--dry-run").out


@pytest.mark.slow
@pytest.mark.parametrize(("name", "program"), [("claude-code", "claude"), ("codex", "codex")])
def test_through_a_real_client(cli, workspace, home, claim, monkeypatch, name, program):
    reply = json.dumps(json.dumps(calls(("submit", claim), ("finish", {}))))
    plain = scripted_server._reply

    def answer(*arguments):
        kind, text = plain(*arguments)
        return kind, text.replace('"Done."', reply)

    monkeypatch.setattr(scripted_server, "_reply", answer)
    path = f"{client(program).parent}:{Path(shutil.which('node')).parent}:/usr/bin:/bin"
    with ScriptedServer() as server:
        (home / ".codex").mkdir()
        (home / ".codex/config.toml").write_text(CODEX_CONFIG.format(url=server.url))
        monkeypatch.setenv("PATH", path)
        monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
        monkeypatch.setenv("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
        for key in ("ANTHROPIC_API_KEY", "OPENAI_API_KEY"):
            monkeypatch.setenv(key, "dummy")
        done = cli("improve", "--deep", "--model", name, "--yes")
    assert "on your own login" in done.err and server.saw("you forgot the release notes")
    assert name in {each.details.get("found_by") for each in workspace.findings.list()}
    assert workspace.improve().stats.runs == 6
