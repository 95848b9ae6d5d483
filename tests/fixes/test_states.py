"""What Woodshed says of a fix is what the files and the runs say."""

import json
import textwrap
from datetime import UTC, datetime, timedelta

import pytest
from support.transcripts import Claude, wrong_test_command

from woodshed.core import gate, guards, monitoring
from woodshed.core.findings import Cost
from woodshed.core.monitoring import Rate

TEXT = "Prices are whole cents, in the database, in the API and in every test that touches one."


def test_a_deleted_lesson_is_reported_and_apply_puts_it_back(ana):
    fix, path = ana.write("--text", TEXT), ana.repo / "AGENTS.md"
    whole = path.read_text()
    path.write_text("".join(line for line in whole.splitlines(True) if TEXT not in line))
    assert "applied, missing" in ana("proposals").out
    ana("apply", fix)
    assert path.read_text() == whole
    assert "already applied" in ana("apply", fix, status=1).err


def test_a_wrapped_lesson_in_a_renamed_file_and_folder_is_rolled_back_whole(ana):
    fix, path = ana.write("--text", TEXT), ana.repo / "AGENTS.md"
    lines = path.read_text().split("\n")
    path.write_text("\n".join(textwrap.fill(each, 50, subsequent_indent="  ") for each in lines))
    assert ana.states() == {fix: "in_force"}
    path.rename(ana.repo / "CLAUDE.md")
    ana.repo = ana.repo.rename(ana.repo.with_name("renamed"))
    assert ana.states() == {fix: "moved"}
    ana("rollback", fix)
    assert (ana.repo / "CLAUDE.md").read_text() == "# Shop\n\nKeep commits small.\n"


def test_rollback_refuses_on_a_branch_that_lacks_the_fix(ana):
    ana.git("branch", "release")
    fix = ana.write("--text", TEXT)
    ana.commit()
    ana.git("checkout", "release")
    assert ana.states() == {fix: "elsewhere"}
    assert "on the branch main" in ana("rollback", fix, "--yes", status=1).err
    ana("status", "--check")


def test_a_lesson_that_a_newer_file_hides_is_reported_and_mended(ana):
    fix = ana.write("--text", TEXT)
    ana.commit({"CLAUDE.md": "# Notes\n"})
    assert "claude-code does not read AGENTS.md" in ana("status", "--check", status=1).out
    ana("apply", fix)
    assert ana.states() == {fix: "in_force"}
    assert TEXT in (ana.repo / "CLAUDE.md").read_text()


def test_a_lesson_goes_below_the_title_and_behind_a_link_checked_out_as_text(ana):
    long = "# Shop\n\n" + "## Area\n\nKeep it small.\n\n" * 2000
    ana.commit({"AGENTS.md": long, "CLAUDE.md": "AGENTS.md"})
    ana.write("--text", TEXT)
    text = (ana.repo / "AGENTS.md").read_text()
    assert text.startswith("# Shop\n")
    assert TEXT in text[:1000]
    assert (ana.repo / "CLAUDE.md").read_text() == "AGENTS.md"


def test_the_file_that_codex_falls_back_on_is_not_hidden(ana):
    (ana.home / ".codex").mkdir()
    (ana.home / ".codex/config.toml").write_text('project_doc_fallback_filenames = ["CLAUDE.md"]')
    (ana.repo / "AGENTS.md").rename(ana.repo / "CLAUDE.md")
    ana.write("--text", TEXT)
    assert not (ana.repo / "AGENTS.md").exists()


def test_a_guard_holds_under_wrappers_and_only_in_its_own_package(ana):
    ana.commit({"web/package.json": "{}", "web/src/a": "", "api/package.json": "{}"})
    for day in (1, 2, 3):
        wrong_test_command(ana.repo / "web", day).save(ana.logs)
    ana("improve")
    ana("review", next(each["id"] for each in ana.waiting() if each["kind"] == "guard"), "--apply")

    for line in ("{}", "timeout 60 {}", "env CI=1 {}", "bash -lc '{}'"):
        assert ana.is_stopped(line.format("npm test"), "web/src")
        assert not ana.is_stopped(line.format("echo npm test"), "web")
    assert ana.is_stopped(r"Set-Location web\src; npm test", tool="PowerShell")
    assert "PowerShell" in (ana.repo / ".claude/settings.json").read_text()
    assert not ana.is_stopped("npm test", "api")
    assert not ana.is_stopped("cd ../api && npm test", "web")


def later_run(person):
    run = Claude(person.repo)
    run.clock = datetime.now(UTC) - timedelta(seconds=3)
    return run.user("Add a page")


def test_status_tells_whether_it_worked_and_counts_stopped_attempts(ana, drafts):
    ana("review", drafts(ana)["guard"], "--apply")
    assert "Too few runs to tell. It takes at least 3 more runs" in ana("status").out

    stop = guards.advice("npm test", "pnpm vitest run", "Missing script")
    for _ in range(4):
        later_run(ana).call("Bash", {"command": "npm test"}, stop, error=True).save(ana.logs)
    ana("observe")
    fix = ana("status", "--json").json["fixes"][0]
    assert (fix["answer"], fix["stopped"], fix["after"]["mistakes"]["runs"]) == ("stopped", 4, 4)

    for _ in range(12):
        later_run(ana).bash("pnpm vitest run", "12 passed").save(ana.logs)
    ana("observe")
    out = ana("status").out
    assert "Yes: the mistake is rarer" in out
    assert "3 of 3 runs (100%) before, 4 of 16 runs (25%) after" in out
    assert "Saved" in out


@pytest.mark.parametrize(
    ("before", "after", "answer"),
    [
        ((10, 40), (0, 5), "too_few_runs"),
        ((10, 40), (0, 20), "yes"),
        ((10, 40), (3, 20), "unclear"),
        ((10, 40), (6, 20), "no"),
        ((0, 40), (0, 20), "unmeasured"),
    ],
)
def test_only_more_than_chance_is_a_yes(before, after, answer):
    was, now = (Rate.of([n < hits for n in range(runs)]) for hits, runs in (before, after))
    assert monitoring.answer(was, now, now)[0] == answer


def test_the_saving_is_the_old_cost_of_as_many_runs_less_what_was_still_spent():
    saved = monitoring.saving(Cost(calls=20, dollars=10), 10, Cost(calls=4, dollars=2), 20, 6)
    assert (saved.calls, saved.dollars) == (30, 15)


def test_a_fix_whose_cause_is_gone_is_offered_for_retirement(ana, drafts):
    ana.commit({"package.json": '{"scripts": {}}'})
    fix = drafts(ana)["lesson"]
    ana("review", fix, "--apply")
    assert "Cause gone" not in ana("status").out

    later_run(ana).bash("npm test", "12 passed").save(ana.logs)
    ana("observe")
    assert "`npm test` worked on" in ana("status").out
    ana.commit({"package.json": json.dumps({"scripts": {"test": "vitest"}})})
    said = " ".join(ana("status").out.split())
    assert (
        f"now has the script `test` of `package.json`. Retire it: `woodshed rollback {fix[:8]}"
        in said
    )


def test_a_look_at_the_last_run_keeps_earlier_findings_and_a_short_name_joins_its_project(
    ana, drafts
):
    drafts(ana)
    found = ana("findings", "--json").json
    ana("improve", "--last", "1")
    assert [each["id"] for each in ana("findings", "--json").json] == [each["id"] for each in found]

    wrong_test_command("/on/a/laptop", 5).save(ana.home / "copied")
    ana("observe", ana.home / "copied", "--project", "team/app")
    assert ana("status", "--all", "--json").json["projects"] == ["example.com/team/app"]


def test_a_person_in_an_editors_terminal_is_no_agent():
    editor = {"CLAUDECODE": "1", "TERM_PROGRAM": "vscode"}
    assert gate.calling_agent(editor)
    assert not gate.calling_agent(gate.without_editor_mark(editor))
    assert gate.calling_agent(gate.without_editor_mark(editor | {"CLAUDE_CODE_CHILD_SESSION": "1"}))


def test_help_puts_the_five_daily_commands_first(cli):
    first = cli("--help").out.split("Every day:\n")[1].split("\n\n")[0]
    names = [line.split()[0] for line in first.splitlines()]
    assert names == ["improve", "review", "apply", "status", "rollback"]
