"""Opens models, and looks up what was asked of them."""

import secrets

from woodshed.core.errors import UsageError
from woodshed.core.models import Backend, Budget, Exchange, LoggedCall, Model
from woodshed.core.records import Record
from woodshed.integrations.documents import SETTINGS_FILE
from woodshed.integrations.models.choice import backend_named, split_name
from woodshed.store import model_calls
from woodshed.workspace.context import Context


def configured_model(context: Context) -> str | None:
    """The model that the user has chosen, if any. Without one, nothing may be sent anywhere."""
    if name := context.machine.environment.get("WOODSHED_MODEL", "").strip():
        return name
    name = context.settings.model.name.strip()
    if split_name(name)[0] == "command":
        # Settings come with a clone, so they must not be able to start a program.
        raise UsageError(
            f"{SETTINGS_FILE} cannot name a command as the model. Set WOODSHED_MODEL instead."
        )
    return name or None


def open_backend(context: Context, name: str | None = None) -> Backend:
    name = name or configured_model(context)
    if not name:
        raise UsageError(
            "This needs a model. Set WOODSHED_MODEL to `claude-code` or `codex` (your own login), "
            "`anthropic:NAME`, `openai:NAME`, `ollama:NAME` or `local`."
        )
    return backend_named(name, context.machine.environment)


def job_budget(context: Context) -> Budget:
    settings = context.settings.model
    return Budget(
        calls=settings.max_calls,
        tokens=settings.max_tokens,
        usd=settings.max_usd,
        meter=context.meter,
    )


def open_model(
    context: Context,
    model: str | Backend | None = None,
    *,
    purpose: str,
    subject: str | None = None,
    budget: Budget | None = None,
) -> Model:
    """The named or configured model, with every attempt logged under `purpose` and `subject`.

    The log is written in a transaction of its own, so call a model outside `store.write()`.
    """
    backend = open_backend(context, model) if model is None or isinstance(model, str) else model
    project = context.checkout.project

    def log(exchange: Exchange) -> None:
        with context.store.write() as db:
            model_calls.add(db, exchange, project, purpose, subject)
        if context.meter and exchange.reply:
            context.meter.charge(exchange.reply.usage.fresh_tokens)

    seconds = context.settings.model.timeout_seconds
    return Model(backend, budget=budget or job_budget(context), log=log, seconds=seconds)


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
