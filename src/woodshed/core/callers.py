"""Which agent, in which of its threads, has started this process."""

import re
from collections.abc import Mapping

from woodshed.core.errors import UsageError
from woodshed.core.gate import calling_agent
from woodshed.core.records import Record

_THREAD_VARIABLES = {
    "amp": ("AMP_CURRENT_THREAD_ID", "AMP_THREAD_ID"),
    "claude-code": ("CLAUDE_CODE_SESSION_ID",),
    "codex": ("CODEX_THREAD_ID", "CODEX_SESSION_ID"),
}
_AMP_THREADS = "https://ampcode.com/threads/"


class Caller(Record, frozen=True, kw_only=True):
    agent: str | None = None
    """None for a person."""
    thread_id: str | None = None
    thread_url: str | None = None


def caller_of(environment: Mapping[str, str]) -> Caller:
    url = environment.get("AMP_THREAD_URL") or None
    marked = calling_agent(environment)
    agent = "amp" if url else marked and marked[0]
    for name, variables in _THREAD_VARIABLES.items():
        thread = next(filter(None, map(environment.get, variables)), None)
        if thread and agent in (None, name):
            url = url or (_AMP_THREADS + thread if name == "amp" else None)
            return Caller(agent=name, thread_id=thread, thread_url=url)
    thread = url and thread_id_of(url)
    return Caller(agent=agent, thread_id=thread, thread_url=url)


def thread_id_of(reference: str) -> str:
    """From an id, a mention such as `@T-…`, or a thread's URL."""
    return re.split(r"[?#]", reference.strip())[0].rstrip("/").rpartition("/")[2].lstrip("@")


def thread_variables(reference: str) -> dict[str, str]:
    """What makes a command count as part of an Amp thread."""
    thread = thread_id_of(reference)
    if not re.fullmatch(r"T-[\w-]+", thread):
        raise UsageError(f"{reference!r} is no thread. Give `@T-…`, or the thread's URL.")
    url = reference.strip() if "://" in reference else _AMP_THREADS + thread
    return {"AMP_CURRENT_THREAD_ID": thread, "AMP_THREAD_ID": thread, "AMP_THREAD_URL": url}
