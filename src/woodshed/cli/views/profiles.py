"""Profiles and their versions."""

from collections.abc import Sequence

from woodshed.cli.views.terminal import plain, prose, show, table
from woodshed.core import wording
from woodshed.core.profiles import Profile

_NOTHING = "Nothing has been applied yet. `woodshed review` walks the fixes that wait."


def show_profiles(profiles: Sequence[Profile]) -> None:
    rows = [(each.version, len(each.components), each.agent or "", each.name) for each in profiles]
    show(table(["version", "components", "agent", "name"], rows) if rows else _NOTHING)


def show_profile(profile: Profile) -> None:
    rows = [(each.id[:8], each.kind, prose(each.describe())) for each in profile.components]
    show(plain(f"{profile.name}, version {profile.version}", "bold"))
    if profile.agent:
        model = f", with {profile.model}" if profile.model else ""
        show(plain(f"Played by {profile.command or profile.agent}{model}."))
    show(table(["id", "kind", "content"], rows) if rows else "It is empty.")


def show_history(versions: Sequence[Profile]) -> None:
    rows = [
        (
            each.version,
            wording.day(each.created_at),
            len(each.components),
            each.proposal or "",
            each.reason or "",
        )
        for each in versions
    ]
    show(table(["version", "date", "components", "proposal", "change"], rows) if rows else _NOTHING)
