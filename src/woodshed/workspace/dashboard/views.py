"""One open store, as each of a server's visitors sees it."""

import dataclasses
from dataclasses import dataclass

from woodshed.core.projects import Scope
from woodshed.workspace.context import Context
from woodshed.workspace.dashboard.figures import Figures
from woodshed.workspace.workspace import Workspace

EVERY_PROJECT = "*"


@dataclass
class _View(Context):
    known: tuple[str, ...] = ()
    chosen: Scope = None

    def known_projects(self) -> tuple[str, ...]:
        return self.known

    def scope(self) -> Scope:
        return self.chosen


def reading(context: Context, figures: Figures, project: str | None) -> Workspace:
    """Lists cover `project`. Without one, they cover what a command would."""
    known = figures.known_projects
    chosen = None if context.everywhere else known or None
    if project == EVERY_PROJECT:
        chosen = None
    elif project and project in figures.days:
        chosen = known if project in known else (project,)
    return Workspace._on(_View(context.machine, context.store, known=known, chosen=chosen))


def acting(context: Context, user: str) -> Workspace:
    """The journal names `user`. The environment stays the server's, for the gate to see."""
    machine = dataclasses.replace(context.machine, user=user)
    return Workspace._on(Context(machine, context.store, context.everywhere))
