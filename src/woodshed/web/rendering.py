"""The templates, and the few filters that make markup. All else is escaped."""

import json
from datetime import datetime
from functools import cache
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from woodshed.core import wording
from woodshed.core.projects import short_name
from woodshed.core.text import CODE_SPAN, count, one_line, printable
from woodshed.web import charts

_DIFF_KINDS = {"+": "added", "-": "removed", "@": "hunk"}


def render(template: str, **values: object) -> str:
    return environment().get_template(template).render(values)


def _harmless(value: object) -> object:
    """Drops control characters and direction overrides, which escaping lets through."""
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def prose(text: object) -> Markup:
    """Code spans, and nothing else of Markdown."""
    pieces = CODE_SPAN.split(printable(str(text)))
    marked = [escape(pieces[0])]
    for inside, after in zip(pieces[2::3], pieces[3::3], strict=True):
        marked.append(Markup("<code>{}</code>{}").format(inside, after))
    return Markup().join(marked)


def diff_lines(diff: str) -> list[tuple[str, str]]:
    """Without the file names and the first hunk's header, which the page has no use for."""
    lines = diff.rstrip("\n").split("\n")
    if diff.startswith("--- ") and len(lines) > 3 and lines[2].startswith("@@"):
        lines = lines[3:]
    return [(_DIFF_KINDS.get(line[:1], "same"), line) for line in lines]


def python(source: str) -> Markup:
    from pygments import highlight
    from pygments.formatters.html import HtmlFormatter
    from pygments.lexers.python import PythonLexer

    return Markup(highlight(printable(source), PythonLexer(), HtmlFormatter(nowrap=True)))


def moment(at: datetime | None) -> str:
    return f"{wording.day(at)}, {at:%H:%M} UTC" if at else wording.day(None)


@cache
def environment() -> Environment:
    pages = Environment(
        loader=PackageLoader("woodshed.web"),
        autoescape=True,
        finalize=_harmless,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    pages.globals |= {"wording": wording, "charts": charts}
    pages.filters |= {
        "amount": wording.amount,
        "cost": wording.cost,
        "counted": count,
        "day": wording.day,
        "diff_lines": diff_lines,
        "duration": wording.duration,
        "kind": lambda record: record.__struct_config__.tag,
        "moment": moment,
        "money": wording.money,
        "number": "{:,}".format,
        "one_line": one_line,
        "percent": wording.percent,
        "pretty": lambda value: json.dumps(value, indent=2, ensure_ascii=False, default=str),
        "project": short_name,
        "prose": prose,
        "python": python,
        "segment": lambda text: quote(text, safe=""),
        "words": lambda name: str(name).replace("_", " ").lower(),
    }
    return pages
