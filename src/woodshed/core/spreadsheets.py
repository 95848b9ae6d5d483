"""CSV that a spreadsheet shows as it was written."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence

# What a spreadsheet would run as a formula, or round as a number, like the id `12e345678901`.
_NOT_TAKEN_AS_TEXT = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]|\d+(?:[eE]\d+)?\Z")


def csv_lines(rows: Iterable[Sequence[object]]) -> Iterator[str]:
    """Text is always quoted, and gets a leading apostrophe where that is not enough."""
    line = io.StringIO()
    writer = csv.writer(line, quoting=csv.QUOTE_NONNUMERIC)
    for row in rows:
        writer.writerow(
            f"'{cell}" if isinstance(cell, str) and _NOT_TAKEN_AS_TEXT.match(cell) else cell
            for cell in row
        )
        yield line.getvalue()
        line.seek(0)
        line.truncate()
