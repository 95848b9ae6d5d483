"""Picks the sandbox. Without one, nothing is run."""

import sys

from woodshed.core.machine import Machine
from woodshed.core.sandboxes import Sandbox, SandboxError
from woodshed.integrations import plugins

_PREFERRED = ("bubblewrap", "podman", "docker")


def find_sandbox(machine: Machine) -> Sandbox:
    """The one that `WOODSHED_SANDBOX` names, else the first that works here."""
    if sys.platform == "win32":
        raise SandboxError("Practice needs a sandbox. On Windows, run Woodshed inside WSL.")
    named = machine.environment.get("WOODSHED_SANDBOX")
    problems = []
    for name in [named] if named else dict.fromkeys([*_PREFERRED, *plugins.names("sandboxes")]):
        sandbox: Sandbox = plugins.factory("sandboxes", name)(machine)
        if (problem := sandbox.problem()) is None:
            return sandbox
        problems.append(f"  {name}: {problem}")
    raise SandboxError("\n".join(["Practice needs a sandbox, and none works here.", *problems]))
