"""What `apply`, `rollback` and `uninstall` did, and how a fix stands in the files."""

from collections.abc import Sequence

from rich.text import Text

from woodshed.cli.views.live import show_hook_trust
from woodshed.cli.views.terminal import diff_text, fields, plain, prose, short_path, show
from woodshed.core.fix_states import FixState, State
from woodshed.core.text import count, one_line
from woodshed.loop.apply.edits import FileEdit
from woodshed.loop.apply.removal import Removal
from woodshed.loop.apply.stage import Applied

_CALM = (State.IN_FORCE, State.ELSEWHERE, State.REPLACED)


def show_applied(applied: Applied, verb: str) -> None:
    _show_files(applied.files)
    show(
        f"{verb} {applied.proposal.id}. "
        f"{one_line(applied.profile)} is at version {applied.version}.",
        *map(prose, applied.notes),
    )
    if any(each.is_record for each in applied.files):
        show("Commit these files, and it holds for your teammates too.")


def show_installed(applied: Applied) -> None:
    show_applied(applied, "Applied")
    show_hook_trust(applied.files)
    show(f"Take it back with: woodshed rollback {applied.proposal.id[:8]}")


def show_removal(removal: Removal) -> None:
    _show_files(removal.files)
    if not removal.files:
        show("Woodshed has nothing in this folder or in your clients.")
    if any(each.is_record for each in removal.files):
        show("Once you commit this, your teammates lose these fixes too.")
    show(*map(prose, removal.notes))


def state_rows(state: FixState) -> list[tuple[str, str | Text | None]]:
    files = ", ".join(short_path(each) for each in state.files if ".woodshed/fixes/" not in each)
    said = f"{state.state.title()}. {state.detail}" if state.detail else f"In force, in {files}."
    retire = f"{state.cause_gone} Retire it: `woodshed rollback {(state.proposal or '')[:8]}`."
    return [
        ("Files", prose(said, "" if state.state in _CALM else "bold yellow")),
        ("To mend", state.remedy),
        ("Cause gone", retire if state.cause_gone else None),
    ]


def show_check(states: Sequence[FixState]) -> None:
    faults = [each for each in states if each.fails_the_check]
    for each in faults:
        show(prose(each.text, "bold"), fields(state_rows(each)), "")
    sound = sum(each.state is State.IN_FORCE and not each.personal for each in states)
    agree = f"The files agree with the records: {sound:,} in force."
    show(f"{count(len(faults), 'problem')} in this repository's fixes." if faults else agree)


def _show_files(files: Sequence[FileEdit]) -> None:
    """A file that only Woodshed reads is named, and not spelled out."""
    for edit in files:
        name = plain(short_path(edit.path), "bold")
        if edit.sha256_after is None and "woodshed:begin" not in edit.diff:
            show(name + " (deleted)")
        elif ".woodshed/" in edit.path.replace("\\", "/"):
            show(name + (" (changed)" if edit.sha256_before else " (new)"))
        else:
            show(name, diff_text(edit.diff.split("\n", 2)[-1]))
