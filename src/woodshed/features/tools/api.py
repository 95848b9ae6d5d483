"""Generated tools, as the API offers them: asking for one, calling one, and watching it."""

import builtins
import json
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from woodshed.context import Context
from woodshed.context.models import configured_model
from woodshed.core.components.tool import Access, Tool
from woodshed.core.errors import NotFoundError, UsageError
from woodshed.core.models import Backend
from woodshed.core.profiles import PERSONAL
from woodshed.core.proposals import Proposal
from woodshed.core.records import fingerprint, now
from woodshed.core.sandboxes import Sandbox
from woodshed.core.text import excerpt
from woodshed.features.profiles.api import Profiles
from woodshed.features.tools import queue, tables
from woodshed.features.tools.making import Made, Toolmaker
from woodshed.features.tools.records import (
    Check,
    Health,
    Invocation,
    Result,
    ToolRequest,
    health_of,
    parse_example,
)
from woodshed.features.tools.runner import ToolRunner
from woodshed.integrations.sandboxes.choice import find_sandbox
from woodshed.store import profiles, proposals

_KEPT_CHARS = 2000


class Tools:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._maker = Toolmaker(context, self._runner)

    def list(self, profile: str | None = None) -> builtins.list[Tool]:
        """The live ones: by default this project's, and the personal ones."""
        return [tool for _, tool in self._live(profile).values()]

    def get(self, name: str, profile: str | None = None) -> Tool:
        return self._find(name, profile)[1]

    def call(
        self, name: str, arguments: Mapping[str, object], profile: str | None = None
    ) -> Result:
        """Runs a live tool in the sandbox. A tool that fails or is stopped is a result."""
        owner, tool = self._find(name, profile)
        result = self._runner().call(tool, arguments, keep=True)
        with self._context.store.write() as db:
            tables.add_call(db, _invocation(tool, arguments, result))
            if not result.ok:
                queue.raise_alarm(db, owner, tool, self._context.machine.user)
        return result

    def run(self, tool: Tool, arguments: Mapping[str, object], *, folder: Path) -> Result:
        """For practice: any tool, on a task's workspace. Nothing is recorded."""
        return self._runner(folder.resolve()).call(tool, arguments, keep=True)

    def calls(self, tool: Tool) -> builtins.list[Invocation]:
        """The latest of this version, oldest first."""
        with self._context.store.read() as db:
            return tables.calls(db, tool.digest)

    def health(self, tool: Tool) -> Health:
        return health_of(self.calls(tool))

    def request(
        self,
        text: str,
        *,
        examples: Sequence[str] = (),
        source: str | None = None,
        tests: str | None = None,
        access: Access | None = None,
        profile: str | None = None,
        by_agent: bool = False,
        model: str | Backend | None = None,
    ) -> Made:
        """Drafts and checks a tool: from `source` and `tests`, or else with a model.

        `examples` such as `"a b" => 2` are replayed as its independent check. With no model, or
        from an agent, which must not wait for one, a request without source waits for `draft`.
        """
        if not (text := excerpt(text, _KEPT_CHARS).strip()):
            raise UsageError("Say what the tool is to do.")
        name = Profiles(self._context).get(profile).name if profile else self._context.projects()[0]
        request = ToolRequest(
            id=fingerprint(name, text),
            text=text,
            profile=name,
            examples=tuple(parse_example(excerpt(each, 10 * _KEPT_CHARS)) for each in examples),
            access=access,
            by_agent=by_agent,
        )
        if source is not None:
            return self._maker.from_source(request, source, tests or "")
        if not by_agent and (model or configured_model(self._context)):
            return self._maker.from_request(request, model)
        with self._context.store.write() as db:
            tables.add_request(db, request, self._context.machine.user)
        return Made(
            id=request.id,
            message="The request is on record. It waits for a person to have a model write it: "
            "`woodshed propose --kind tool --model NAME`.",
        )

    def requests(self) -> builtins.list[ToolRequest]:
        """Those that wait for a model."""
        return self._maker.requests()

    def draft(
        self, finding_id: str | None = None, *, model: str | Backend | None = None
    ) -> builtins.list[Made]:
        """For one opportunity; or for all, and for the waiting requests and the failing tools."""
        if finding_id:
            return [self._maker.from_finding(finding_id, model)]
        failing = [each for each in self._live(None).values() if self.health(each[1]).failing]
        return self._maker.everything(failing, model)

    def check(self, proposal_id: str) -> Made:
        """Runs the checks of a proposed tool again, here and now."""
        with self._context.store.read() as db:
            proposal = proposals.find(db, proposal_id)
        return self._maker.check_again(proposal)

    def checks(self, proposal: Proposal) -> tuple[Check, ...]:
        with self._context.store.read() as db:
            report = tables.report(db, proposal)
        return report.checks if report else ()

    def _live(self, profile: str | None) -> dict[str, tuple[str, Tool]]:
        """Each with its profile, by name. A project's tool hides a personal one."""
        if profile:
            names = [Profiles(self._context).get(profile).name]
        else:
            names = [PERSONAL, *self._context.projects()]
        with self._context.store.read() as db:
            return {
                each.name: (name, each)
                for name in names
                for each in profiles.live(db, name).components
                if isinstance(each, Tool)
            }

    def _find(self, name: str, profile: str | None) -> tuple[str, Tool]:
        if found := self._live(profile).get(name):
            return found
        raise NotFoundError(f"No live tool is named {name!r}. `woodshed tools` lists them.")

    def _runner(self, root: Path | None = None) -> ToolRunner:
        context = self._context
        return ToolRunner(
            self._sandbox,
            context.machine,
            root or context.root,
            private=[context.store.folder.resolve()],
            toolchain=context.settings.practice.toolchain,
        )

    @cached_property
    def _sandbox(self) -> Sandbox:
        return find_sandbox(self._context.machine)


def _invocation(tool: Tool, arguments: Mapping[str, Any], result: Result) -> Invocation:
    def fit_to_keep(value: object) -> bool:
        text = json.dumps(value)
        return excerpt(text, _KEPT_CHARS) == text and "\\ud" not in text

    whole = fit_to_keep(result.value)
    return Invocation(
        tool=tool.name,
        digest=tool.digest,
        at=now(),
        arguments=dict(arguments) if fit_to_keep(dict(arguments)) else None,
        result=replace(result, value=result.value if whole else None, changed=result.changed[:20]),
        whole=whole,
    )
