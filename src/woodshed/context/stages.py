"""Sets up the propose and apply stages for this checkout."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path

from woodshed.context import Context
from woodshed.core.errors import WoodshedError
from woodshed.core.instructions.files import Loading
from woodshed.core.profiles import PERSONAL
from woodshed.core.renderers import Site
from woodshed.integrations.agents.instruction_files import instruction_files
from woodshed.integrations.agents.layout import link_hook
from woodshed.integrations.documents import read_text
from woodshed.loop.apply.stage import Installer
from woodshed.loop.propose.stage import Proposer
from woodshed.store.database import Transaction


def follow_files(context: Context) -> None:
    """Takes in the fixes that a pull or a change of branch has brought or taken away."""
    installer(context).follow()


def installer(context: Context) -> Installer:
    link_hook(context.store.folder)
    return Installer(
        context.store, context.machine, context.renderers, context.checkout, context.projects()
    )


def proposer(context: Context) -> Callable[[Transaction], Proposer]:
    here, settings = context.projects(), context.settings.notebook
    read = cache(partial(instructions_of, context, here))
    return lambda db: Proposer(db, context.machine.user, settings, read)


def instructions_of(context: Context, here: Sequence[str], profile: str) -> dict[str, str]:
    """Another project's files are not at hand, so its lessons meet only the user's own."""
    roots: list[Path | None] = [None]
    texts = {}
    if profile in here or profile == PERSONAL:
        roots.append(context.root)
        loaded = instruction_files(context.root)
        texts = {each.path: each.text for each in loaded if each.loading is Loading.ALWAYS}
    for root in roots:
        site = Site(machine=context.machine, root=root)
        for path in (each for r in context.renderers for each in r.instruction_files(site)):
            try:
                texts[path.name if root else str(path)] = read_text(path)
            except WoodshedError:
                continue
    return texts
