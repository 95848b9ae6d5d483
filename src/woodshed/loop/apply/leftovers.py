"""Finds what is ours in a place by its looks, for when no record and no store tells of it."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from woodshed.core.needs import Hook, Moment
from woodshed.core.placements import JsonEntry, OwnFile, Placement
from woodshed.core.renderers import Renderer, Site, meet
from woodshed.loop.apply.inspection import lessons_in

_OUR_FOLDERS = ("fixes", "guards", "hints", "checks", "examples")
_ANY_HOOK = Hook(moment=Moment.BEFORE_SHELL, job="guard")


def leftovers(site: Site, renderers: Sequence[Renderer]) -> list[Placement]:
    """Such as the fixes that a teammate committed with a release that kept no records."""
    base = (site.root or site.machine.home).resolve()
    found: list[Placement] = list(lessons_in(site.root)) if site.root else []
    for folder in _OUR_FOLDERS:
        for path in sorted((base / ".woodshed" / folder).glob("*.json")):
            if path.is_file() and path.resolve() == path:
                text = path.read_bytes().decode("utf-8-sig", "replace")
                found.append(OwnFile(path=str(path), text=text, new_folders=2))
    settings = dict.fromkeys(each.path for each in meet([_ANY_HOOK], site, renderers))
    hooks = (entry for path in settings for entry in _hooks_in(Path(path)))
    # Git keeps no empty folder, so in a repository one that this empties came with the hook.
    return [*found, *(replace(each, new_folders=1 if site.root else 0) for each in hooks)]


def _hooks_in(path: Path) -> Iterator[JsonEntry]:
    """An entry that also holds a hook of the user's is theirs."""
    try:
        for event, entries in json.loads(path.read_bytes())["hooks"].items():
            for entry in entries if isinstance(entries, list) else ():
                commands = [each.get("command", "") for each in entry.get("hooks", ())]
                if commands and all("exec woodshed-hook " in each for each in commands):
                    value = json.dumps(entry, ensure_ascii=False)
                    yield JsonEntry(
                        path=str(path), keys=("hooks", event), value=value, in_list=True
                    )
    except (OSError, ValueError, LookupError, AttributeError, TypeError, RecursionError):
        return
