"""The surroundings of a command, passed in so that nothing else reads them."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, kw_only=True)
class Machine:
    home: Path
    cwd: Path
    user: str
    environment: Mapping[str, str]
    host: str = ""
    """Tells machines apart in a shared store. Empty in a local one: laptops change names."""

    def folder(self, variable: str, default: str) -> Path:
        """The folder that an environment variable names, else `default` under the home."""
        named = self.environment.get(variable)
        return self.cwd / named if named else self.home / default
