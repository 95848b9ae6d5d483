"""The instruction files, with what the runs and the checkout say beside each line."""

from collections import Counter

from woodshed.core.errors import NotFoundError
from woodshed.core.instructions.verdicts import LineVerdict
from woodshed.core.projects import in_scope
from woodshed.web.routing import Page, PageRequest, page


def show(request: PageRequest) -> Page:
    here = request.workspace.context.projects()
    if not in_scope(here, request.scope):
        return Page("instructions.html", {"audit": None, "file": None})
    annotated = request.cached(request.views.instructions)
    files = annotated.audit.files
    file = next((each for each in files if request.query("file") in ("", each.path)), None)
    if file is None and request.query("file"):
        raise NotFoundError(f"No agent loads {request.query('file')} in this repository.")
    counts = Counter(each.verdict for each in file.lines) if file else Counter()
    only = next((each for each in counts if each == request.query("verdict")), None)
    passages = annotated.passages[file.path] if file else []
    values = {
        "audit": annotated.audit,
        "file": file,
        "counts": {each: counts[each] for each in LineVerdict if counts[each]},
        "only": only,
        "passages": [e for e in passages if not only or (e.audited and e.audited.verdict is only)],
    }
    return Page("instructions.html", values)


ROUTES = [page("/instructions", show)]
