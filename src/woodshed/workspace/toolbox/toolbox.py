"""One agent's tools: Woodshed's own, its generated ones, and stand-ins for the locked ones."""

import dataclasses
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from woodshed.context import Context
from woodshed.core.components import Component
from woodshed.core.components.capsule import Capsule
from woodshed.core.components.tool import Tool
from woodshed.core.errors import NotFoundError, WoodshedError
from woodshed.core.profiles import Profile
from woodshed.core.records import now
from woodshed.core.tasks import Split, Task
from woodshed.core.text import excerpt, one_line
from woodshed.core.toolsets import ToolReply, ToolSpec
from woodshed.features.capsules.api import Capsules
from woodshed.store import profiles
from woodshed.workspace.toolbox import arguments as own
from woodshed.workspace.toolbox.own_tools import OwnTools


class Toolbox:
    """Serves a live profile: by default this project's, with the personal one.

    `agent` plays the regression tasks. By default that is the profile's, else the caller.
    """

    def __init__(
        self, context: Context, profile: str | None = None, *, agent: str | None = None
    ) -> None:
        # Whatever a tool reaches, the gate sees an agent calling.
        marked = {**context.machine.environment, "WOODSHED_AGENT": "1"}
        machine = dataclasses.replace(context.machine, environment=marked)
        self._context = dataclasses.replace(context, machine=machine, everywhere=False)
        self._own = OwnTools(self._context, profile, agent)
        self._offered = own.SPECS
        self._folder: Path | None = None
        self._held: dict[str, tuple[str, Profile]] = {}

    @classmethod
    def for_practice(
        cls, context: Context, profile: Profile, task: Task, folder: Path
    ) -> "Toolbox":
        """Serves the version under test. In a task that judges, nothing can be written down, or
        the task would leak, and no finding read, or the baseline would learn the fix.
        """
        toolbox = cls(context)
        judged = task.split is not Split.PRACTICE
        toolbox._own.start_practice(profile, judged=judged)
        names = ["recall"] if judged else [name for name in own.SPECS if name != "read_history"]
        toolbox._offered = {name: own.SPECS[name] for name in names}
        toolbox._folder = folder
        return toolbox

    def meet(self, client: str) -> None:
        """Takes the caller's word for who it is, as in `codex-mcp-client`."""
        names = (each.name for each in self._context.renderers)
        self._own.client = next((name for name in names if client.startswith(name)), None)

    def specs(self) -> list[ToolSpec]:
        generated = {
            name: ToolSpec(
                name=name, description=tool.documentation, schema=tool.specification.input_schema
            )
            for name, (_, tool) in self._generated().items()
        }
        locked = {
            name: ToolSpec(
                name=name,
                description=f"Locked, in the capsule {capsule.name}: {capsule.description} "
                "Call it to learn what is still missing.",
                schema={"type": "object", "properties": {}},
                read_only=True,
            )
            for name, (_, capsule) in self._locked().items()
        }
        others = (spec for name, spec in (generated | locked).items() if name not in own.SPECS)
        return [*self._offered.values(), *others]

    def call(self, name: str, arguments: Mapping[str, Any]) -> ToolReply:
        try:
            if name in self._offered:
                return self._own.answer(own.parse(name, arguments))
            if locked := self._locked().get(name):
                return ToolReply(text=self._explain(name, *locked), failed=True)
            if generated := self._generated().get(name):
                return self._run(*generated, arguments)
            known = ", ".join(each.name for each in self.specs())
            raise NotFoundError(f"There is no tool {one_line(name, 80)!r}. There are: {known}.")
        except (WoodshedError, OSError) as error:
            return ToolReply(text=excerpt(str(error), 4000), failed=True)

    def catch_up(self) -> None:
        """For an idle moment: indexes what was applied, and ends expired overrides."""
        self._own.recall.catch_up(self._own.sources())
        for profile, each in self._components():
            if isinstance(each, Capsule) and each.unlocked and not each.is_open(now()):
                Capsules(self._context).refresh(profile)

    def close(self) -> None:
        self._own.recall.close()

    def _components(self) -> list[tuple[str, Component]]:
        """Each with its profile's name. The project's come last, and so win over personal ones."""
        found = []
        for source in reversed(self._own.sources()):
            profile = self._live(source) if isinstance(source, str) else source
            found += [(profile.name, e) for e in profile.components if self._own.reaches(e.agents)]
        return found

    def _live(self, name: str) -> Profile:
        with self._context.store.read() as db:
            stamp = profiles.stamp(db, name)
            if name not in self._held or self._held[name][0] != stamp:
                self._held[name] = stamp, profiles.live(db, name)
        return self._held[name][1]

    def _generated(self) -> dict[str, tuple[str, Tool]]:
        return {e.name: (profile, e) for profile, e in self._components() if isinstance(e, Tool)}

    def _locked(self) -> dict[str, tuple[str, Capsule]]:
        """A tool in two capsules needs both."""
        return {
            name: (profile, each)
            for profile, each in self._components()
            if isinstance(each, Capsule) and not each.is_open(now())
            for name in each.stand_ins
        }

    def _explain(self, name: str, profile: str, capsule: Capsule) -> str:
        capsules = Capsules(self._context)
        live = [] if self._folder else capsules.refresh(profile)
        progress = next((each for each in live if each.capsule == capsule.name), None)
        progress = progress or capsules.progress(profile, capsule)
        opening = f"{name} is locked, in the capsule {capsule.name}."
        if progress.missing:
            return (
                f"{opening} It takes {'; '.join(each.describe() for each in capsule.rules)}. "
                f"Still missing: {'; '.join(progress.missing)}. "
                "Ask for practice at that tag with `practice_requests`. Then your user decides."
            )
        if progress.note:
            return f"{opening} Its rule is met. {progress.note}"
        return (
            f"{opening} Its rule is met, and the unlock waits for your user: "
            "`woodshed profiles skills` shows them the next step."
        )

    def _run(self, profile: str, tool: Tool, arguments: Mapping[str, Any]) -> ToolReply:
        from woodshed.features.tools.api import Tools

        tools = Tools(self._context)
        if self._folder:
            result = tools.run(tool, dict(arguments), folder=self._folder)
        else:
            result = tools.call(tool.name, dict(arguments), profile=profile)
        return ToolReply(text=result.text, failed=not result.ok)
