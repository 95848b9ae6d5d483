"""Any command that the user names, as an agent."""

import re
import shlex
import shutil
from pathlib import Path

from woodshed.core.agents import Assignment, Setting, Work
from woodshed.core.errors import UsageError, WoodshedError
from woodshed.core.sandboxes import RELAY_URL, Mount
from woodshed.core.text import excerpt
from woodshed.integrations import plugins
from woodshed.integrations.agents import logins
from woodshed.integrations.agents.controls import opening, shell_call
from woodshed.integrations.agents.left_logs import read_logs
from woodshed.integrations.sandboxes.installations import installation, is_system

_PLACEHOLDER = re.compile(r"""(["']?)\{instruction\}\1""")
_CANNOT_RUN = (126, 127)


class Command:
    """Gets the instruction on standard input, in `$WOODSHED_INSTRUCTION` and at `{instruction}`."""

    name = "command"

    def __init__(self, setting: Setting) -> None:
        machine, profile = setting.machine, setting.profile
        if not profile.command:
            raise UsageError("Name the command, as in `--agent 'my-agent {instruction}'`.")
        self._command = profile.command
        self._sources = plugins.load_all("sources")
        self._mounts = _programs(words_of(profile.command), setting)
        self._login = logins.key_for(profile.model, machine)
        self.account = self._login.account if self._login else None
        self._environment = {"WOODSHED_MODEL": profile.model or ""}
        if self._login:
            anthropic = self._login.variable.startswith("ANTHROPIC")
            urls = ["ANTHROPIC_BASE_URL"] if anthropic else ["OPENAI_BASE_URL", "OPENAI_API_BASE"]
            self._environment |= dict.fromkeys(urls, RELAY_URL)
            self._environment[self._login.variable] = logins.STAND_IN
            if profile.model:
                self._login.check(self.name)

    def work(self, assignment: Assignment) -> Work:
        asked = opening(assignment)
        endpoint = self._login.endpoint(assignment.max_steps) if self._login else None
        done = assignment.execute(
            # As a variable, so that the shell never reads the instruction as code.
            ["bash", "-c", _PLACEHOLDER.sub('"$WOODSHED_INSTRUCTION"', self._command)],
            stdin=assignment.instruction.encode(errors="replace"),
            environment=self._environment | {"WOODSHED_INSTRUCTION": assignment.instruction},
            mounts=self._mounts,
            endpoint=endpoint,
        )
        if endpoint:
            logins.raise_for_endpoint(endpoint, done)
        if done.exit_code in _CANNOT_RUN:
            raise WoodshedError(f"The agent's command could not run: {excerpt(done.output, 400)}")
        logged = read_logs(assignment.home, self._sources)
        whole = shell_call(assignment, self._command, done)
        return logged if logged.events else Work(events=[asked, whole])


def words_of(command: str) -> list[str]:
    try:
        return shlex.split(command)
    except ValueError as error:
        raise UsageError(f"The agent's command cannot be read: {error}.") from error


def _programs(words: list[str], setting: Setting) -> list[Mount]:
    """The program, and any file that the command names by its full path."""
    machine = setting.machine
    mounts = [
        Mount(path.resolve(), str(path))
        for path in map(Path, (word for word in words if len(word) < 255))
        if path.is_absolute() and path.is_file() and not is_system(path)
    ]
    found = words and shutil.which(words[0], path=machine.environment.get("PATH", ""))
    if found and Path(found).is_absolute() and setting.sandbox.shares_host_programs:
        mounts += installation(Path(found), [machine.home, machine.cwd])
    return mounts
