"""A subscription's token is for its vendor's client alone, so we never open, copy or swap it.

The client signs in by itself, into a folder that is only for practice. Runs are shown the file
that it wrote there, and its traffic goes to the vendor's hosts unopened.
"""

import shlex
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from woodshed.core.agents import HOME, Setting
from woodshed.core.errors import RefusedError
from woodshed.core.sandboxes import Endpoint, Mount

_INSIDE = "/opt/sign-in"


@dataclass(frozen=True, kw_only=True)
class Subscription:
    hosts: tuple[str, ...]
    file: Path | None = None
    """Where the client keeps its sign-in."""
    folder: str = ""
    """Where in a home it looks for that file."""
    linked: bool = False
    """It saves by renaming a new file over the old, so it needs the folder and a link there."""
    variables: Mapping[str, str] = field(default_factory=dict, repr=False)
    """Or else the variable that it inherits."""
    step_sign: bytes = b""

    @property
    def account(self) -> str:
        where = self.file.parent if self.file else ", ".join(self.variables)
        return f"the subscription in {where}, which the agent can read"

    def endpoint(self, max_steps: int | None) -> Endpoint:
        return Endpoint(
            url="",
            hosts=self.hosts,
            inherited=self.variables,
            max_steps=max_steps,
            step_sign=self.step_sign,
        )

    def mounts(self, home: Path) -> list[Mount]:
        """Writable, since a client that renews its token spends the old one."""
        if self.file is None:
            return []
        place = home / self.folder / self.file.name
        place.parent.mkdir(exist_ok=True)
        if self.linked:
            place.unlink(missing_ok=True)
            place.symlink_to(f"{_INSIDE}/{self.file.name}")
            return [Mount(self.file.parent.resolve(), _INSIDE, writable=True)]
        place.touch()
        return [Mount(self.file.resolve(), f"{HOME}/{place.relative_to(home)}", writable=True)]

    def tidy(self) -> None:
        """Settings or links that an agent left there would act on the user's next sign-in."""
        if not (self.file and self.linked):
            return
        for path in self.file.parent.iterdir():
            own = self.file.name in path.name or path.name.startswith(".tmp")
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path, ignore_errors=True)
            elif path.is_symlink() or not own:
                path.unlink(missing_ok=True)


def sign_in_folder(setting: Setting, agent: str) -> Path:
    folder = setting.data / "logins" / agent
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def sign_in_command(variable: str, folder: Path, command: str) -> str:
    return f"`{variable}={shlex.quote(str(folder))} {command}`"


def require_consent(setting: Setting, agent: str, variable: str) -> None:
    """A variable may have been set for other work. Asked once, so later runs can go unattended."""
    record = setting.data / "consents" / f"{agent}-{variable}"
    if record.exists():
        return
    question = (
        f"Let practice runs of {agent} inherit {variable}, now and later? They count against its "
        "usage limits, as does one small request to check it. The agent can read the token."
    )
    if not setting.confirm(question):
        raise RefusedError(f"Your login was not used. Agree to it, or give {agent} an API key.")
    record.parent.mkdir(parents=True, exist_ok=True)
    record.write_text(f"Practice runs may inherit {variable}. Delete this to withdraw.\n")
