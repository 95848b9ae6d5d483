"""The real clients take what the renderers write."""

import json

import pytest
from support.clients import run_claude, run_client
from support.scripted_server import ScriptedServer

from woodshed.core.errors import WoodshedError
from woodshed.core.needs import CommandRule, DataFile, McpServer, Skill
from woodshed.core.renderers import Site, meet
from woodshed.integrations.files import place

NEEDS = [
    CommandRule(words=("touch", "yes"), allow=True),
    CommandRule(words=("touch", "no"), allow=False),
    McpServer(name="notes", command=("true", 'a "b"')),
]


def give(workspace, needs, client, root=None):
    site = Site(machine=workspace.context.machine, root=root, in_use=frozenset({client}))
    place(meet(needs, site, workspace.context.renderers))


@pytest.mark.slow
def test_claude_code_takes_rules_and_servers(workspace, repo, home):
    give(workspace, NEEDS, "claude-code")
    with ScriptedServer(["touch yes", "touch no", "touch unasked"]) as server:
        run_claude(server, repo, home, arguments=())
    assert {path.name for path in repo.iterdir()} == {".git", "yes"}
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
