"""The audit log, and what moving and pruning data did."""

from collections.abc import Mapping, Sequence

from rich.console import RenderableType
from rich.text import Text

from woodshed.cli.views.terminal import diff_text, fields, plain, short_path, show, table
from woodshed.core.audit import LogEntry, LogSummary
from woodshed.core.text import count, one_line
from woodshed.store.pruning import Pruned
from woodshed.store.transfer import Copied


def show_log(entries: Sequence[LogEntry], diffs: bool) -> None:
    if not entries:
        show("Nothing in the log matches.")
    elif diffs:
        show(*(piece for entry in entries for piece in _in_full(entry)))
    else:
        rows = ((_when(each), each.agent, each.action, _what(each)) for each in entries)
        show(table(("When", "Who", "Action", "What"), rows))


def show_summary(summary: LogSummary) -> None:
    rows = {
        "Entries": f"{summary.entries:,}",
        "Errors": f"{summary.errors:,}",
        "Fixes applied": f"{summary.fixes:,}",
        "Files": f"{summary.files:,}",
        "By agent": _counts(summary.agents) or None,
        "By action": _counts(summary.actions) or None,
    }
    show(fields(rows.items()))


def show_copied(copied: Copied) -> None:
    show(f"Imported {_counts(copied.added)}." if copied.added else "The store had all of it.")
    if copied.differing:
        show(f"Kept this store's own version of {_counts(copied.differing)}.")


def pruning_text(pruned: Pruned) -> str:
    calls = f" and {count(pruned.model_calls, 'model call')}" if pruned.model_calls else ""
    files = f"{count(pruned.hook_files, 'file')} of hook captures and " if pruned.hook_files else ""
    return (
        f"{files}the text of {count(pruned.events, 'event')}{calls} "
        f"from before {pruned.before:%Y-%m-%d} ({pruned.characters / 1e6:.1f} MB), "
        f"keeping {pruned.cited:,} cited as evidence"
    )


def _counts(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{one_line(name)} {number:,}" for name, number in counts.items())


def _when(entry: LogEntry) -> str:
    return f"{entry.at.astimezone():%Y-%m-%d %H:%M}" if entry.at else "unknown"


def _what(entry: LogEntry) -> Text:
    subject = short_path(entry.subject) if entry.action.startswith("file.") else entry.subject
    text = plain(one_line(f"{subject} {entry.details.get('title', '')}", 110))
    if entry.success is False:
        text.append_text(plain("\n" + one_line(entry.error or "failed", 110), "red"))
    return text


def _in_full(entry: LogEntry) -> list[RenderableType]:
    heading = plain(f"{_when(entry)}  {entry.agent}  {entry.action}  ", "bold")
    pieces: list[RenderableType] = [heading + _what(entry)]
    for file in entry.files:
        if file.diff:
            pieces.append(diff_text(file.diff))
        for label, digest in (("before", file.sha256_before), ("after", file.sha256_after)):
            if digest:
                pieces.append(plain(f"SHA-256 {label:6} {digest}", "dim"))
    return [*pieces, ""]
