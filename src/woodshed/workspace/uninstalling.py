"""Wires `uninstall`."""

import shutil
from pathlib import Path

from woodshed.context import Context
from woodshed.context.stages import installer
from woodshed.core import gate
from woodshed.core.errors import RefusedError
from woodshed.loop.apply.removal import Removal, Remover
from woodshed.workspace.live import Live


class Uninstall:
    """Covers this checkout, the user's personal fixes, and all that `init` installed."""

    def __init__(self, context: Context) -> None:
        self._context = context

    def preview(self) -> Removal:
        return self._remover().preview()

    def run(self, shown: Removal | None = None) -> Removal:
        """Give what was `shown`, and it refuses to do anything else. The store stays."""
        removal = self._remover().remove(shown)
        cache = self._context.machine.folder("XDG_CACHE_HOME", ".cache") / "woodshed"
        if (cache / "reminders").is_dir():
            shutil.rmtree(cache / "reminders")
            if not any(cache.iterdir()):
                cache.rmdir()
        return removal

    def store_folder(self) -> Path:
        """The folder that `delete_store` would delete. Refuses one that may hold other files."""
        store = self._context.store
        if store.shared:
            raise RefusedError("This store is a shared database, so it is not yours to delete.")
        folder = store.folder.resolve()
        holds_more = any(e.is_relative_to(folder) for e in (self._context.root, Path.home()))
        if holds_more or folder.name.lstrip(".") != "woodshed" or (folder / ".git").exists():
            raise RefusedError(
                f"You chose {folder} for the store, and it may hold files of your own. "
                "Run this without --store, and delete that folder yourself."
            )
        return folder

    def delete_store(self) -> None:
        """The workspace cannot be used afterwards."""
        gate.require_person(self._context.machine.environment)
        folder = self.store_folder()
        self._context.store.close()
        shutil.rmtree(folder)

    def _remover(self) -> Remover:
        return Remover(installer(self._context), Live(self._context).placements())
