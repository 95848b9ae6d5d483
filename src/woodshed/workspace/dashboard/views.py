"""One open store, as each of a server's visitors sees it."""

import dataclasses
import threading
from dataclasses import dataclass
from functools import partial

from woodshed.context import Context
from woodshed.context.stages import follow_files
from woodshed.core.projects import Scope
from woodshed.store import journal
from woodshed.workspace.dashboard import figures, instructions
from woodshed.workspace.dashboard.cached import Cached
from woodshed.workspace.dashboard.lists import Lists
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


class Views:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.figures = Cached(
            partial(figures.progress, context), partial(figures.work_out, context)
        )
        self.instructions = Cached(
            partial(instructions.inputs, context), partial(instructions.annotate, context)
        )
        self._lists: tuple[int, Lists] | None = None
        self._listing = threading.Lock()
        self.figures.latest()

    def reading(self, project: str | None) -> Workspace:
        """Lists cover `project`. Without one, they cover what a command would."""
        context, latest = self.context, self.figures.latest()
        known = latest.known_projects
        chosen = None if context.everywhere else known or None
        if project == EVERY_PROJECT:
            chosen = None
        elif project and project in latest.days:
            chosen = known if project in known else (project,)
        view = _View(
            context.machine, context.store, context.open_toolset, known=known, chosen=chosen
        )
        view.checkout, view.renderers = context.checkout, context.renderers
        return Workspace._on(view)

    def acting(self, user: str) -> Workspace:
        """The journal names `user`. The environment stays the server's, for the gate to see."""
        machine = dataclasses.replace(self.context.machine, user=user)
        return Workspace._on(dataclasses.replace(self.context, machine=machine))

    def lists(self) -> Lists:
        """Of every project. Never outdated, since people decide on what they show."""
        workspace = self.reading(EVERY_PROJECT)
        follow_files(workspace.context)
        with self._listing:
            with self.context.store.read() as db:
                length = journal.length(db)
            if self._lists is None or self._lists[0] != length:
                found = workspace.findings.list(), workspace.findings.list(closed=True)
                self._lists = length, Lists(*found, workspace.proposals.list())
            return self._lists[1]
