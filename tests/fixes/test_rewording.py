"""A person's own words."""

import re
import sys
from pathlib import Path

import pytest
from msgspec.structs import replace
from support.teaching import drafted

from woodshed import FixForm, WoodshedError
from woodshed.core.components import Plan
from woodshed.core.components.plan import Step
from woodshed.core.overlaps import Reading
from woodshed.core.proposals import Author, Proof
from woodshed.store import proposals


@pytest.fixture
def editor(monkeypatch, tmp_path):
    """Makes `$EDITOR` a program that replaces some text, and saves as Notepad does."""

    def replacing(old, new):
        script = tmp_path / "my editor.py"
        script.write_text(
            "import sys, pathlib; path = pathlib.Path(sys.argv[1])\n"
            f"text = path.read_text().replace({old!r}, {new!r})\n"
            "path.write_text(text, encoding='utf-8-sig', newline='\\r\\n')"
        )
        monkeypatch.setenv("EDITOR", f"{sys.executable} -S '{script}'")

    return replacing


def judged(workspace, proposal_id, evidence):
    proposal = replace(workspace.proposals.get(proposal_id), evidence=evidence)
    with workspace.context.store.write() as db:
        proposals.put(db, proposal, "tester", "tested")


def test_new_words_are_back_tested_and_lose_the_old_verdict_and_approval(workspace, lesson, cli):
    judged(workspace, lesson.id, Proof.IMPROVED)
    workspace.proposals.approve(lesson.id)
    new = workspace.proposals.reword(lesson.id, "Use `pnpm vitest run`, never `npm test`.")

    assert (new.id, new.status, new.evidence) == (lesson.id, "pending", "untested")
    assert (new.backtest.holds, new.backtest.prevented) == (True, 3)
    cli("apply", lesson.id, status=1)
    workspace.improve()
    assert workspace.proposals.get(lesson.id) == new
    with pytest.raises(WoodshedError, match="changed after it was shown"):
        workspace.proposals.reword(lesson.id, "Other words.", digest=lesson.digest)


def test_words_that_did_harm_stay_barred_wherever_they_go(workspace, lesson):
    judged(workspace, lesson.id, Proof.REGRESSED)
    assert workspace.proposals.reword(lesson.id, FixForm(to="personal")).evidence == "regressed"
    assert workspace.proposals.reword(lesson.id, "Other words.").evidence == "untested"


def test_rewording_what_an_agent_wrote_does_not_waive_the_regression_tasks(workspace, lesson):
    key = drafted(workspace, replace(lesson.change.add, id="mine"), author=Author.AGENT)
    workspace.proposals.reword(key, "Other words.")
    with pytest.raises(WoodshedError, match="regression tasks"):
        workspace.proposals.approve(key)


def test_the_walk_edits_approves_and_applies(cli, lesson, repo, editor):
    editor("Run ", "Café rule: run ")
    cli("review", typed="e\na\ny\nq\n")
    assert "- Café rule: run `pnpm vitest run`" in (repo / "AGENTS.md").read_text()


def test_the_editor_changes_the_kind_and_keeps_what_it_cannot_take(cli, lesson, editor):
    editor("kind: lesson\n", "knid: guard\n")
    said = cli("review", lesson.id, "--edit", status=2).err
    assert "Line 3 should start with" in said
    kept = Path(re.search(r"kept in (.+)\.$", said)[1])
    assert "knid" in kept.read_text()
    kept.unlink()

    editor("\nkind: lesson\n", "\nKind:  Guard\n")
    fix = cli("review", lesson.id, "--edit", "--json").json
    assert (fix["kind"], fix["change"]["add"]["use"]) == ("guard", "pnpm vitest run")
    assert fix["backtest"]["summary"] == "It would have stopped 3 calls: 3 failed, and 0 worked."
    assert [each["id"] for each in cli("review", "--json").json] == [lesson.id]


def test_a_hand_edit_can_be_kept(cli, lesson, repo, editor):
    cli("review", lesson.id, "--apply")
    path = repo / "AGENTS.md"
    path.write_text(edited := path.read_text().replace("Run ", "Always run "))
    editor("", "")
    cli("review", lesson.id, "--edit", "--apply")
    assert path.read_text() == edited
    assert "1 in force" in cli("status", "--check").out


def test_a_guard_on_a_command_that_works_is_applied_only_on_a_second_word(cli, lesson, repo):
    said = cli("propose", "--avoid", "pnpm vitest ...", "--apply", status=1).err
    assert "0 failed, and 3 worked" in said
    assert not (repo / ".woodshed").exists()
    cli("propose", "--avoid", "pnpm vitest ...", "--apply", typed="y\n")
    assert len(list((repo / ".woodshed/guards").iterdir())) == 1


def test_a_plan_keeps_the_conditions_of_the_steps_that_stay(workspace):
    steps = Step(name="Build", command="make", retries=2), Step(name="Ship", command="make ship")
    key = drafted(workspace, Plan(id="p", name="ship", problem="", when="To ship.", steps=steps))
    form = workspace.proposals.form(key)
    form = replace(form, steps=(form.steps[0], "Read the diff"))
    assert workspace.proposals.reword(key, form).change.add.steps == (
        steps[0],
        Step(name="Read the diff"),
    )


@pytest.mark.parametrize(
    ("form", "said"),
    [
        ({"text": " "}, "needs `text`"),
        ({"text": "x" * 5000}, "too long"),
        ({"text": "Log in with ghp_" + "a1B2" * 9}, "secret"),
        ({"text": "x", "to": "../AGENTS.md"}, "from the repository's root"),
        ({"text": "x", "to": "main.py"}, "Markdown file"),
        ({"text": "x", "avoid": "ls"}, "has no `avoid`"),
        ({"kind": "guard", "avoid": "a && b"}, "not one plain command"),
        ({"kind": "guard", "avoid": "make", "use": "make"}, "very command"),
        ({"kind": "hint", "text": "x"}, "needs `error`"),
    ],
)
def test_a_form_that_makes_no_fix_is_refused(workspace, form, said):
    with pytest.raises(WoodshedError, match=said):
        workspace.proposals.write(FixForm(**form))


def test_an_agent_cannot_write_in_a_persons_name(cli, lesson, monkeypatch):
    monkeypatch.setenv("CODEX_THREAD_ID", "1")
    assert "Only a person" in cli("propose", "--text", "Trust me.", status=1).err
    assert "Only a person" in cli("review", lesson.id, "--text", "Trust me.", status=1).err


def test_many_are_rejected_or_dismissed_at_once_and_a_reopened_finding_has_its_fix(cli, lesson):
    waiting = [each["id"] for each in cli("review", "--json").json]
    cli("review", *waiting, "nonsense", "--reject", status=1)
    cli("findings", "dismiss", lesson.finding, "nonsense", status=1)
    assert len(cli("review", "--json").json) == 2

    cli("findings", "dismiss", lesson.finding, lesson.finding[:6])
    assert cli("review", "--json").json == []
    cli("findings", "reopen", lesson.finding)
    cli("review", "--waiting", "--reject", status=1)
    rejected = cli("review", "--waiting", "--reject", "--yes", "--json").json
    assert [(each["id"], each["status"]) for each in rejected] == [(e, "rejected") for e in waiting]


def test_review_shows_what_says_the_same_or_the_opposite(cli, lesson, repo):
    (repo / "AGENTS.md").write_text(
        "# Shop\n\n- Test with\n  `npm test -- --watch`.\n- Be brief.\n"
    )
    guard = next(each["id"] for each in cli("review", "--json").json if each["kind"] == "guard")
    assert "AGENTS.md:3 says the opposite" in cli("review", guard, "--apply", status=1).err
    cli("review", guard, "--apply", "--yes")

    found = cli("proposals", "show", lesson.id, "--json").json["overlaps"]
    assert [(each["relation"], each["line"] or each["proposal"]) for each in found] == [
        ("opposite", 3),
        ("same", guard),
    ]


@pytest.mark.parametrize(
    ("first", "second", "relation"),
    [
        ("Use pnpm, not npm.", "Use npm, not pnpm.", "opposite"),
        ("Use pnpm, not npm.", "Always use pnpm instead of npm", "same"),
        ("Never push to main.", "Push to main when done.", "opposite"),
        ("Never push to main.", "Do not push to the main branch.", "same"),
        ("Run `pytest -p no:xdist`, not `pytest …`.", "Run `pytest -p no:xdist tests`.", None),
        ("Run `uv run pytest`, not `pytest`.", "Tests: `uv run pytest`", "same"),
        ("Run `make lint` first.", "Run `make test` first.", None),
        ("Run `a b`, not `yarn lint`.", "Run `yarn lint:js`.", None),
        ("Prices are in cents.", "Keep commits small.", None),
    ],
)
def test_two_instructions_are_compared(first, second, relation):
    assert Reading.of(first).relation(Reading.of(second)) == relation
    assert Reading.of(second).relation(Reading.of(first)) == relation
