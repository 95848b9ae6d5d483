"""The contract between a client and whoever installs components for it."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from woodshed.core.components import Component
from woodshed.core.machine import Machine
from woodshed.core.placements import Placement


@dataclass(frozen=True, kw_only=True)
class Site:
    """Where components go: the user's machine, or a practice workspace and its home."""

    machine: Machine
    root: Path | None
    """The repository. None for the user's own files."""
    in_use: frozenset[str] = frozenset()
    """The clients known to be used here, even if they have left no files."""


class Renderer(Protocol):
    """Registers under the entry-point group `woodshed.renderers`."""

    name: str

    def instruction_files(self, site: Site) -> list[Path]:
        """The existing files that the client gives its model."""

    def render(self, component: Component, site: Site) -> list[Placement]:
        """The edits that give the client a component; none if it cannot take this kind.

        It may look at the site, and never writes to it. Paths have their links resolved.
        """


def render(component: Component, site: Site, renderers: Iterable[Renderer]) -> list[Placement]:
    """The one renderer, for trials and for `apply`. A file that two clients read is edited once."""
    placements: list[Placement] = []
    for renderer in renderers:
        if not component.agents or renderer.name in component.agents:
            placements += [
                each for each in renderer.render(component, site) if each not in placements
            ]
    return placements
