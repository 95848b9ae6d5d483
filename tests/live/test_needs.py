"""The real clients take what the renderers write."""

import json

import pytest
from support.clients import run_claude, run_client
from support.scripted_server import ScriptedServer

from woodshed.core.errors import WoodshedError
from woodshed.core.events import PermissionPrompt
from woodshed.core.needs import CommandRule, DataFile, Hook, McpServer, Moment, Skill
from woodshed.core.renderers import Site, meet
from woodshed.integrations.files import place
from woodshed.store import events

NEEDS = [
    CommandRule(words=("touch", "yes"), allow=True),
    CommandRule(words=("touch", "no"), allow=False),
    McpServer(name="notes", command=("true", 'a "b"')),
]


def give(workspace, needs, client, root=None):
    site = Site(machine=workspace.context.machine, root=root, in_use=frozenset({client}))
    place(meet(needs, site, workspace.context.renderers))


@pytest.mark.slow
def test_claude_code_takes_rules_and_servers_and_reports_its_prompts(workspace, repo, home):
    give(workspace, [*NEEDS, Hook(moment=Moment.PERMISSION, job="capture")], "claude-code")
    data = str(workspace.context.store.folder)
    with ScriptedServer(["touch yes", "touch no", "touch unasked"]) as server:
        run_claude(server, repo, home, arguments=(), WOODSHED_HOME=data)
    assert {path.name for path in repo.iterdir()} == {".git", "yes"}
    workspace.observe()
    (run,) = workspace.runs.list()
    with workspace.context.store.read() as db:
        asked = [e.command for e in events.of_run(db, run.id) if isinstance(e, PermissionPrompt)]
    assert asked == ["touch unasked"]
    quiet = {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
    assert 'a "b"' in run_client("claude", ["mcp", "get", "notes"], repo, home, **quiet).stdout


@pytest.mark.slow
def test_codex_takes_rules_and_servers(workspace, repo, home):
    give(workspace, NEEDS, "codex")
    rules = [f"--rules={path}" for path in home.glob(".codex/rules/*")]
    for word, decision in {"yes": "allow", "no": "forbidden"}.items():
        said = run_client("codex", ["execpolicy", "check", *rules, "touch", word], repo, home)
        assert json.loads(said.stdout)["decision"] == decision
    server = json.loads(run_client("codex", ["mcp", "get", "notes", "--json"], repo, home).stdout)
    assert server["transport"]["args"] == ['a "b"']


@pytest.mark.parametrize(
    "need", [DataFile(name="../x", text=""), Skill(name="s", files={"a/../../x": ""})]
)
def test_a_name_cannot_lead_out_of_its_folder(workspace, repo, need):
    with pytest.raises(WoodshedError, match="cannot name a file"):
        give(workspace, [need], "codex", repo)
