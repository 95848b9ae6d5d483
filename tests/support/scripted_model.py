"""A model that says what it is told to. It tests plumbing, never learning."""

import json

from woodshed.core.events import Usage
from woodshed.core.models import Reply


class ScriptedBackend:
    """Gives its replies in turn, and then the last one again.

    A reply is text, a value to send as JSON, an exception, or a function of the request.
    """

    name = "scripted"

    def __init__(self, *replies):
        self.replies = replies
        self.requests = []

    def complete(self, request):
        reply = self.replies[min(len(self.requests), len(self.replies) - 1)]
        self.requests.append(request)
        if callable(reply):
            reply = reply(request)
        if isinstance(reply, Exception):
            raise reply
        if isinstance(reply, Reply):
            return reply
        text = reply if isinstance(reply, str) else json.dumps(reply)
        return Reply(text=text, usage=Usage(input_tokens=100, output_tokens=10))
