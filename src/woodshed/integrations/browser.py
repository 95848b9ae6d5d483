"""Headless Chromium, for pages that a model wrote: no scripts, no network and no files."""

import contextlib
import os
import shutil
from collections.abc import Iterator
from importlib.util import find_spec
from typing import Any, Self

import msgspec

from woodshed.core.errors import WoodshedError
from woodshed.core.records import Record

_PROGRAMS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)
# Routing stops a page's requests. This stops the browser's own, and a page's preconnections.
_NO_NETWORK = "--host-resolver-rules=MAP * ~NOTFOUND"
_ADDRESS = "http://page.invalid/"
_HEADERS = {
    "content-type": "text/html; charset=utf-8",
    "content-security-policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:",
}
_FIND_WORDS = """() => {
  const words = [];
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    const node = texts.currentNode;
    if (node.parentElement.closest("style, script")) continue;
    for (const found of node.data.matchAll(/\\S+/g)) {
      const range = new Range();
      range.setStart(node, found.index);
      range.setEnd(node, found.index + found[0].length);
      const {left, top, right, bottom} = range.getBoundingClientRect();
      words.push({text: found[0], left, top, right, bottom});
    }
  }
  return words;
}"""
_HIDE_WORDS = """() => {
  for (const each of document.querySelectorAll("*")) {
    each.style.setProperty("-webkit-text-fill-color", "transparent", "important");
  }
}"""


class BrowserError(WoodshedError):
    """There is no browser, or it does not start."""


class RenderError(BrowserError):
    """This page hung or crashed its tab. The next one gets a new browser."""


class Page(Record, frozen=True, kw_only=True):
    html: str
    css: str = ""
    """Comes after the page's own styles."""
    width: int = 512
    height: int = 512

    @property
    def document(self) -> str:
        # Escaped, the CSS cannot close its element and go on as markup.
        css = self.css.replace("<", "\\3c ")
        return f"<!doctype html>{self.html}<style>{css}</style>".encode(errors="replace").decode()


class Word(Record, frozen=True, kw_only=True):
    """Where the browser put a word, in pixels from the window's top left corner."""

    text: str
    left: float
    top: float
    right: float
    bottom: float


class Layout(Record, frozen=True, kw_only=True):
    screenshot: bytes
    backdrop: bytes
    """The screenshot without its letters."""
    words: tuple[Word, ...]


def require_browser() -> str:
    """The program's path. Raises, with the remedy, if no page can be rendered here."""
    if not (find_spec("playwright") and find_spec("PIL")):
        raise BrowserError(
            "Screenshots need an extra. In Woodshed's checkout, run: pip install '.[browser]'."
        )
    named = os.environ.get("WOODSHED_CHROMIUM")
    for name in [named] if named else _PROGRAMS:
        if program := shutil.which(name):
            return program
    if named:
        raise BrowserError(f"WOODSHED_CHROMIUM names {named}, which is not a program.")
    raise BrowserError(
        "Screenshots need Chromium or Chrome. Install one, or name it in WOODSHED_CHROMIUM."
    )


class Browser:
    """Starts on first use, and belongs to the thread that used it."""

    def __init__(self, seconds: float = 30.0) -> None:
        self._milliseconds = seconds * 1000
        self._open = contextlib.ExitStack()
        self._tab: Any = None
        self._document = ""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._tab = None
        self._open.close()

    def screenshot(self, page: Page) -> bytes:
        """A PNG of the window."""
        with self._showing(page) as tab:
            return _capture(tab)

    def layout(self, page: Page) -> Layout:
        with self._showing(page) as tab:
            screenshot = _capture(tab)
            words = msgspec.convert(tab.evaluate(_FIND_WORDS), tuple[Word, ...])
            tab.evaluate(_HIDE_WORDS)
            return Layout(screenshot=screenshot, backdrop=_capture(tab), words=words)

    @contextlib.contextmanager
    def _showing(self, page: Page) -> Iterator[Any]:
        tab = self._tab = self._tab or self._start()
        from playwright.sync_api import Error

        self._document = page.document
        try:
            tab.set_viewport_size({"width": page.width, "height": page.height})
            tab.goto(_ADDRESS)
            yield tab
        except Error as error:
            self.close()
            raise RenderError(f"The page did not render: {_first_line(error)}") from error

    def _start(self) -> Any:
        program = require_browser()
        from playwright.sync_api import Error, sync_playwright

        try:
            chromium = self._open.enter_context(sync_playwright()).chromium.launch(
                executable_path=program,
                args=[_NO_NETWORK, "--no-proxy-server", "--disable-gpu", "--disable-lcd-text"],
                chromium_sandbox=os.getuid() != 0,  # As root it refuses to start with one.
            )
            self._open.callback(chromium.close)
            window = chromium.new_context(java_script_enabled=False, accept_downloads=False)
            window.set_default_timeout(self._milliseconds)
            window.route("**/*", self._answer)
            return window.new_page()
        except Error as error:
            self.close()
            raise BrowserError(f"{program} did not start: {_first_line(error)}") from error

    def _answer(self, route: Any) -> None:
        if route.request.url == _ADDRESS and route.request.is_navigation_request():
            route.fulfill(body=self._document, headers=_HEADERS)
        else:
            route.abort("aborted")  # Any other reason would swap the page for an error page.


def _capture(tab: Any) -> bytes:
    return bytes(tab.screenshot(animations="disabled", caret="initial"))


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]
