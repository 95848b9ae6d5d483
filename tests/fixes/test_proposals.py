import pytest
from msgspec.structs import replace
from support.transcripts import Claude, wrong_test_command

from woodshed import WoodshedError
from woodshed.core import gate
from woodshed.core.proposals import Author, Checks, Choice, Decision, Proof
from woodshed.store import journal, reports


def lessons(cli):
    cli("improve")
    return [each for each in cli("proposals", "--json").json if each["kind"] == "lesson"]


def test_a_proposal_carries_its_diff_and_is_drafted_once(cli, lesson):
    [listed] = lessons(cli)

    assert (listed["id"], listed["status"], listed["evidence"]) == (
        lesson.id,
        "pending",
        "untested",
    )
    assert "+Run `pnpm vitest run`, not `npm test`, which fails with" in listed["diff"]


@pytest.mark.parametrize(
    ("text", "drafted"),
    [("Tests: `pnpm vitest run`.\n", 0), ("Never run pnpm vitest run\n", 1), ("We use pnpm.\n", 1)],
)
def test_what_the_instruction_file_says_is_skipped(cli, repo, logs, text, drafted):
    (repo / "CLAUDE.md").write_text(text)
    for day in (1, 2):
        wrong_test_command(repo, day).save(logs)

    assert len(lessons(cli)) == drafted
    assert ("CLAUDE.md already says so" in cli("improve").out) == (not drafted)


def test_two_causes_with_one_fix_make_one_lesson(cli, repo, logs):
    for day, error in enumerate(["error: no config", "fatal: wrong engine"] * 2, 1):
        Claude(repo, day).bash("x test", error, 1).bash("x test --local").save(logs)

    assert len(lessons(cli)) == 1


def test_the_notebook_has_a_budget(cli, repo, logs):
    (repo / ".woodshed").mkdir()
    (repo / ".woodshed/settings.toml").write_bytes(b"\xef\xbb\xbf[notebook]\r\nmax_chars = 20\r\n")
    for day in (1, 2):
        wrong_test_command(repo, day).save(logs)

    assert lessons(cli) == []
    assert "notebook is full" in cli("propose").out


def test_a_misspelt_setting_names_the_nearest_key(cli, lesson, repo):
    (repo / ".woodshed").mkdir()
    (repo / ".woodshed/settings.toml").write_text("[diagnose]\nMin_Runs = 3\n")

    assert "did you mean `min_runs`?" in cli("improve", status=1).err


@pytest.mark.parametrize("rolled_back", [False, True])
def test_a_fix_turned_down_returns_only_when_reopened(cli, lesson, repo, logs, rolled_back):
    cli("review", lesson.id, "--approve" if rolled_back else "--reject")
    if rolled_back:
        cli("apply", lesson.id)
        cli("rollback", lesson.id)
    wrong_test_command(repo, 9).save(logs)
    cli("improve", logs, "--project", "renamed")

    assert [each["status"] for each in lessons(cli)] in (["rejected"], ["rolled_back"])
    assert "reopen" in cli("review", lesson.id, "--approve", status=1).err

    cli("proposals", "reopen", lesson.id)
    assert lessons(cli)[0]["status"] == "pending"


def test_review_walks_the_queue(cli, lesson, repo):
    shown = cli("review", lesson.id, typed="?\nIs pnpm in CI?\n").out
    for piece in ("3 of 3 runs", "Risk", "Missing script", "AGENTS.md", "+Run `pnpm", "unproven"):
        assert piece in shown
    assert lessons(cli)[0]["status"] == "needs_info"

    assert "Is pnpm in CI?" in cli("review", typed="what\na\ny\n").out

    assert "pnpm vitest run" in (repo / "AGENTS.md").read_text()


def test_without_an_answer_nothing_is_decided(cli, lesson):
    cli("review")

    assert lessons(cli)[0]["status"] == "pending"


@pytest.mark.parametrize("variable", ["CLAUDECODE", "CODEX_THREAD_ID", "AMP_CURRENT_THREAD_ID"])
def test_agents_never_decide(cli, lesson, monkeypatch, variable):
    cli("review", lesson.id, "--approve")
    monkeypatch.setenv(variable, "1")

    for command in (["review", lesson.id, "--reject"], ["apply", lesson.id, "--yes"], ["review"]):
        assert variable in cli(*command, status=1).err
    assert lessons(cli)[0]["status"] == "approved"


def test_only_an_approved_change_is_applied(cli, workspace, lesson, repo):
    assert "woodshed review" in cli("apply", lesson.id, "--yes", status=1).err
    with pytest.raises(WoodshedError, match="changed after it was shown"):
        workspace.proposals.approve(lesson.id, digest="another")
    assert not (repo / "AGENTS.md").exists()


@pytest.mark.parametrize(
    ("fields", "objection"),
    [
        ({"evidence": Proof.REGRESSED}, "regressed"),
        ({"evidence": Proof.INVALID}, "invalid"),
        ({"author": Author.AGENT}, "regression tasks first"),
        ({"author": Author.AGENT, "regression": Checks.EMPTY}, "there are none"),
        ({"regression": Checks.FAILED}, "broke"),
    ],
)
def test_what_the_gate_stops(lesson, fields, objection):
    decision = Decision(choice=Choice.APPROVE, by="me", at=lesson.created_at, digest=lesson.digest)

    with pytest.raises(WoodshedError, match=objection):
        gate.check_approval(replace(lesson, **fields), decision)


def test_the_journal_tells_who_did_what(cli, workspace, lesson):
    cli("review", lesson.id, "--approve", "--note", "yes please")
    cli("apply", lesson.id)

    with workspace.context.store.read() as db:
        entries = journal.entries(db, lesson.id)

    actions = [each.action for each in entries if each.action.startswith("proposal.")]
    assert actions == ["proposal.drafted", "proposal.approved", "proposal.applied"]
    assert (entries[1].actor, entries[1].details["note"]) == ("tester", "yes please")


def test_the_maintenance_pass_looks_at_the_latest_runs_and_keeps_the_queue(
    cli, workspace, lesson, repo, logs
):
    for day, name in ((9, "s-9.jsonl"), (10, "s-10.jsonl")):
        Claude(repo, day).bash("ls").save(logs, name)

    report = cli("improve", "--last", "3", "--json").json

    assert (report["stats"]["runs"], report["findings"]) == (3, [])
    assert lesson.id in [each["id"] for each in report["proposals"]]
    with workspace.context.store.read() as db:
        assert [each.last for each in reports.latest(db)] == [3]
