"""Installs a profile for a practice run, through the renderers that `apply` uses."""

import shlex
import sys
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from woodshed.core.components import Component, Lesson
from woodshed.core.machine import Machine
from woodshed.core.placements import Placement
from woodshed.core.profiles import PERSONAL, Profile
from woodshed.core.renderers import Renderer, Site, render
from woodshed.core.sandboxes import Mount, Sandbox
from woodshed.integrations.agents.instructions import lesson_line
from woodshed.integrations.files import place, read_state, write_state
from woodshed.integrations.sandboxes.installations import installation
from woodshed.practice.run_folders import RunFolders

_LIBRARY = "/opt/woodshed"
_HOOK = f"import sys; sys.path[:0] = ['{_LIBRARY}']; import woodshed.hook as h; sys.exit(h.main())"


def install(
    profile: Profile,
    former: Iterable[Component],
    folders: RunFolders,
    renderers: Sequence[Renderer],
    sandbox: Sandbox,
) -> RunFolders:
    """`former` is all that the profile has ever held: the task's commit may include any of it."""
    own_python = Path(sys.executable).resolve()
    python = str(own_python) if sandbox.shares_host_programs else "python3"
    site = Site(
        machine=Machine(home=folders.home, cwd=folders.workspace, user="agent", environment={}),
        root=None if profile.name == PERSONAL else folders.workspace,
        in_use=frozenset({profile.agent or ""}),
        hook_command=shlex.join([python, "-ISc", _HOOK]),
    )
    for component in former:
        for placement in _wherever(component, site, renderers):
            path = Path(placement.path)
            before = read_state(path)
            if before.content is not None and (after := placement.remove(before)) != before:
                write_state(path, after)
    for component in profile.components:
        place(render(component, site, renderers))
    if len(profile.lessons) == len(profile.components):
        return folders
    mounts = [Mount(Path(__file__).parents[1], f"{_LIBRARY}/woodshed")]
    if sandbox.shares_host_programs:
        mounts += installation(own_python, [Path.home()])
    shown = {each.target: each for each in (*mounts, *folders.room.mounts)}
    return replace(folders, room=replace(folders.room, mounts=list(shown.values())))


def _wherever(component: Component, site: Site, renderers: Sequence[Renderer]) -> list[Placement]:
    if not isinstance(component, Lesson):
        return render(component, site, renderers)
    files = {path for renderer in renderers for path in renderer.instruction_files(site)}
    return [lesson_line(component, path, site) for path in sorted(files)]
