"""`browser/screenshot`: renders a page with one style sheet, or with each of several drafts."""

from collections.abc import Sequence
from functools import cache

from woodshed.core.records import fingerprint
from woodshed.features.recipes.commands import Call, Command, Params, Result
from woodshed.features.recipes.pages import PageParams, Shot
from woodshed.features.recipes.state import RecipeState
from woodshed.integrations.browser import Browser, RenderError, require_browser
from woodshed.integrations.files import write_atomically


class Draft(Params, frozen=True, kw_only=True):
    text: str
    code: str


class ScreenshotParams(PageParams, frozen=True, kw_only=True):
    drafts: tuple[Draft, ...] = ()
    """The `candidates` of `ai/generate`, in place of `css`."""


def screenshot(state: RecipeState, calls: Sequence[Call[ScreenshotParams]]) -> list[Result]:
    """A draft that hangs the browser is left out."""
    results: list[Result] = []
    with Browser() as browser:
        render = cache(browser.screenshot)
        for params in (call.params for call in calls):
            shots = []
            for draft in params.drafts or [Draft(text=params.css, code=params.css)]:
                page = params.page(draft.code)
                try:
                    shots.append(Shot(text=draft.text, page=page, png=render(page)))
                except RenderError as error:
                    state.services.audience.note(str(error))
            paths = [_keep(state, each.png) for each in shots]
            results.append({"shots": shots, "paths": paths, "text": "\n".join(paths)})
    return results


def _keep(state: RecipeState, png: bytes) -> str:
    path = state.folder / "screenshots" / f"{fingerprint(png)}.png"
    write_atomically(path, png)
    return str(path)


COMMAND = Command(
    name="browser/screenshot",
    params=ScreenshotParams,
    run=screenshot,
    prepare=lambda _: require_browser(),
)
