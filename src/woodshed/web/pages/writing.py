"""A reviewer rewords a fix, or writes one. Either then waits for a decision like any other."""

from typing import Any

from starlette.responses import Response

from woodshed.core.components import ComponentKind
from woodshed.core.errors import RefusedError, UsageError, WoodshedError
from woodshed.core.fix_forms import FIELDS, PROJECT, WRITABLE, FixForm
from woodshed.core.profiles import PERSONAL
from woodshed.web.routing import Page, PageRequest, action, page, see, status_of

_LISTS = ("folders", "commands", "after", "steps")
"""The fields that take one value a line."""


def blank(
    request: PageRequest, typed: FixForm | None = None, error: WoodshedError | None = None
) -> Page:
    if request.cannot_decide:
        raise RefusedError(request.cannot_decide)
    workspace, key = request.workspace, request.http.path_params.get("id")
    old = workspace.proposals.get(key) if key else None
    named = old.finding if old else request.query("finding")
    finding = workspace.findings.get(named) if named else None
    kind = _kind(request.query("kind")) if request.query("kind") else None
    form = typed or workspace.proposals.form(
        key, finding_id=None if old else named or None, kind=kind
    )
    kind = form.kind or ComponentKind.LESSON
    files = request.browsing.instruction_paths() if kind is ComponentKind.LESSON else []
    places = [PROJECT] if kind is ComponentKind.EDIT else [PROJECT, PERSONAL, *files]
    owners = finding.projects if finding else old.projects if old else ()
    values = {
        "old": old,
        "finding": finding,
        "form": form,
        "kind": kind,
        "kinds": WRITABLE if kind in WRITABLE else (),
        "fields": ("text", *FIELDS[kind]),
        "lists": _LISTS,
        "places": list(dict.fromkeys([*places, form.to or PROJECT])),
        "project": owners[0] if len(owners) == 1 else workspace.context.projects()[0],
        "problem": error and str(error),
    }
    return Page("writing.html", values, status_of(error) if error else 200)


def save(request: PageRequest) -> Page | Response:
    proposals, key, typed = (
        request.acting().proposals,
        request.http.path_params.get("id"),
        _typed(request),
    )
    try:
        if key:
            saved = proposals.reword(key, typed, digest=request.form.get("digest"))
        else:
            saved = proposals.write(typed, request.query("finding") or None)
    except WoodshedError as error:
        return blank(request, typed, error)
    return see(f"/review/{saved.id}")


def _kind(given: str) -> ComponentKind:
    if kind := next((each for each in FIELDS if each == given), None):
        return kind
    raise UsageError(f"Nobody can write a fix of the kind {given!r}.")


def _typed(request: PageRequest) -> FixForm:
    """A field that was emptied is emptied in the fix too."""
    kind = _kind(request.form.get("kind", ""))
    fields: dict[str, Any] = {}
    for name in ("text", *FIELDS[kind]):
        text = request.form.get(name, "").replace("\r\n", "\n")
        fields[name] = tuple(text.splitlines()) if name in _LISTS else text
    return FixForm(kind=kind, to=request.form.get("to"), **fields)


ROUTES = [
    page("/review/new", blank),
    action("/review/new", save),
    page("/review/{id}/reword", blank),
    action("/review/{id}/reword", save),
]
