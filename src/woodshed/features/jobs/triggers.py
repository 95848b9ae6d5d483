"""Loads a repository's triggers, and fires them by hand or by webhook."""

import difflib
import re
from collections.abc import Mapping
from pathlib import Path

from woodshed.context import Context
from woodshed.core.errors import NotFoundError, StoreError, WoodshedError
from woodshed.core.records import fingerprint
from woodshed.features.jobs import cron, kinds, submission, webhooks
from woodshed.features.jobs.records import Job
from woodshed.features.jobs.tables import jobs
from woodshed.features.jobs.trigger_format import Trigger, Triggers, WebhookError
from woodshed.integrations.documents import load_toml
from woodshed.store import key_values

TRIGGERS_FILE = Path(".woodshed/triggers.toml")

RUN_OBSERVED = "run.observed"

_SHORTEST_SECRET = 16
_USUAL_EVENTS = (RUN_OBSERVED, "finding.new", "jam.champion", "trial.ended", "proposal.applied")


def load(root: Path) -> tuple[Trigger, ...]:
    """All of them or none: one mistake is an error for the whole file."""
    path = root / TRIGGERS_FILE
    found = load_toml(path, Triggers).trigger if path.exists() else ()
    for number, trigger in enumerate(found):
        try:
            if any(each.name == trigger.name for each in found[:number]):
                raise WoodshedError("An earlier trigger has the same name.")
            _check(trigger)
        except WoodshedError as error:
            raise WoodshedError(f"{path}, trigger {trigger.name!r}: {error}") from error
    return found


def _check(trigger: Trigger) -> None:
    if not re.fullmatch(r"[A-Za-z0-9][\w.-]{0,63}", trigger.name, re.ASCII):
        raise WoodshedError("A name is up to 64 letters, digits, dots and dashes.")
    if len(trigger.causes) > 1:
        raise WoodshedError(f"It has {' and '.join(trigger.causes)}. Give it one cause.")
    kinds.named(trigger.job).parse(trigger.request, "`with`")
    if trigger.cron is not None:
        cron.check(trigger.cron, trigger.timezone)
    elif trigger.timezone is not None:
        raise WoodshedError("`timezone` goes with `cron`.")
    if trigger.event is None and trigger.every != 1:
        raise WoodshedError("`every` goes with `event`.")
    if trigger.event is not None:
        _check_event(trigger.event)
    if trigger.secret_env is not None and not re.fullmatch(r"[A-Z_][A-Z0-9_]*", trigger.secret_env):
        raise WoodshedError("`secret_env` takes the name of a variable, such as CI_HOOK_SECRET.")
    if trigger.files == ():
        raise WoodshedError("`files` is empty.")
    for pattern in trigger.files or ():
        parts = Path(pattern).parts
        if not parts or Path(pattern).is_absolute() or ".." in parts or "\0" in pattern:
            raise WoodshedError(f"{pattern!r} is no pattern for files inside the repository.")


def _check_event(pattern: str) -> None:
    """Plugins can add events, so only a near miss of a usual one is known to be a mistake."""
    if not re.fullmatch(r"[a-z*][a-z0-9_.*?-]*", pattern):
        raise WoodshedError(f"{pattern!r} is no event pattern, such as `finding.new.*`.")
    start = ".".join(pattern.split(".")[:2])
    if start not in _USUAL_EVENTS and not {"*", "?"} & set(start):
        for nearest in difflib.get_close_matches(start, _USUAL_EVENTS, n=1, cutoff=0.88):
            raise WoodshedError(f"No event is called {start!r}. Did you mean `{nearest}`?")


def named(root: Path, name: str) -> Trigger:
    found = {each.name: each for each in load(root)}
    if name not in found:
        raise NotFoundError(f"{TRIGGERS_FILE} has no trigger called {name!r}.")
    return found[name]


def job_of(context: Context, trigger: Trigger) -> Job:
    return submission.prepare(context, trigger.job, trigger.request, trigger.priority, trigger.name)


def accept(context: Context, name: str, headers: Mapping[str, str], body: bytes) -> Job:
    """The body only proves who is calling. What is queued is up to the file alone."""
    try:
        trigger = named(context.root, name)
    except WoodshedError as error:
        raise WebhookError(404 if isinstance(error, NotFoundError) else 500, str(error)) from error
    if trigger.secret_env is None:
        raise WebhookError(404, f"The trigger {name} is no webhook: it has no `secret_env`.")
    secret = context.machine.environment.get(trigger.secret_env, "").strip()
    if len(secret) < _SHORTEST_SECRET:
        needed = f"a secret of at least {_SHORTEST_SECRET} characters"
        raise WebhookError(503, f"Set {trigger.secret_env} to {needed} where Woodshed is served.")
    delivery = webhooks.verify(secret, headers, body)
    try:
        job = job_of(context, trigger)
    except WoodshedError as error:
        raise WebhookError(503 if isinstance(error, StoreError) else 422, str(error)) from error
    key = f"delivery-{fingerprint(job.project, name, delivery, length=32)}"
    with context.store.write() as db:
        if delivery and (earlier := jobs.get(db, key_values.get(db, key) or "")):
            return earlier
        job = submission.add(db, job)
        if delivery:
            key_values.put(db, key, job.id)
    return job
