"""The server runs in a thread of the test, unless the test is about the process."""

import threading
from contextlib import ExitStack

import pytest
from support.serving import Client

from woodshed import Workspace
from woodshed.web.server import Server


@pytest.fixture
def serve(repo):
    """Starts a server on the environment as it then is. Its client has not signed in."""
    with ExitStack() as stack:

        def start(**options):
            server = stack.enter_context(Server(stack.enter_context(Workspace()), 0, **options))
            thread = threading.Thread(target=server.run)
            thread.start()
            stack.callback(thread.join)
            stack.callback(server.stop)
            return Client(server.url)

        yield start


@pytest.fixture
def owner(serve):
    return serve().signed_in()
