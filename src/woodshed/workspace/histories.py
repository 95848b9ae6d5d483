"""What the user is asked, or told once, about the histories that there are to read."""

from functools import cached_property

from woodshed.context import Context
from woodshed.integrations import entire
from woodshed.integrations.agents.claude_code.retention import retention_warning
from woodshed.store import key_values


class Histories:
    def __init__(self, context: Context) -> None:
        self._context = context
        host = context.machine.host
        self._consent = f"checkpoints:{host}:{context.checkout.project}"
        self._warned = f"retention:{host}:{context.machine.user}"

    @cached_property
    def has_checkpoints(self) -> bool:
        """Whether this clone holds transcripts that Entire committed."""
        return bool(entire.refs(self._context.root))

    def reads_checkpoints(self) -> bool | None:
        """Whether `observe` and `improve` read them when given no path. None until it is said."""
        with self._context.store.read() as db:
            answer = key_values.get(db, self._consent)
        return answer == "yes" if answer else None

    def read_checkpoints(self, agreed: bool = True) -> None:
        """Remembers the answer for this project."""
        with self._context.store.write() as db:
            key_values.put(db, self._consent, "yes" if agreed else "no")

    def warning(self) -> str | None:
        """That a client is going to delete its logs. It is given once."""
        with self._context.store.read() as db:
            if key_values.get(db, self._warned):
                return None
        if warning := retention_warning(self._context.machine):
            with self._context.store.write() as db:
                key_values.put(db, self._warned, "told")
        return warning
