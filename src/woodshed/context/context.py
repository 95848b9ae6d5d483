"""The store, the checkout, its settings and its plugins, as one command sees them."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from woodshed.context.detectors import load_detectors, reader_detectors
from woodshed.core.detectors import Detector
from woodshed.core.machine import Machine
from woodshed.core.meters import Meter
from woodshed.core.projects import Checkout, Scope
from woodshed.core.records import fingerprint
from woodshed.core.renderers import Renderer
from woodshed.core.settings import Settings
from woodshed.integrations import git, plugins
from woodshed.integrations.documents import load_settings
from woodshed.loop.diagnose.checkout import CheckoutTest
from woodshed.store import runs
from woodshed.store.database import Store

if TYPE_CHECKING:
    from collections.abc import Callable

    from woodshed.core.profiles import Profile
    from woodshed.core.tasks import Task
    from woodshed.core.toolsets import Toolset
    from woodshed.integrations.tasks.library import Library


@dataclass
class Context:
    machine: Machine
    store: Store
    open_toolset: "Callable[[Context, Profile, Task, Path], Toolset]"
    """Woodshed's own tools, for an agent in a practice run. They are built on the whole API."""
    everywhere: bool = False
    """Cover every project, even inside a known one."""
    meter: Meter | None = None
    """Inside a job, what its practice runs and model calls are charged to."""

    @cached_property
    def checkout(self) -> Checkout:
        """The repository around the current folder, or else that folder."""
        folder = self.machine.cwd
        return git.checkout_of(folder) or Checkout(root=str(folder), project=str(folder))

    @property
    def root(self) -> Path:
        return Path(self.checkout.root)

    @property
    def library(self) -> "Library":
        from woodshed.integrations.tasks.library import Library

        private = self.store.folder / "held-out" / fingerprint(self.checkout.project)
        return Library(self.root, private)

    @cached_property
    def settings(self) -> Settings:
        return load_settings(self.root)

    @property
    def detectors(self) -> list[Detector]:
        """A reader may hand in a claim at any time."""
        return [*self._rules, *reader_detectors(self.store)]

    @cached_property
    def _rules(self) -> list[Detector]:
        return load_detectors(self.root, self.projects)

    @property
    def checkout_test(self) -> CheckoutTest:
        return CheckoutTest(self.root, self.projects())

    @cached_property
    def renderers(self) -> list[Renderer]:
        return plugins.load_all("renderers")

    def known_projects(self) -> tuple[str, ...]:
        """The names that this checkout's runs are filed under. Empty if it has none."""
        own = self.checkout.project
        with self.store.read() as db:
            names = [*runs.projects_at(db, own), *runs.projects_at(db, self.checkout.root)]
        return tuple(dict.fromkeys([*names, own] if names else []))

    def projects(self) -> tuple[str, ...]:
        return self.known_projects() or (self.checkout.project,)

    def scope(self) -> Scope:
        return None if self.everywhere else self.known_projects() or None
