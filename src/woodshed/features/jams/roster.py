"""Finds the profiles that a roster names, and makes those that it gives as templates."""

from collections.abc import Sequence

from msgspec.structs import replace

from woodshed.context import Context
from woodshed.core.components import Component, Lesson
from woodshed.core.components.example import Example, Solved
from woodshed.core.errors import NotFoundError, UsageError
from woodshed.core.profiles import Profile
from woodshed.core.records import fingerprint
from woodshed.core.text import one_line
from woodshed.features.jams.records import Template
from woodshed.features.profiles.api import Profiles
from woodshed.integrations import plugins
from woodshed.integrations.models.choice import split_name
from woodshed.store import profiles


def agent_names() -> list[str]:
    return [name for name in plugins.names("agents") if name != "command"]


def resolve(context: Context, roster: Sequence[str | Template]) -> list[Profile]:
    """Writes nothing: a profile that has yet to be made has no time of creation."""
    return [_resolve(context, each) for each in roster]


def enlist(context: Context, roster: Sequence[Profile]) -> None:
    with context.store.write() as db:
        for profile in roster:
            if profile.name not in profiles.names(db):
                profiles.add(db, profile, context.machine.user)


def _resolve(context: Context, entry: str | Template) -> Profile:
    name = entry if isinstance(entry, str) else entry.name
    with context.store.read() as db:
        live = profiles.live(db, name)
    if live.agent is None:
        if isinstance(entry, str) and name not in agent_names():
            raise NotFoundError(
                f"{name!r} is no practice profile, and none of the agents: "
                f"{', '.join(agent_names())}. `woodshed profiles create` makes one."
            )
        return _made(context, Template(name=name, agent=name) if isinstance(entry, str) else entry)
    if isinstance(entry, Template) and (entry.agent, entry.model) != (live.agent, live.model):
        raise UsageError(
            f"The profile {name} exists, with another agent or model than its template. "
            "Give the template another name."
        )
    return live


def _made(context: Context, template: Template) -> Profile:
    # A jam file comes with a clone, so it must not be able to start a program.
    if template.agent not in agent_names():
        raise UsageError(
            f"The agent of {template.name} is {template.agent!r}, but must be one of "
            f"{', '.join(agent_names())}. For a shell command, use `woodshed profiles create`."
        )
    if split_name(template.model or "")[0] == "command":
        raise UsageError(f"The template {template.name} cannot name a command as its model.")
    profile = Profiles(context).draft(
        template.name, template.agent, model=template.model, like=template.like
    )
    taught: list[Component] = [
        Lesson(id=fingerprint(template.name, text), text=one_line(text))
        for text in dict.fromkeys(template.lessons)
    ]
    if solved := tuple(Solved(request=e.request, solution=e.solution) for e in template.examples):
        taught.append(Example(id=fingerprint(template.name, solved), solved=solved))
    return replace(profile, components=(*profile.components, *taught))
