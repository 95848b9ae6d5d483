"""`browser/legibility`: scores a page by its share of legible words. An exam gets a gallery."""

from collections.abc import Sequence

from woodshed.integrations.browser import Browser, RenderError, require_browser
from woodshed.recipes.commands import Call, Command, Result
from woodshed.recipes.gallery import Exhibit, hang
from woodshed.recipes.legibility import measure
from woodshed.recipes.pages import PageParams
from woodshed.recipes.rehearsal import Rehearsal


def score(rehearsal: Rehearsal, calls: Sequence[Call[PageParams]]) -> list[Result]:
    with Browser() as browser:
        exhibits = [_exhibit(browser, call.params) for call in calls]
    for call, exhibit in zip(calls, exhibits, strict=True):
        hang(rehearsal, call.scene, exhibit)
    return [{"score": each.score, "text": each.summary} for each in exhibits]


def _exhibit(browser: Browser, params: PageParams) -> Exhibit:
    try:
        layout = browser.layout(params.page(params.css))
    except RenderError as error:
        return Exhibit(css=params.css, png=b"", score=0.0, summary=str(error))
    found = measure(layout)
    return Exhibit(css=params.css, png=layout.screenshot, score=found.score, summary=found.summary)


COMMAND = Command(
    name="browser/legibility", params=PageParams, run=score, prepare=lambda _: require_browser()
)
