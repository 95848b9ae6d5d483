import textwrap

import pytest
from msgspec.structs import replace
from support.sandboxes import use_sandbox

from woodshed.core.components.tool import Access, Allowance
from woodshed.features.tools.modules import tool_of


@pytest.fixture
def sandbox(monkeypatch):
    return use_sandbox("bubblewrap", monkeypatch)


@pytest.fixture
def unchecked():
    """A tool that has met no check, so that the sandbox alone stands in its way."""

    def make(body, access=Access.NONE, **allowance):
        code = textwrap.indent(textwrap.dedent(body).strip(), "    ")
        source = f'def act(text: str = "") -> str:\n    """Acts."""\n{code}\n    return "done"'
        tool = tool_of(source, "assert act()", access)
        return replace(tool, allowance=Allowance(**{"memory_mb": 128, "disk_mb": 8} | allowance))

    return make


@pytest.fixture
def go_live(workspace):
    def approve_and_apply(made):
        workspace.proposals.approve(made.id, without_regression=True)
        workspace.proposals.apply(made.id)
        return made.proposal.change.add

    return approve_and_apply
