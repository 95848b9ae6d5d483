"""Models and the log of their calls, as the API offers them."""

import secrets

from woodshed.context import Context
from woodshed.context.models import open_model
from woodshed.core.models import LoggedCall, Model
from woodshed.core.records import Record
from woodshed.store import model_calls


class _Sum(Record, frozen=True, kw_only=True):
    answer: int


class Models:
    def __init__(self, context: Context) -> None:
        self._context = context

    def open(self, name: str | None = None, *, purpose: str = "api") -> Model:
        return open_model(self._context, name, purpose=purpose)

    def check(self, name: str | None = None) -> LoggedCall:
        """Asks for one typed reply. What is wrong with the set-up is raised."""
        subject = secrets.token_hex(6)
        model = open_model(self._context, name, purpose="check", subject=subject)
        model.ask("What is 2 + 3?", _Sum, max_tokens=100)
        return self.calls(subject=subject, limit=1)[0]

    def calls(
        self,
        *,
        purpose: str | None = None,
        subject: str | None = None,
        containing: str | None = None,
        limit: int | None = None,
    ) -> list[LoggedCall]:
        """Newest first."""
        scope = self._context.scope() and self._context.projects()
        with self._context.store.read() as db:
            return model_calls.latest(
                db, scope, purpose=purpose, subject=subject, containing=containing, limit=limit
            )

    def call(self, call_id: str) -> LoggedCall:
        with self._context.store.read() as db:
            return model_calls.find(db, call_id)
