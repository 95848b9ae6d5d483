"""In real Chromium, against a real `woodshed serve`."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from support.parts import need
from support.serving import Served

pytestmark = pytest.mark.slow


@pytest.fixture
def page(lesson):
    chromium = shutil.which("chromium")
    need(chromium, "no Chromium: run scripts/parts/chromium.sh")
    expect.set_options(timeout=30_000)
    with Served("--no-worker") as server, sync_playwright() as playwright:
        page, complaints = playwright.chromium.launch(executable_path=chromium).new_page(), []
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", complaints.append)
        page.on("request", lambda r: r.url.startswith(server.origin) or complaints.append(r.url))
        page.goto(server.url)
        assert page.url == f"{server.origin}/"
        yield page
        assert not complaints


def press(page, *keys):
    """The last key leads to another page."""
    with page.expect_navigation():
        for key in keys:
            page.keyboard.press(key)


def test_from_a_finding_to_a_fix_applied_and_rolled_back_by_keyboard(page, lesson, workspace, repo):
    instructions, state = repo / "CLAUDE.md", page.locator("#state")
    instructions.write_bytes(b"# Ours\r\n")
    press(page, "g", "f")
    press(page, "/", *"vitest", "Enter")
    press(page, "j", "Enter")
    expect(page.locator(".cited")).to_contain_text('Missing script: "test"')
    expect(page.locator(".mended")).to_contain_text("pnpm vitest run")
    press(page, "f")
    page.keyboard.press("a")
    assert workspace.proposals.get(lesson.id).waiting
    press(page, "Enter")
    expect(state).to_contain_text("approved")
    assert instructions.read_bytes() == b"# Ours\r\n"
    press(page, "a", "Enter")
    expect(state).to_contain_text("applied")
    assert "pnpm vitest run" in instructions.read_text()
    press(page, "b", "Enter")
    expect(state).to_contain_text("rolled back")
    assert instructions.read_bytes() == b"# Ours\r\n"
    expect(page.locator("#history")).to_contain_text("Approved by tester")

    page.get_by_role("button", name="Reopen").click()
    page.get_by_label("Note or question").fill("Also in CI?")
    page.get_by_role("button", name="Ask").click()
    expect(state).to_contain_text("needs info")
    page.get_by_role("button", name="Reject").click()
    expect(state).to_contain_text("rejected")
    expect(page.locator("#history")).to_contain_text("Also in CI?")


def test_every_section_in_the_dark_and_on_a_phone(page):
    page.keyboard.press("t")
    page.keyboard.press("?")
    expect(page.get_by_text("Next and previous row")).to_be_visible()
    page.set_viewport_size({"width": 390, "height": 800})
    for key in "friuptmcjo":
        press(page, "g", key)
        expect(page.locator("body")).to_have_css("background-color", "rgb(18, 17, 16)")
        assert page.evaluate("document.documentElement.scrollWidth") <= 390, page.url
