"""Opens the practice runner for this checkout, and chooses the agent."""

import shutil
from collections import Counter
from functools import partial
from typing import TYPE_CHECKING

from msgspec.structs import replace

from woodshed.context import Context
from woodshed.core.callbacks import Confirm
from woodshed.core.errors import UsageError
from woodshed.core.machine import Machine
from woodshed.core.profiles import Profile
from woodshed.core.redaction import redact
from woodshed.integrations import plugins
from woodshed.store import runs

if TYPE_CHECKING:
    from woodshed.practice.runner import Runner

_ALIASES = {"claude": "claude-code", "gemini-cli": "gemini"}


def open_runner(context: Context, confirm: Confirm) -> "Runner":
    """Refuses, and says how to get one, if there is no sandbox."""
    from woodshed.integrations.sandboxes.choice import find_sandbox
    from woodshed.practice.runner import Runner

    return Runner(
        toolset=partial(context.open_toolset, context),
        sandbox=find_sandbox(context.machine),
        machine=context.machine,
        renderers=context.renderers,
        data=context.store.folder,
        store=context.store,
        project=context.projects()[0],
        confirm=confirm,
        root=context.root,
        settings=context.settings.practice,
        meter=context.meter,
    )


def played_by(profile: Profile, agent: str | None, model: str | None, machine: Machine) -> Profile:
    """The profile with the agent that a user typed: a name, or else a shell command."""
    if agent is None or agent == profile.agent:
        return replace(profile, model=model or profile.model)
    names = [name for name in plugins.names("agents") if name != "command"]
    agent = _ALIASES.get(agent, agent)
    if agent in names:
        return replace(profile, agent=agent, model=model, command=None)
    from woodshed.integrations.agents.command import words_of

    words = words_of(agent)
    if len(words) < 2 and not shutil.which(agent, path=machine.environment.get("PATH", "")):
        raise UsageError(
            f"{agent!r} is no program here, and none of the agents: {', '.join(names)}."
        )
    if redact(agent) != agent:
        raise UsageError("The command seems to hold a secret. Give keys through the environment.")
    return replace(profile, agent="command", model=model, command=agent)


def default_agent(context: Context) -> str:
    """The client that has been used most of late, among those that can practise."""
    agents = plugins.names("agents")
    with context.store.read() as db:
        used = Counter(run.source for run in runs.field(db, context.scope(), limit=200))
    for source, _ in used.most_common():
        if source in agents:
            return source
    raise UsageError(f"Name an agent with --agent: {', '.join(agents)}.")
