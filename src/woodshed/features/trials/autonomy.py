"""Automatic approval, as the API offers it."""

from woodshed.context import Context
from woodshed.context.stages import installer
from woodshed.core import gate
from woodshed.core.autonomy import Trust
from woodshed.core.callbacks import say_no
from woodshed.core.errors import WoodshedError
from woodshed.features.profiles.api import Profiles
from woodshed.loop.review import automatic


class Autonomy:
    def __init__(self, context: Context) -> None:
        self._context = context

    def trust(self, profile: str | None = None) -> Trust:
        name = self._name(profile)
        with self._context.store.read() as db:
            return automatic.trust(db, name)

    def allow(self, profile: str | None = None, *, after: int | None) -> Trust:
        """Proven, low-risk lessons apply themselves `after` so many approvals. None ends that."""
        name = self._name(profile)
        return automatic.set_policy(self._context.store, self._context.machine, name, after)

    def admit(self, proposal_id: str) -> str | None:
        """Applies a proposal if the policy allows it, and says so. Never on an agent's call."""
        if gate.calling_agent(self._context.machine.environment):
            return None
        if (approved := automatic.approve(self._context.store, proposal_id)) is None:
            return None
        try:
            installer(self._context).apply(approved.id, say_no)
        except WoodshedError as error:
            return f"It was approved automatically, but is not applied. {error}"
        return f"It was applied automatically. Undo that with `woodshed rollback {approved.id}`."

    def _name(self, profile: str | None) -> str:
        return Profiles(self._context).name_of(profile or self._context.projects()[0])
