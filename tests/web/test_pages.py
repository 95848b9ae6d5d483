import re
from datetime import date

import pytest
from support.pages import crawl, jam_with_a_loser, text
from support.simulated import Simulated, tasks
from support.transcripts import Claude, wrong_test_command

from woodshed import Terms
from woodshed.core import trends
from woodshed.core.records import now
from woodshed.core.task_effects import effects_by_task
from woodshed.features.recipes.records import Point, Proposed, RecipeRun, RoleResult
from woodshed.features.recipes.tables import recipe_runs

SECTIONS = (
    "/ /findings /review /instructions /runs /profiles /practice /jams /recipes /jobs".split()
)
MARKUP = "<img src=x onerror=alert(1)>"


def test_every_empty_page_names_a_command_that_exists(owner, cli):
    for path in [*SECTIONS, "/review?stage=applied", "/findings?closed=1", "/profiles/personal"]:
        commands = re.findall(r'class="command">woodshed ([^<]+)', owner.page(path))
        assert commands, path
        for command in commands:
            cli(*command.split(), "--help")


def test_transcript_text_stays_text_on_every_page(owner, workspace, repo, logs, cli):
    for day in (1, 2, 3):
        run = Claude(repo, day).user(f'"></title>{MARKUP} `{MARKUP}` {{{{ 7 * 7 }}}}\u202e')
        run.bash("npm test", f'npm error Missing script: "{MARKUP}"', 1)
        run.bash("pnpm vitest run", "Tests  12 passed (12)").call(MARKUP, {MARKUP: MARKUP})
        run.save(logs)
    cli("improve", "--html", "report.html")
    lesson = next(each for each in workspace.proposals.list() if each.change.kind == "lesson")
    assert owner.post(f"/review/{lesson.id}/ask", note=f"</textarea>{MARKUP}").status == 303
    pages = crawl(owner) | {"report": (repo / "report.html").read_text()}
    pages["search"] = owner.page("/findings?q=%22%3E%3Cimg%20src=x%1B]%07%E2%80%AE")
    assert sum("&lt;img src=x" in page for page in pages.values()) > 8
    for address, page in pages.items():
        assert not re.search("<img src=x|[\x1b\x07\u202e]", page), address
    assert "{{ 7 * 7 }}" in pages["/runs"]


def test_the_overview_follows_the_store_and_marks_applied_fixes(owner, lesson, workspace):
    page = owner.page("/")
    assert "3 runs in team/app" in page and "of 6 calls" in page and 'class="fix"' not in page
    assert "1 Mar 2026: 50%, in 1 run" in page and "1 Mar 2026: 2.5k, in 1 run" in page
    workspace.proposals.approve(lesson.id)
    workspace.proposals.apply(lesson.id)
    page = owner.page("/")
    assert page.count(f'class="fix" href="/review/{lesson.id}"') == 2
    assert "3 of 3 runs (100%)" in page
    assert "pnpm vitest run" in crawl(owner)["/profiles/example.com%2Fteam%2Fapp"]


def test_periods_keep_every_run_and_stay_few():
    days = {date(1970, 1, 1): trends.Sums(runs=1), date(2026, 3, 1): trends.Sums(runs=2)}
    periods = trends.periods([days, {None: trends.Sums(runs=9)}], min(days), max(days))
    assert len(periods) <= 64 and periods[-1].last == max(days)
    assert [each.sums.runs for each in periods if each.sums.runs] == [1, 2]


def test_findings_are_searched_and_dismissed(owner, lesson):
    link = f'href="/findings/{lesson.finding}"'
    assert link in owner.page("/findings?q=MISSING+vitest")
    assert link not in owner.page("/findings?q=cargo") + owner.page("/findings?kind=strategy")
    owner.post(f"/findings/{lesson.finding}/dismiss")
    assert link not in owner.page("/findings") and link in owner.page("/findings?closed=1")


@pytest.mark.usefixtures("database")
def test_long_lists_and_runs_come_in_pages(owner, workspace, repo, logs):
    for day in range(1, 53):
        wrong_test_command(repo, day).save(logs)
    long = Claude(repo, 60).user("Count")
    for number in range(200):
        long.bash(f"echo {number}.")
    long.save(logs)
    workspace.observe()
    assert [owner.page(f"/runs?page={n}").count("data-row") for n in (1, 2, 3)] == [50, 3, 0]
    run = workspace.runs.list()[0].id
    last = workspace.runs.events(run)[-1].id
    assert "echo 199." not in owner.page(f"/runs/{run}")
    assert "echo 199." in owner.page(f"/runs/{run}?event={last}")


def test_another_project_can_be_chosen(owner, lesson, workspace, logs):
    Claude("/work/other").user("Elsewhere").bash("ls").save(logs)
    workspace.observe()
    owner.page("/")
    for project, shown in (("", 3), ("*", 4), ("/work/other", 1)):
        assert owner.post("/project", project=project, section="runs").status == 303
        assert owner.page("/runs").count("data-row") == shown


@pytest.mark.parametrize(
    ("path", "status"),
    [("/runs/nope", 404), ("/review/%25", 404), ("/jams/x", 404), ("/runs?page=-1", 400)],
)
def test_a_wrong_address_says_why(owner, path, status):
    answer = owner.get(path)
    assert answer.status == status and 'role="alert"' in answer.text


def test_a_verdict_has_a_row_for_each_task(owner, lesson, workspace):
    practice = Simulated(lambda taught, task: taught != (task.id == "task-3"))
    terms = Terms(agent="claude-code", tasks=tasks(8), parallel=1)
    trial = practice.trials(workspace).prove(lesson.id, terms)
    hurt, *helped = effects_by_task(trial)
    assert (hurt.task, hurt.effect, {each.effect for each in helped}) == ("task-3", -1, {1})
    assert all(-1 < each.interval[0] < 1 == each.interval[1] for each in helped)
    pages = crawl(owner)
    for path in (f"/review/{lesson.id}", f"/practice/{trial.id}"):
        assert pages[path].count('class="span"') == 1 + 8


def test_a_decision_binds_to_what_was_shown(owner, lesson, workspace):
    approve = f"/review/{lesson.id}/approve"
    assert "changed after it was shown" in owner.post(approve, digest="older").text
    assert owner.post(approve).status == 400
    assert owner.post(f"/review/{lesson.id}/ask", note=" ").status == 400
    assert owner.post(f"/review/{lesson.id}/apply").status == 409
    assert workspace.proposals.get(lesson.id) == lesson


def test_a_hand_edit_is_dropped_only_after_that_very_question(owner, lesson, workspace, repo):
    workspace.proposals.approve(lesson.id)
    file = repo / workspace.proposals.apply(lesson.id).files[0].path
    file.write_text(file.read_text().replace("pnpm", "yarn"))
    rollback = f"/review/{lesson.id}/rollback"
    (agreed,) = re.findall(r'name="agreed" value="(\w+)', owner.post(rollback).text)
    file.write_text(file.read_text().replace("yarn", "bun"))
    again = owner.post(rollback, agreed=agreed).text
    assert "bun" in again and "bun" in file.read_text()
    agreed = re.findall(r'name="agreed" value="(\w+)', again)[-1]
    assert owner.post(rollback, agreed=agreed).status == 303 and not file.exists()


def test_a_recipe_shows_its_curve_and_only_galleries_from_the_data_folder(owner, workspace, repo):
    store = workspace.context.store
    files = {"Gallery": store.folder / "gallery.html", "Other": repo / "private.html"}
    for title, path in files.items():
        path.write_text(title)
    curve = (Point(examples=0, score=0.25), Point(examples=8, score=0.75))
    role = RoleResult(role="pupil", profile="p", model="m", domain="d", threshold=8, curve=curve)
    named = {title: str(path) for title, path in files.items()}
    run = RecipeRun(
        id="abc", recipe="r", project="p", seed=1, started_at=now(), roles=(role,), files=named
    )
    with store.write() as db:
        recipe_runs.put(db, run, "tester", "ended")
    page = crawl(owner)["/recipes/abc"]
    assert "75% after 8 examples" in page and page.count("<iframe") == 1
    assert "sandbox" in owner.get("/recipes/abc/Gallery").headers["content-security-policy"]
    assert owner.get("/recipes/abc/Other").status == 404


def test_a_recipe_says_what_each_role_gained_and_whether_it_is_in_use(owner, lesson, workspace):
    made = (
        Proposed(id=lesson.id, kind="lesson", evidence=lesson.evidence, regression=lesson.checks),
    )
    shared = {"profile": "p", "model": "m", "domain": "d", "threshold": 8, "before": 0.25}
    roles = (
        RoleResult(role="quick", after=0.8, baseline=0.5, proposals=made, **shared),
        RoleResult(role="slow", after=0.4, baseline=0.5, **shared),
    )
    run = RecipeRun(
        id="abc", recipe="r", project=lesson.profile, seed=1, started_at=now(), roles=roles
    )
    with workspace.context.store.write() as db:
        recipe_runs.put(db, run, "tester", "ended")
    assert "quick 25% 80% 50% +30 beats its baseline not in use: waits" in text(
        owner.page("/recipes")
    )
    owner.post(f"/review/{lesson.id}/approve-and-apply", digest=lesson.digest)
    for path in ("/recipes", "/recipes/abc"):
        shown = text(owner.page(path))
        assert "+30 beats its baseline in use" in shown
        assert "slow 25% 40% 50% -10 no better than its baseline not in use" in shown


def test_a_jam_says_who_failed_and_why(owner, lesson, workspace):
    jam = jam_with_a_loser(workspace, workspace.runs.list()[0].id)
    winners, losers = text(owner.page(f"/jams/{jam.id}")).split("Did not pass")
    assert "ada" in winners and "bob" not in winners
    assert "bob old-1 is left" in losers and "cy No run of it has counted" in losers


def test_jobs_come_in_pages_and_by_status(owner, workspace):
    first, *_ = [workspace.jobs.submit("maintenance", again=True) for _ in range(52)]
    workspace.jobs.cancel(first.id)
    pages = [owner.page(f"/jobs{query}") for query in ("", "?page=2", "?status=cancelled")]
    assert [each.count('<span class="mono">') for each in pages] == [50, 2, 1]
    assert 'href="?page=2"' in pages[0] and first.id[:8] in pages[2]


def test_the_audit_lies_beside_the_text_and_follows_the_file(owner, lesson, repo, cli):
    file = repo / "CLAUDE.md"
    file.write_bytes(
        "\ufeff# Café\r\n\r\n- Be kind.\r\n- Run `npm test` before you finish.\r\n".encode()
    )
    (audited,) = cli("instructions", "--json").json["files"]
    shown = text(owner.page("/instructions"))
    assert "1 # Café" in shown and len(audited["lines"]) == 2
    for line in audited["lines"]:
        verdict = line["verdict"].replace("_", " ").capitalize()
        assert f"{line['line']} {line['text']} {verdict}" in shown
    file.write_text("- Be brief.\n")
    assert "1 - Be brief. Cannot be checked" in text(owner.page("/instructions"))
    assert owner.get("/instructions?file=../secret").status == 404


@pytest.mark.slow
def test_tools_jams_and_practice(owner, workspace, monkeypatch):
    from support.sandboxes import use_sandbox

    use_sandbox("bubblewrap", monkeypatch)
    source = f'def same(text: str) -> str:\n    """{MARKUP}"""\n    return text'
    made = workspace.tools.request("Echo", source=source, tests='assert same("a") == "a"')
    workspace.jams.create("tidy", ["oracle", "idle"], preset="git-cleanup")
    jam = workspace.jams.run("tidy").jam
    pages, address = crawl(owner), f"/review/{made.id}"
    assert "1 of 1 passed" in pages[address] and "<img src=x" not in pages[address]
    assert "xargs git branch -d" in pages[f"/jams/{jam.id}"]
    assert "Growth in jams" in pages["/profiles/oracle"] and "100%" in pages["/practice"]
    form = {"digest": made.proposal.digest}
    assert owner.post(f"{address}/approve", **form).status == 409
    assert owner.post(f"{address}/approve", **form, without_regression="yes").status == 303


def test_the_report_is_one_file_that_fetches_nothing(cli, lesson, repo):
    assert cli("improve", "--html", "out/a report.html", "--json").json["findings"]
    page = (repo / "out/a report.html").read_text()
    assert not re.search(r"<script|<link|src=|href=|url\(|@import", page)
    for labelled in (
        "Seen in 3 of 3 runs",
        "Cost 3 calls",
        "Did npm test",
        "Worked pnpm vitest run",
    ):
        assert labelled in text(page)
    assert "Cannot write" in cli("improve", "--html", "out/a report.html/x", status=1).err


def test_the_sample_report_says_that_it_is_one(cli, repo):
    cli("improve", "--html", "report.html")
    assert "made-up runs" in (repo / "report.html").read_text()
