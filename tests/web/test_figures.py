"""Each page is about the project and the period that it names, and agrees with the commands."""

from datetime import UTC, datetime, timedelta

import pytest
from support.pages import OTHER, crawl, figures, priced, rows, text, two_projects
from support.transcripts import Claude, wrong_test_command

from woodshed.core import wording


@pytest.fixture
def both(repo, logs, cli):
    two_projects(repo, logs)
    cli("improve", "--all")


def test_one_project_shows_nothing_of_another(both, owner, cli, repo):
    cli("improve", "--html", "report.html")
    pages = crawl(owner) | {"report": (repo / "report.html").read_text()}
    assert "python manage.py" in text(pages["report"]) and len(pages) > 20
    for address, page in pages.items():
        assert "salaries" not in text(page) and "payroll" not in text(page), address
    owner.post("/project", project=OTHER)
    pages = crawl(owner)  # Its proposals link to a profile that has no version yet.
    assert "/profiles/%2Fwork%2Fpayroll" in pages
    for address, page in pages.items():
        assert "npm test" not in text(page) and "manage.py" not in text(page), address


@pytest.mark.parametrize("flags", [(), ("--all",)])
def test_figures_equal_those_of_the_commands(both, owner, cli, flags):
    owner.post("/project", project="*" if flags else "")
    report, overview = cli("improve", *flags, "--json").json, owner.page("/")
    cost, stats = report["cost"], cli("runs", "stats", *flags, "--json").json
    assert figures(overview) == {
        "Repeated problems": str(len(report["findings"])),
        "Money lost": wording.money(cost["dollars"]),
        "Time lost": wording.duration(cost["seconds"]),
        "Calls lost": str(cost["calls"]),
        "Saved so far": "–",
    }
    assert stats["runs"] == (10 if flags else 5) and f"of {stats['tool_calls']} calls" in overview
    assert f"{stats['runs']} runs in" in overview and f"{stats['runs']} runs of" in owner.page(
        "/runs"
    )
    first = [each["id"] for each in report["findings"][:5]]
    assert rows(overview)[: len(first)] == first
    for noun, path in (("findings", "/findings"), ("proposals", "/review"), ("runs", "/runs")):
        assert rows(owner.page(path)) == [each["id"] for each in cli(noun, *flags, "--json").json]
    for each in report["findings"]:
        shown = text(owner.page(f"/findings/{each['id']}"))
        assert f"In {each['runs']} of {each['of_runs']} runs" in shown
        if each["fix"]:
            assert each["fix"]["backtest"]["summary"].replace("`", "") in shown
        if each["cost"]["dollars"]:
            assert f"cost {wording.money(each['cost']['dollars'])}" in shown


def test_a_period_has_its_own_figures(both, owner):
    whole, month = owner.page("/"), owner.page("/?days=30")
    assert "5 runs in team/app, 1 Mar 2026 to 10 Apr 2026" in whole and "In 5 of 5 runs" in whole
    assert "2 runs in team/app, 12 Mar 2026 to 10 Apr 2026" in month and "In 2 of 2 runs" in month
    assert 2 * int(figures(whole)["Calls lost"]) == 5 * int(figures(month)["Calls lost"]) > 0
    assert figures(owner.page("/?days=90")) == figures(whole)


def test_a_look_at_the_last_runs_empties_no_page(lesson, owner, repo, logs, cli):
    for day in range(10, 15):
        Claude(repo, day).user("Look around").bash("ls").save(logs)
    assert not cli("improve", "--last", "5", "--json").json["findings"]
    assert lesson.finding in rows(owner.page("/")) and lesson.id in rows(owner.page("/review"))


def test_an_applied_fix_shows_its_day_and_what_it_saved(owner, workspace, repo, logs, cli):
    for day in range(1, 7):
        priced(wrong_test_command(repo, day)).save(logs)
    lesson = next(each for each in workspace.improve().proposals if each.change.kind == "lesson")
    owner.post(f"/review/{lesson.id}/approve-and-apply", digest=lesson.digest)
    today = datetime.now(UTC)
    for hour in range(1, 7):
        run = Claude(repo)
        run.clock = today + timedelta(hours=hour)
        priced(run.user("Add a filter").bash("pnpm vitest run", "Tests  12 passed")).save(logs)
    workspace.observe()
    (watch,) = cli("status", "--json").json["fixes"]
    overview = owner.page("/")
    assert figures(overview)["Saved so far"] == wording.money(watch["saved"]["dollars"])
    assert watch["summary"] in overview and "6 of 6 runs (100%) 0 of 6 runs (0%)" in text(overview)
    plot = owner.page(f"/findings/{lesson.finding}")
    assert f"fix, {today.day} {today:%b}" in plot
    assert ": 100%, in" in plot and ": 0%, in" in plot
