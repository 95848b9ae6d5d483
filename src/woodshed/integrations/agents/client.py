"""The base of the agents that are a vendor's client, run by its own headless command."""

import shutil
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path

from woodshed.core.agents import Assignment, Setting, UsageLimitError, Work
from woodshed.core.errors import WoodshedError
from woodshed.core.sandboxes import Execution, Limits, Room
from woodshed.core.text import excerpt
from woodshed.integrations import plugins
from woodshed.integrations.agents.left_logs import read_logs
from woodshed.integrations.agents.logins import Login, raise_for_endpoint
from woodshed.integrations.agents.programs import find_program
from woodshed.integrations.sandboxes.installations import installation


@dataclass(frozen=True)
class Launch:
    arguments: list[str]
    """The instruction arrives on standard input, so it is never taken for an option."""
    environment: dict[str, str]


class Client(ABC):
    name: str
    """Also the name of the source that reads its transcripts."""
    command: str
    package: str
    """On npm."""

    def __init__(self, setting: Setting) -> None:
        self.machine, self.model = setting.machine, setting.profile.model
        self._program = find_program(self.command, self.package, setting)
        self._source = plugins.factory("sources", self.name)()
        self.login = self.find_login(setting)
        if self.login.subscription:
            self._try_login(setting)
        else:
            self.login.check(self.name)

    @abstractmethod
    def find_login(self, setting: Setting) -> Login:
        """Raises, and says how to get one, if there is none."""

    @abstractmethod
    def launch(self, assignment: Assignment | None) -> Launch:
        """For a run or, with None, for a check of the login.

        Every permission is granted, since the sandbox is the boundary. Web search is off: it
        runs on the provider's side, and could find a public project's answer.
        """

    def work(self, assignment: Assignment) -> Work:
        launch, endpoint = self.launch(assignment), self.login.endpoint(assignment.max_steps)
        done = assignment.execute(
            [self._program.path, *launch.arguments],
            stdin=assignment.instruction.encode(errors="replace"),
            environment=launch.environment,
            mounts=self._program.mounts,
            endpoint=endpoint,
        )
        raise_for_endpoint(endpoint, done)
        if not endpoint.steps or done.exit_code not in (0, None):
            raise self._fault(done)
        work = read_logs(assignment.home, [self._source])
        if not work.events:
            raise WoodshedError(f"{self.name} left no transcript that can be read.")
        return work

    def _try_login(self, setting: Setting) -> None:
        """A subscription's token is for its client, so the client makes one small request."""
        launch, endpoint = self.launch(None), self.login.endpoint(max_steps=1)
        mounts, path = list(self._program.mounts), []
        node = shutil.which("node", path=self.machine.environment.get("PATH", ""))
        if node and setting.sandbox.shares_host_programs:
            mounts += installation(Path(node), [self.machine.home])
            path.append(str(Path(node).parent))
        room = Room(mounts=mounts, path=path, environment=launch.environment, endpoint=endpoint)
        command = [self._program.path, *launch.arguments]
        done = setting.sandbox.run(command, room, Limits(seconds=120), b"Reply with OK.")
        try:
            raise_for_endpoint(endpoint, done)
        except UsageLimitError:
            return  # The login is good, and the first run will pause the trial.
        except WoodshedError as error:
            raise WoodshedError(f"The login of {self.name} does not work. {error}") from error
        if not endpoint.steps:
            raise self._fault(done)

    def _fault(self, done: Execution) -> WoodshedError:
        how = "was stopped" if done.exit_code is None else f"exited with {done.exit_code}"
        return WoodshedError(f"{self.name} {how}: {excerpt(done.output, 800)}")
