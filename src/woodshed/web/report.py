"""The report of `improve` as one file, with no script, and nothing to fetch."""

from pathlib import Path

from markupsafe import Markup

from woodshed.core.placements import FileState
from woodshed.core.reports import Report
from woodshed.integrations.files import write_state
from woodshed.web.rendering import render

_SHEETS = ("theme.css", "parts.css")


def write_report(report: Report, path: Path) -> None:
    static = Path(__file__).with_name("static")
    styles = "".join((static / name).read_text(encoding="utf-8") for name in _SHEETS)
    content = render("report.html", report=report, styles=Markup(styles)).encode()
    if path.exists() and not path.is_file():
        path.write_bytes(content)  # A pipe or a device must not be replaced.
    else:
        write_state(path.resolve(), FileState(content=content))
