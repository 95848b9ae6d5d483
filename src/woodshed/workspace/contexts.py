"""Makes a context whose practice runs can be given Woodshed's own tools."""

from pathlib import Path
from typing import TYPE_CHECKING

from woodshed.context import Context
from woodshed.core.machine import Machine
from woodshed.store.database import Store

if TYPE_CHECKING:
    from woodshed.core.profiles import Profile
    from woodshed.core.tasks import Task
    from woodshed.core.toolsets import Toolset


def new_context(machine: Machine, store: Store, everywhere: bool = False) -> Context:
    return Context(machine, store, _open_toolset, everywhere)


def _open_toolset(context: Context, profile: "Profile", task: "Task", folder: Path) -> "Toolset":
    from woodshed.workspace.toolbox.toolbox import Toolbox

    return Toolbox.for_practice(context, profile, task, folder)
