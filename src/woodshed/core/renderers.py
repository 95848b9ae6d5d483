"""The contract between a client and whoever installs components for it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from woodshed.core.components import Component, Lesson
from woodshed.core.machine import Machine
from woodshed.core.needs import Need
from woodshed.core.placements import Placement


@dataclass(frozen=True, kw_only=True)
class Site:
    """Where components go: the user's machine, or a practice workspace and its home."""

    machine: Machine
    root: Path | None
    """The repository. None for the user's own files."""
    in_use: frozenset[str] = frozenset()
    """The clients known to be used here, even if they have left no files."""
    hook_command: str | None = None
    """How a shell there starts `woodshed-hook`, where that is not this installation's."""


class Renderer(Protocol):
    """Registers under the entry-point group `woodshed.renderers`."""

    name: str

    def instruction_files(self, site: Site) -> list[Path]:
        """The existing files that the client gives its model."""

    def render(self, need: Lesson | Need, site: Site) -> list[Placement]:
        """The edits that meet a need; none if the client cannot, or is not used here.

        It may look at the site, and never writes to it. Paths have their links resolved.
        """


def render(component: Component, site: Site, renderers: Iterable[Renderer]) -> list[Placement]:
    """The one renderer, for trials and for `apply`."""
    chosen = [each for each in renderers if not component.agents or each.name in component.agents]
    return meet((component,) if isinstance(component, Lesson) else component.needs(), site, chosen)


def meet(
    needs: Sequence[Lesson | Need], site: Site, renderers: Iterable[Renderer]
) -> list[Placement]:
    """A file that two clients read is edited once."""
    placements = (
        placement
        for renderer in renderers
        for need in needs
        for placement in renderer.render(need, site)
    )
    return list(dict.fromkeys(placements))
