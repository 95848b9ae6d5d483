from contextlib import closing

import pytest


@pytest.fixture
def toolbox(workspace):
    with closing(workspace.toolbox()) as opened:
        yield opened


@pytest.fixture
def call(toolbox):
    """Calls a tool as an agent does, checks whether it failed, and returns its text."""

    def run(name, failed=False, **arguments):
        reply = toolbox.call(name, arguments)
        assert reply.failed == failed, reply
        return reply.text

    return run
