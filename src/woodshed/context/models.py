"""Opens the model that the user has chosen, under its budget and with a log of its calls."""

from woodshed.context import Context
from woodshed.core.errors import UsageError
from woodshed.core.models import Backend, Budget, Exchange, Model
from woodshed.integrations.documents import SETTINGS_FILE
from woodshed.integrations.models.choice import backend_named, split_name
from woodshed.store import model_calls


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
