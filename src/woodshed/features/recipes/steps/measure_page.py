"""`browser/legibility`: scores a page by its share of legible words. An exam gets a gallery."""

from collections.abc import Sequence

from woodshed.features.recipes.commands import Call, Command, Result
from woodshed.features.recipes.gallery import Exhibit, hang
from woodshed.features.recipes.legibility import measure
from woodshed.features.recipes.pages import PageParams
from woodshed.features.recipes.state import RecipeState
from woodshed.integrations.browser import Browser, RenderError, require_browser


def score(state: RecipeState, calls: Sequence[Call[PageParams]]) -> list[Result]:
    with Browser() as browser:
        exhibits = [_exhibit(browser, call.params) for call in calls]
    for call, exhibit in zip(calls, exhibits, strict=True):
        hang(state, call.exchange, exhibit)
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
