"""The entry to the Python API."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from woodshed.context import Context
from woodshed.core.findings import Finding
from woodshed.core.reports import Observation, Report
from woodshed.integrations.machine import data_folder, this_machine
from woodshed.loop.diagnose.stage import latest_findings
from woodshed.loop.observe.stage import Progress
from woodshed.store.database import Store
from woodshed.workspace import improvement, observation
from woodshed.workspace.contexts import new_context
from woodshed.workspace.proposals import Proposals

if TYPE_CHECKING:
    from woodshed.core.instructions.verdicts import InstructionAudit
    from woodshed.features.capsules.api import Capsules
    from woodshed.features.graph.api import CodeGraph
    from woodshed.features.jams.api import Jams
    from woodshed.features.jobs.api import Jobs
    from woodshed.features.practice_requests.api import PracticeRequests
    from woodshed.features.profiles.api import Profiles
    from woodshed.features.recipes.api import Recipes
    from woodshed.features.recipes.examples import Examples
    from woodshed.features.tokens.api import Tokens
    from woodshed.features.tools.api import Tools
    from woodshed.features.trials.autonomy import Autonomy
    from woodshed.loop.observe.recording import Recorder
    from woodshed.workspace.data import Data
    from woodshed.workspace.deep import Deep
    from woodshed.workspace.findings import Findings
    from woodshed.workspace.histories import Histories
    from woodshed.workspace.live import Live
    from woodshed.workspace.models import Models
    from woodshed.workspace.runs import Runs
    from woodshed.workspace.status import Overview
    from woodshed.workspace.tasks import Tasks
    from woodshed.workspace.toolbox.toolbox import Toolbox
    from woodshed.workspace.trials import Trials
    from woodshed.workspace.uninstalling import Uninstall


class Workspace:
    """Woodshed as seen from one folder. Commands do nothing that this cannot.

    ```python
    with Workspace() as workspace:
        for finding in workspace.improve().findings:
            print(finding.title)
    ```

    Inside a known project, lists cover that project; elsewhere, or with `everywhere`, all of them.
    `data` is the store's folder: by default `WOODSHED_HOME`, else the user's data folder.
    Most parts load on first use, so that a command pays only for its own.
    """

    def __init__(
        self,
        folder: str | Path | None = None,
        *,
        data: str | Path | None = None,
        everywhere: bool = False,
    ) -> None:
        machine = this_machine(Path(folder) if folder else None)
        url = None if data else machine.environment.get("WOODSHED_DATABASE_URL")
        store = Store(Path(data) if data else data_folder(machine), url)
        self._open(new_context(machine, store, everywhere))

    @classmethod
    def _on(cls, context: Context) -> Self:
        """For a server: each visitor gets a context of their own, on the one open store."""
        workspace = cls.__new__(cls)
        workspace._open(context)
        return workspace

    def _open(self, context: Context) -> None:
        self.context = context
        self.proposals = Proposals(self.context)

    @cached_property
    def data(self) -> "Data":
        from woodshed.workspace.data import Data

        return Data(self.context)

    @cached_property
    def tasks(self) -> "Tasks":
        from woodshed.workspace.tasks import Tasks

        return Tasks(self.context)

    @cached_property
    def histories(self) -> "Histories":
        from woodshed.workspace.histories import Histories

        return Histories(self.context)

    @cached_property
    def jams(self) -> "Jams":
        from woodshed.features.jams.api import Jams

        return Jams(self.context)

    @cached_property
    def jobs(self) -> "Jobs":
        from woodshed.features.jobs.api import Jobs

        return Jobs(self.context)

    @cached_property
    def live(self) -> "Live":
        from woodshed.workspace.live import Live

        return Live(self.context)

    @cached_property
    def profiles(self) -> "Profiles":
        from woodshed.features.profiles.api import Profiles

        return Profiles(self.context)

    @cached_property
    def trials(self) -> "Trials":
        from woodshed.workspace.trials import Trials

        return Trials(self.context)

    @cached_property
    def models(self) -> "Models":
        from woodshed.workspace.models import Models

        return Models(self.context)

    @cached_property
    def graph(self) -> "CodeGraph":
        from woodshed.features.graph.api import CodeGraph

        return CodeGraph(self.context)

    @cached_property
    def runs(self) -> "Runs":
        from woodshed.workspace.runs import Runs

        return Runs(self.context)

    @cached_property
    def findings(self) -> "Findings":
        from woodshed.workspace.findings import Findings

        return Findings(self.context)

    @cached_property
    def deep(self) -> "Deep":
        """What a reader of this project's history may ask and hand in."""
        from woodshed.workspace.deep import Deep

        return Deep(self.context)

    @cached_property
    def tools(self) -> "Tools":
        from woodshed.features.tools.api import Tools

        return Tools(self.context)

    @cached_property
    def capsules(self) -> "Capsules":
        from woodshed.features.capsules.api import Capsules

        return Capsules(self.context)

    @cached_property
    def autonomy(self) -> "Autonomy":
        from woodshed.features.trials.autonomy import Autonomy

        return Autonomy(self.context)

    @cached_property
    def practice_requests(self) -> "PracticeRequests":
        from woodshed.features.practice_requests.api import PracticeRequests

        return PracticeRequests(self.context)

    def toolbox(self, profile: str | None = None, *, agent: str | None = None) -> "Toolbox":
        """What `woodshed mcp` serves, for an agent of your own. Close it after use."""
        from woodshed.workspace.toolbox.toolbox import Toolbox

        return Toolbox(self.context, profile, agent=agent)

    @cached_property
    def recipes(self) -> "Recipes":
        from woodshed.features.recipes.api import Recipes

        return Recipes(self.context)

    @cached_property
    def examples(self) -> "Examples":
        from woodshed.features.recipes.examples import Examples

        return Examples(self.context)

    @cached_property
    def tokens(self) -> "Tokens":
        from woodshed.features.tokens.api import Tokens

        return Tokens(self.context)

    @cached_property
    def uninstall(self) -> "Uninstall":
        from woodshed.workspace.uninstalling import Uninstall

        return Uninstall(self.context)

    def record(self, agent: str, thread: str | None = None) -> "Recorder":
        """Logs a run of an agent of your own. The same `thread` goes on with the same run."""
        from woodshed.loop.observe.recording import Recorder

        return Recorder(self.context.store, self.context.machine, agent, thread)

    def observe(
        self,
        paths: Sequence[str | Path] = (),
        *,
        project: str | None = None,
        progress: Progress | None = None,
    ) -> Observation:
        """Reads what is new under `paths` or, without any, in the installed agents' logs."""
        return observation.observe(self.context, paths, project, progress)

    def diagnose(self, *, last: int | None = None) -> list[Finding]:
        """The open findings, ranked: from all runs, or from the `last` so many."""
        scope = self.context.scope()
        improvement.diagnose(self.context, scope, last)
        with self.context.store.read() as db:
            return latest_findings(db, scope)

    def improve(
        self,
        paths: Sequence[str | Path] = (),
        *,
        project: str | None = None,
        last: int | None = None,
        progress: Progress | None = None,
    ) -> Report:
        """Observes, diagnoses and proposes. With `last`, the report is saved as well."""
        return improvement.improve(self.context, paths, project, last, progress)

    def instructions(self) -> "InstructionAudit":
        """What the runs and the checkout say of each line of this repository's instructions."""
        from woodshed.workspace.instructions import audit_instructions

        return audit_instructions(self.context)

    def status(self) -> "Overview":
        """Where things stand, with the field score of each applied fix."""
        from woodshed.workspace.status import overview

        return overview(self.context)

    def close(self) -> None:
        self.context.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
