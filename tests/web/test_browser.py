"""In real Chromium, against a real server."""

import os
import re
import shutil

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect, sync_playwright
from support.pages import crawl, jam_with_a_loser, two_projects
from support.parts import need
from support.simulated import Simulated, tasks
from support.transcripts import Claude

from woodshed import Terms
from woodshed.core.records import now
from woodshed.features.jobs.records import JobStatus, Spent
from woodshed.features.jobs.tables import jobs
from woodshed.features.recipes.records import Point, RecipeRun, RoleResult
from woodshed.features.recipes.tables import recipe_runs

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    chromium = shutil.which("chromium")
    need(chromium, "no Chromium: run scripts/parts/chromium.sh")
    expect.set_options(timeout=30_000)
    environment = {"HOME": str(tmp_path_factory.mktemp("browser")), "PATH": os.environ["PATH"]}
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, env=environment)


@pytest.fixture
def complaints():
    """What the console said, and any request to another site."""
    return []


@pytest.fixture
def page(browser, lesson, owner, complaints):
    with browser.new_context(base_url=owner.origin) as context:
        page = context.new_page()
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(error))
        page.on("request", lambda r: r.url.startswith(owner.origin) or complaints.append(r.url))
        page.goto(owner.url)
        assert page.url == f"{owner.origin}/"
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


def test_a_fix_is_reworded_and_the_rest_rejected_by_keyboard(page, lesson, workspace):
    workspace.proposals.write("Keep commits small.")
    page.goto(f"/review/{lesson.id}")
    press(page, "e")
    page.keyboard.press("Control+A")
    page.keyboard.type("Use `pnpm vitest run`.")
    press(page, "Tab", "Tab", "Enter")
    expect(page.locator(".diff").first).to_contain_text("Use `pnpm vitest run`.")
    press(page, "g", "r")
    press(page, "j", "Space", "j", "Space", "x", "Enter")
    assert [each.status for each in workspace.proposals.list()].count("rejected") == 2


def test_a_double_click_is_one_decision(page, lesson, workspace):
    page.goto(f"/review/{lesson.id}")
    page.locator("[data-key=a]").dblclick()
    expect(page.locator("#state")).to_contain_text("approved")
    expect(page.get_by_role("alert")).to_have_count(0)
    page.locator("[data-key=a]").hover()
    # A slower second click lands on Apply, and the system still counts it as the second.
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    page.reload()
    decided = workspace.proposals.get(lesson.id)
    assert (decided.status, len(decided.decisions)) == ("approved", 1)


def test_a_deep_link_survives_signing_in(page, owner, lesson, complaints):
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_label("Token")).to_be_visible()
    page.goto("/runs?q=search+box")
    for token in ("wrong", owner.token):
        page.get_by_label("Token").fill(token)
        press(page, "Enter")
    assert page.url == f"{owner.origin}/runs?q=search+box"
    assert all("401" in each for each in complaints)
    complaints.clear()


def test_a_job_is_watched_without_a_reload(page, workspace):
    press(page, "g", "j")
    job = workspace.jobs.submit("maintenance")
    expect(page.locator("main .list .badge")).to_have_text("queued")
    running = replace(job, status=JobStatus.RUNNING, started_at=now(), spent=Spent(runs=3))
    with workspace.context.store.write() as db:
        jobs.put(db, running, "worker", "started")
    expect(page.locator("main .list")).to_contain_text("3 runs and 0 tokens so far")


def test_a_key_goes_from_failure_to_failure_across_pages(page, workspace, repo, logs):
    long = Claude(repo, 9).user("Count")
    for number in range(170):
        long.bash(f"step {number}.", f"said {number}.", int(number in (5, 90, 160)))
    long.save(logs)
    workspace.observe()
    page.goto(f"/runs/{workspace.runs.list()[0].id}")
    for number in (5, 90, 160, 5):
        page.wait_for_load_state()
        page.keyboard.press("n")
        expect(page.locator(":target").get_by_text(f"said {number}.")).to_be_in_viewport()


def test_every_page_of_a_full_store_in_the_dark_and_on_a_phone(
    page, owner, lesson, workspace, repo, logs
):
    two_projects(repo, logs)
    (repo / "CLAUDE.md").write_text("# App\n\n- Run `npm test` before you finish.\n")
    workspace.improve()
    taught = Simulated(lambda taught, task: taught).trials(workspace)
    own = workspace.proposals.write("Test with `pnpm vitest run`.", lesson.finding)
    taught.prove(own.id, Terms(agent="claude-code", tasks=tasks(8), parallel=1))
    workspace.proposals.approve(own.id)
    workspace.proposals.apply(own.id)
    workspace.jobs.submit("maintenance")
    jam_with_a_loser(workspace, workspace.runs.list()[0].id)
    curve = (Point(examples=0, score=0.25), Point(examples=8, score=0.75))
    role = RoleResult(
        role="a", profile="p", model="m", domain="d", threshold=8, curve=curve, baseline=0.5
    )
    run = RecipeRun(
        id="abc", recipe="r", project=lesson.profile, seed=1, started_at=now(), roles=(role,)
    )
    with workspace.context.store.write() as db:
        recipe_runs.put(db, run, "tester", "ended")
    owner.post("/project", project="*")
    kinds = {re.sub(r"/[0-9a-f]{12}|\?.*", "/", each): each for each in crawl(owner)}
    assert len(kinds) > 20
    page.get_by_label("Project").select_option("*")
    expect(page.locator("main")).to_contain_text("all projects")
    page.wait_for_load_state()
    page.keyboard.press("t")
    page.keyboard.press("?")
    expect(page.get_by_text("Next and previous row")).to_be_visible()
    page.set_viewport_size({"width": 390, "height": 800})
    for address in kinds.values():
        page.goto(address)
        expect(page.locator("body")).to_have_css("background-color", "rgb(18, 17, 16)")
        assert page.evaluate("document.documentElement.scrollWidth") <= 390, address
    expect(page.get_by_role("button", name="Sign out")).to_be_in_viewport()
