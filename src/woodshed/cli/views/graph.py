"""The code graph: what was indexed, and what is known about a place."""

from collections.abc import Sequence

from woodshed.cli.views.terminal import fields, next_step, plain, prose, show
from woodshed.core import wording
from woodshed.core.graph import Indexed, Place, Trouble
from woodshed.core.text import count, one_line
from woodshed.features.graph.snapshots import Snapshot

_TROUBLES = 5
_NAMES = 6


def show_indexed(indexed: Indexed) -> None:
    skipped = [f"{number:,} {reason}" for reason, number in sorted(indexed.skipped.items())]
    skipped += [f"{indexed.other_files:,} in other formats"] if indexed.other_files else []
    show(
        f"{count(indexed.files, 'file')}, {count(indexed.lines, 'line')}, "
        f"{count(indexed.definitions, 'definition')}, {count(indexed.imports, 'import')}.",
        f"Read {indexed.updated:,} anew, removed {indexed.removed:,}. "
        f"Skipped: {', '.join(skipped) or 'none'}.",
        next_step("woodshed graph query PATH"),
    )


def show_snapshot(snapshot: Snapshot) -> None:
    rows = [("Folder", snapshot.folder), ("Files", _some(snapshot.files))]
    rows += [
        ("Defines", f"{path}: {_some(names)}")
        for path, names in snapshot.definitions.items()
        if names
    ]
    show(plain(one_line(snapshot.action, 200), "bold"), fields(rows))


def show_place(place: Place) -> None:
    change = place.last_change
    changed = f"{wording.day(change.at)} by {change.author} ({change.commit[:8]})" if change else ""
    outer = [
        f"{each.name}({', '.join(each.bases)})" if each.bases else each.name
        for each in place.definitions
        if "." not in each.name
    ]
    show(
        plain(place.path, "bold"),
        fields(
            [
                ("Holds", count(place.files, "source file") if place.files > 1 else None),
                ("Skipped", place.skipped),
                ("Changed", changed or None),
                ("Defines", _some(outer)),
                ("Imports", _some(place.imports)),
                ("Used by", _some(place.imported_by)),
                ("Extended by", _some(place.extended_by)),
            ]
        ),
        "",
    )
    if not place.troubles:
        show("No failure has been traced here in the runs that were read.")
    for trouble in place.troubles[:_TROUBLES]:
        _show_trouble(trouble, place.path)
    if (more := len(place.troubles) - _TROUBLES) > 0:
        show(plain(f"{count(more, 'rarer error')} too. With --json, all are listed.", "dim"))
    for finding, title in place.strategies.items():
        show(prose(f"Strategy {finding[:8]}: {title}", "green"))


def _show_trouble(trouble: Trouble, path: str) -> None:
    seen = f"{count(trouble.occurrences, 'time')} in {count(len(trouble.runs), 'run')}"
    places = [each.removeprefix(f"{path}::") for each in trouble.places if each != path]
    show(
        plain(one_line(trouble.message, 200), "red"),
        fields(
            [
                ("Seen", f"{seen}, last {wording.day(trouble.last_seen)}"),
                ("In", _some(places)),
                ("From", one_line(trouble.action, 100)),
                ("Cause", trouble.root_cause),
                ("Worked", "; ".join(trouble.worked[:2]) or None),
                ("Finding", trouble.finding and trouble.finding[:8]),
            ]
        ),
        "",
    )


def _some(names: Sequence[str]) -> str | None:
    more = f" and {len(names) - _NAMES:,} more" if len(names) > _NAMES else ""
    return ", ".join(names[:_NAMES]) + more or None
