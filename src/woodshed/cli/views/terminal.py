"""The console, and the small pieces that every view is made of."""

import re
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import typer
from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from woodshed.core.text import CODE_SPAN, printable

_DIFF_STYLES = {"+": "green", "-": "red"}
_PADDING = re.compile(r" +(?=(?:\x1b\[0m)?$)", re.MULTILINE)
_PIPE_WIDTH = 100


def console(stderr: bool = False, max_width: int = 1000) -> Console:
    width = min(shutil.get_terminal_size((_PIPE_WIDTH, 0)).columns, max_width)
    return Console(stderr=stderr, width=width, markup=False, emoji=False, highlight=False)


def show(*pieces: RenderableType, max_width: int = 1000) -> None:
    """Without the padding that tables leave at the end of a line."""
    out = console(max_width=max_width)
    with out.capture() as captured:
        for piece in pieces:
            out.print(piece, soft_wrap=isinstance(piece, str))
    typer.echo(_PADDING.sub("", captured.get()), nl=False, color=out.is_terminal)


def plain(text: object, style: str = "") -> Text:
    return Text(printable(str(text)), style=style)


def prose(text: str, style: str = "") -> Text:
    """Code spans are coloured, and keep their backticks so that they survive a paste."""
    result = plain(text, style)
    result.highlight_regex(CODE_SPAN, "cyan")
    return result


def diff_text(diff: str) -> Text:
    lines = [line for line in diff.split("\n") if not line.startswith("@@ ")]
    styled = (
        plain(line, "dim" if line[:4] in ("+++ ", "--- ") else _DIFF_STYLES.get(line[:1], ""))
        for line in lines
    )
    return Text("\n").join(styled)


def table(headers: Sequence[str], rows: Iterable[Sequence[object]], wide: int = -1) -> Table:
    """The column at `wide` gives way when the terminal is narrow; the others never do."""
    result = Table(box=None, pad_edge=False, header_style="dim")
    for index, header in enumerate(headers):
        result.add_column(header, no_wrap=index != wide % len(headers), overflow="fold")
    for row in rows:
        result.add_row(*(cell if isinstance(cell, Text) else plain(cell) for cell in row))
    return result


def fields(rows: Iterable[tuple[str, RenderableType | None]]) -> Table:
    """Labelled values, without those that are None."""
    grid = Table.grid(padding=(0, 2))
    grid.add_column(style="dim", no_wrap=True)
    grid.add_column(overflow="fold")
    for label, value in rows:
        if value is not None:
            grid.add_row(label, prose(value) if isinstance(value, str) else value)
    return grid


def next_step(command: str, why: str = "") -> Text:
    return Text.assemble((f"Next{', ' + why if why else ''}: ", "dim"), (command, "bold"))


def short_path(path: str) -> str:
    for base, prefix in {Path.cwd(): "", Path.home(): "~/"}.items():
        if Path(path) != base and Path(path).is_relative_to(base) and base.parent != base:
            return printable(prefix + Path(path).relative_to(base).as_posix())
    return printable(path)


@contextmanager
def reading_bar() -> Iterator[Callable[[int, int], None] | None]:
    out = console(stderr=True)
    if not out.is_terminal:
        yield None
        return
    from rich import progress

    columns = ("Reading transcripts", progress.BarColumn(), progress.DownloadColumn())
    # No refreshing thread: reading uses several processes only while there is one thread.
    with progress.Progress(*columns, console=out, transient=True, auto_refresh=False) as bar:
        task = bar.add_task("", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total, refresh=True)
