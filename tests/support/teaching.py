"""Short ways to a profile that has been taught something, and to a repository with tasks."""

from woodshed.core.profiles import Change
from woodshed.core.proposals import Proposal, Risk
from woodshed.core.records import fingerprint, now
from woodshed.store import proposals

GIT_POWER = """\
description = "Publish and tidy branches."
commands = ["git push"]
tools = ["count_words"]
clauses = ["Never push to main."]

[[unlock]]
tag = "git_cleanup"
passes = 2
max_permission_prompts = 1
"""
COUNT_WORDS = {
    "text": "Count the words of a text",
    "source": 'def count_words(text: str) -> int:\n    """Counts the words of a text."""\n'
    "    return len(text.split())\n",
    "tests": 'assert count_words("a b") == 2',
    "examples": ['"a b c" => 3'],
}


def write_manifest(repo, text=GIT_POWER, name="git-power.toml"):
    folder = repo / ".woodshed/capsules"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(text)


def drafted(workspace, component, profile=None, **fields):
    proposal = Proposal(
        id=fingerprint(component, profile),
        profile=profile or workspace.context.projects()[0],
        change=Change(add=component),
        **{"title": "A fix", "rationale": "", "risk": Risk.LOW, "risk_reason": ""} | fields,
        created_at=now(),
    )
    with workspace.context.store.write() as db:
        proposals.put(db, proposal, "tester", "drafted")
    return proposal.id


def teach(workspace, component, profile=None):
    key = drafted(workspace, component, profile)
    workspace.proposals.approve(key)
    workspace.proposals.apply(key)
    return key


def let_in(workspace, key):
    """What a person does with an agent's edit, a tool or an unlock."""
    workspace.trials.replay(key)
    workspace.proposals.approve(key, without_regression=True)
    return workspace.proposals.apply(key)
