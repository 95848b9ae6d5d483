"""Wires the runner to this checkout."""

from collections import Counter
from collections.abc import Callable
from typing import TYPE_CHECKING

from woodshed.core.errors import UsageError
from woodshed.integrations import plugins
from woodshed.store import runs
from woodshed.workspace.context import Context

if TYPE_CHECKING:
    from woodshed.practice.runner import Runner


def open_runner(context: Context, confirm: Callable[[str], bool]) -> "Runner":
    """Refuses, and says how to get one, if there is no sandbox."""
    from woodshed.integrations.sandboxes.choice import find_sandbox
    from woodshed.practice.runner import Runner

    return Runner(
        sandbox=find_sandbox(context.machine),
        machine=context.machine,
        renderers=context.renderers,
        data=context.store.folder,
        store=context.store,
        project=context.projects()[0],
        confirm=confirm,
        root=context.root,
        settings=context.settings.practice,
    )


def default_agent(context: Context) -> str:
    """The client that has been used most of late, among those that can practise."""
    agents = plugins.names("agents")
    with context.store.read() as db:
        used = Counter(run.source for run in runs.field(db, context.scope(), limit=200))
    for source, _ in used.most_common():
        if source in agents:
            return source
    raise UsageError(f"Name an agent with --agent: {', '.join(agents)}.")
