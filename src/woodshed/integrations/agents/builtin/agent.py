"""Plays a profile with any model that `core.models` reaches."""

from woodshed.core.agents import Assignment, Setting, UsageLimitError, Work
from woodshed.core.models import Backend, RateLimitError
from woodshed.integrations.agents.builtin.conversation import Conversation
from woodshed.integrations.agents.builtin.plans import solve
from woodshed.integrations.models.adapters import adapted
from woodshed.integrations.models.choice import backend_named


class BuiltinAgent:
    """The model is called from outside the sandbox. Only its commands run inside."""

    name = "builtin"

    def __init__(self, setting: Setting) -> None:
        environment = setting.machine.environment
        model = setting.profile.model or environment.get("WOODSHED_MODEL") or "local"
        self._backend: Backend = backend_named(model, environment)
        self._model, self._setting = model, setting
        self.account = getattr(self._backend, "account", None)

    def work(self, assignment: Assignment) -> Work:
        model = adapted(self._model, assignment.profile, self._setting.data)
        backend = self._backend if model == self._model else backend_named(model, {})
        conversation = Conversation(assignment, backend)
        try:
            solve(conversation)
        except RateLimitError as error:
            raise UsageLimitError(str(error), error.wait_seconds) from error
        return Work(events=conversation.events, context={"model": backend.name})
