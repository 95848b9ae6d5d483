"""Tells triggers and people that something has happened."""

import logging

from woodshed.context import Context
from woodshed.core.errors import WoodshedError
from woodshed.core.records import now
from woodshed.core.text import excerpt, one_line
from woodshed.features.jobs.records import Notice
from woodshed.features.jobs.tables import notices
from woodshed.store import journal

_log = logging.getLogger(__name__)


def emit(context: Context, event: str, subject: str, **details: object) -> None:
    """Triggers hear the journal, so whatever is journaled already needs no call of this."""
    project = context.projects()[0]
    with context.store.write() as db:
        journal.add(db, context.machine.user, event, subject, project=project, **details)


def notify(
    context: Context, event: str, subject: str, message: str, project: str | None = None
) -> None:
    """To the terminal, to `status`, and to the webhook at `WOODSHED_NOTIFY_URL` if one is set.

    The address comes from the environment, since settings arrive with a clone.
    """
    message, project = one_line(excerpt(message, 1000)), project or context.projects()[0]
    notice = Notice(at=now(), event=event, subject=subject, project=project, message=message)
    with context.store.write() as db:
        notices.add(db, notice, context.machine.user)
    _log.warning("%s", message)
    environment = context.machine.environment
    if url := environment.get("WOODSHED_NOTIFY_URL", "").strip():
        from woodshed.features.jobs import webhooks

        try:
            webhooks.post(url, notice, environment.get("WOODSHED_NOTIFY_SECRET"))
        except WoodshedError as error:
            _log.warning("%s", error)
