"""What the steps that use the browser share: the params that describe a page."""

from typing import Annotated

from msgspec import Meta

from woodshed.core.records import Record
from woodshed.features.recipes.commands import Params
from woodshed.integrations.browser import Page

Pixels = Annotated[int, Meta(ge=16, le=4096)]


class PageParams(Params, frozen=True, kw_only=True):
    html: str
    css: str = ""
    selector: str = ""
    """If the CSS is declarations without a rule around them, they go to this."""
    width: Pixels = 512
    height: Pixels = 512

    def page(self, css: str) -> Page:
        if self.selector and "{" not in css:
            css = f"{self.selector} {{ {css} }}"
        return Page(html=self.html, css=css, width=self.width, height=self.height)


class Shot(Record, frozen=True, kw_only=True):
    """One reply, rendered."""

    text: str
    page: Page
    png: bytes
