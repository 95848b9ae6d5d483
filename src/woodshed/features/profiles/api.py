"""Profiles, as the API offers them."""

import builtins
import re

from woodshed.context import Context
from woodshed.context.practice import played_by
from woodshed.core.errors import NotFoundError, UsageError
from woodshed.core.profiles import PERSONAL, Profile, diff
from woodshed.store import profiles, runs
from woodshed.store.database import Transaction


class Profiles:
    def __init__(self, context: Context) -> None:
        self._context = context

    def list(self) -> builtins.list[Profile]:
        """The live version of each. Personal and practice profiles belong to no project."""
        scope = self._context.scope()
        with self._context.store.read() as db:
            found = [profiles.live(db, name) for name in profiles.names(db)]
        return [
            each for each in found if not scope or each.agent or each.name in (*scope, PERSONAL)
        ]

    def create(
        self, name: str, agent: str, *, model: str | None = None, like: str | None = None
    ) -> Profile:
        """A profile for practice. `agent` is an agent's name, or else a shell command.

        It starts empty, or with the live components of the profile that `like` names.
        """
        profile = self.draft(name, agent, model=model, like=like)
        with self._context.store.write() as db:
            self._require_free(db, name)
            profiles.add(db, profile, self._context.machine.user)
            return profiles.live(db, name)

    def draft(
        self, name: str, agent: str, *, model: str | None = None, like: str | None = None
    ) -> Profile:
        """What `create` would store."""
        if not re.fullmatch(r"\w[\w .+-]{0,63}", name) or name != name.strip():
            raise UsageError(
                f"{name!r} cannot name a profile. Use up to 64 letters, digits, spaces and `._+-`."
            )
        components = self.get(like).components if like else ()
        profile = Profile(name=name, version=1, components=components, reason="created")
        with self._context.store.read() as db:
            self._require_free(db, name)
        return played_by(profile, agent, model, self._context.machine)

    def _require_free(self, db: Transaction, name: str) -> None:
        reserved = PERSONAL, self._context.checkout.project
        if name in (*profiles.names(db), *runs.projects(db), *reserved):
            raise UsageError(f"There is already a profile or a project named {name!r}.")

    def history(self, name: str | None = None) -> builtins.list[Profile]:
        """Oldest first. Without a name, this project's."""
        name = self.name_of(name)
        with self._context.store.read() as db:
            return profiles.history(db, name)

    def get(self, name: str | None = None, version: int | None = None) -> Profile:
        name = self.name_of(name)
        versions = {0: Profile(name=name)} | {each.version: each for each in self.history(name)}
        if version is not None and version not in versions:
            raise NotFoundError(f"{name} has versions 0 to {max(versions)}, and no {version}.")
        return versions[max(versions) if version is None else version]

    def diff(
        self, name: str | None = None, *, before: int | None = None, after: int | None = None
    ) -> str:
        """Between two versions: by default the live one, and the one before it."""
        new = self.get(name, after)
        old = self.get(name, max(new.version - 1, 0) if before is None else before)
        labels = f"{old.name} v{old.version}", f"{new.name} v{new.version}"
        return diff(old.components, new.components, labels)

    def name_of(self, given: str | None) -> str:
        here = self._context.projects()
        with self._context.store.read() as db:
            names = profiles.names(db)
        if given is None:
            fallback = names[0] if len(names) == 1 else here[0]
            return next((name for name in here if name in names), fallback)
        if given in (*names, *here, PERSONAL):
            return given
        ending = [name for name in names if name.lower().endswith(f"/{given.lower()}")]
        if len(ending) != 1:
            raise NotFoundError(
                f"No one profile is named {given!r}. `woodshed profiles` lists them."
            )
        return ending[0]
