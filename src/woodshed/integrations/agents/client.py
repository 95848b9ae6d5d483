"""The base of the agents that are a vendor's client, run by its own headless command."""

import shutil
import tempfile
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from datetime import UTC
from pathlib import Path

from woodshed.core import usage_limits
from woodshed.core.agents import HOME, Assignment, Setting, UsageLimitError, Work
from woodshed.core.errors import WoodshedError
from woodshed.core.records import now
from woodshed.core.sandboxes import RELAY_URL, Endpoint, Execution, Limits, Mount, Room
from woodshed.core.text import excerpt, one_line
from woodshed.integrations import plugins
from woodshed.integrations.agents.left_logs import read_logs
from woodshed.integrations.agents.logins import Login, raise_for_endpoint
from woodshed.integrations.agents.programs import find_program
from woodshed.integrations.agents.subscriptions import Subscription
from woodshed.integrations.nodes import Node
from woodshed.integrations.sandboxes.installations import installation
from woodshed.integrations.sandboxes.network import certificates
from woodshed.integrations.sandboxes.sharing import temporary_folder

_PROXY = {"HTTPS_PROXY": RELAY_URL, "NO_PROXY": "localhost,127.0.0.1,::1"}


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
        self.account = self.login.account
        if isinstance(self.login, Subscription):
            self._try_login(setting)
        else:
            self.login.check(self.name)

    @abstractmethod
    def find_login(self, setting: Setting) -> Login | Subscription:
        """Raises, and says how to get one, if there is none."""

    @abstractmethod
    def launch(self, assignment: Assignment | None) -> Launch:
        """For a run or, with None, for a check of the login.

        Every permission is granted, since the sandbox is the boundary. Web search is off: it
        runs on the provider's side, and could find a public project's answer.
        """

    def trouble(self, done: Execution) -> str | None:
        """The server's error that the client says it ended on, or was stopped waiting out."""
        return None

    def ran_out_of_steps(self, done: Execution) -> bool:
        return False

    def work(self, assignment: Assignment) -> Work:
        launch = self.launch(assignment)
        room = self._room(launch, assignment.home, assignment.max_steps)
        try:
            done = assignment.execute(
                [self._program.path, *launch.arguments],
                stdin=assignment.instruction.encode(errors="replace"),
                environment=room.environment,
                mounts=room.mounts,
                endpoint=room.endpoint,
            )
        finally:
            if isinstance(self.login, Subscription):
                self.login.tidy()
        self._raise_for(room.endpoint, done)
        work = read_logs(assignment.home, [self._source])
        if not work.events:
            raise WoodshedError(f"{self.name} left no transcript that can be read.")
        return work

    def _room(self, launch: Launch, home: Path, max_steps: int | None) -> Room:
        mounts, environment = self._program.mounts, launch.environment
        if isinstance(self.login, Subscription):
            variables, trusted = certificates(self.machine)
            mounts = [*mounts, *trusted, *self.login.mounts(home)]
            environment = environment | variables | _PROXY
        return Room(mounts=mounts, environment=environment, endpoint=self.login.endpoint(max_steps))

    def _raise_for(self, endpoint: Endpoint | None, done: Execution) -> None:
        """Unless the run ended by the agent's own doing, or at its limit of time or steps."""
        assert endpoint
        raise_for_endpoint(endpoint, done)
        if endpoint.out_of_steps:
            return
        # A server can also fail inside a reply that began well, which only the client sees.
        if trouble := self.trouble(done):
            said = one_line(trouble, 300)
            if usage_limits.is_limit(trouble):
                wait = usage_limits.seconds_left(trouble, now(), UTC)
                raise UsageLimitError(f"The model's usage limit was reached: {said}", wait)
            raise WoodshedError(f"{self.name} got no answer from its model: {said}")
        failed = done.exit_code not in (0, None) and not self.ran_out_of_steps(done)
        if failed or (endpoint.url and not endpoint.steps):
            how = "was stopped" if done.exit_code is None else f"exited with {done.exit_code}"
            raise WoodshedError(f"{self.name} {how}: {excerpt(done.output, 800)}")

    def _try_login(self, setting: Setting) -> None:
        """Only the client may use a subscription, so it makes one small request."""
        launch = self.launch(None)
        with tempfile.TemporaryDirectory(dir=temporary_folder()) as name:
            home = Path(name).resolve()
            room = self._room(launch, home, max_steps=1)
            mounts, path = [Mount(home, HOME, writable=True), *room.mounts], []
            node = shutil.which("node", path=self.machine.environment.get("PATH", ""))
            if node and setting.sandbox.shares_host_programs:
                mounts += installation(Path(node), [self.machine.home])
                path.append(str(Path(node).parent))
            environment = {**room.environment, "HOME": HOME}
            room = replace(room, mounts=mounts, path=path, environment=environment)
            command = [self._program.path, *launch.arguments]
            done = setting.sandbox.run(command, room, Limits(seconds=120), b"Reply with OK.")
        try:
            self._raise_for(room.endpoint, done)
            if done.timed_out:
                raise WoodshedError("No answer came in two minutes.")
        except UsageLimitError:
            return  # The login is good, and the first run will pause the trial.
        except WoodshedError as error:
            raise WoodshedError(f"The login of {self.name} does not work. {error}") from error


def records_of(done: Execution) -> list[Node]:
    """What a client printed as JSON Lines."""
    return [each for line in done.stdout.split("\n") if (each := Node(line).decoded)["type"]]
