import re
from concurrent.futures import ThreadPoolExecutor

from support.pages import rows, text


def test_a_reopened_finding_has_its_fix_again(owner, lesson):
    owner.post(f"/findings/{lesson.finding}/dismiss")
    assert lesson.id not in rows(owner.page("/review"))
    owner.post(f"/findings/{lesson.finding}/reopen")
    assert lesson.id in rows(owner.page("/review"))


def test_a_lesson_that_left_its_file_is_not_called_live(owner, lesson, workspace, repo):
    address = f"/review/{lesson.id}"
    assert owner.post(f"{address}/approve-and-apply", digest=lesson.digest).status == 303
    assert "It is in force" in owner.page(address)
    (file,) = repo.glob("*.md")
    file.write_text("# Ours\n")
    shown = text(owner.page(address))
    assert f"It is no longer in {file.name}" in shown and "in force" not in shown
    for path in ("/", "/review?stage=applied", "/profiles/example.com%2Fteam%2Fapp"):
        assert ">missing<" in owner.page(path), path
    owner.post(f"{address}/apply")
    assert "pnpm vitest run" in file.read_text() and "It is in force" in owner.page(address)
    file.write_text("# Ours\n")
    assert "It had already left the files" in owner.post(f"{address}/rollback").text
    assert file.read_text() == "# Ours\n"


def test_a_form_that_is_sent_twice_acts_once(owner, lesson, workspace):
    address = f"/review/{lesson.id}"
    for choice, status in (("ask", "needs_info"), ("reject", "rejected"), ("reopen", "pending")):
        stamp = re.search(r'name="stamp" value="([^"]+)', owner.page(address))[1]
        with ThreadPoolExecutor() as pool:
            sent = [
                pool.submit(owner.post, f"{address}/{choice}", stamp=stamp, note="Why?")
                for _ in "12"
            ]
        assert [each.result().status for each in sent] == [303, 303]
        assert workspace.proposals.get(lesson.id).status == status
    assert len(workspace.proposals.get(lesson.id).decisions) == 3


def test_a_question_with_no_model_can_be_answered_by_a_person(owner, lesson):
    address = f"/review/{lesson.id}"
    assert owner.post(f"{address}/answer", note="To what?").status == 400
    owner.post(f"{address}/ask", note="Also in CI?")
    assert "WOODSHED_MODEL" in (page := owner.page(address)) and f"{address}/answer" in page
    assert owner.post(f"{address}/answer", note="Yes, there too.").status == 303
    shown = text(owner.page(address))
    assert "Answered by tester Yes, there too." in shown and "no answer yet" not in shown


def test_a_fix_is_reworded_and_back_tested(owner, lesson, workspace):
    address = f"/review/{lesson.id}/reword"
    assert "pnpm vitest run" in owner.page(address)
    form = {"kind": "lesson", "to": "project", "digest": lesson.digest}
    refused = owner.post(address, **form | {"to": "../x"}, text="My words")
    assert refused.status == 400 and "My words</textarea>" in refused.text
    assert owner.post(address, **form, text="Test with\r\n`pnpm vitest run`. ").status == 303
    reworded = workspace.proposals.get(lesson.id)
    assert reworded.change.add.text == "Test with `pnpm vitest run`."
    assert reworded.backtest.summary.replace("`", "") in text(owner.page(f"/review/{lesson.id}"))
    assert owner.post(address, **form, text="From an older page").status == 409


def test_fixes_are_written_and_rejected_together(owner, lesson, workspace):
    new = f"/review/new?finding={lesson.finding}"
    assert new in owner.page(f"/findings/{lesson.finding}")
    owner.post(
        new, kind="hint", error="Missing script", text="Use vitest.", commands="npm test\r\n\r\n"
    )
    owner.post("/review/new", kind="lesson", text="Keep commits small.")
    hint, free = sorted(
        (each for each in workspace.proposals.list() if each.author == "person"),
        key=lambda each: each.change.kind,
    )
    assert (hint.finding, hint.change.add.commands, free.finding) == (
        lesson.finding,
        ("npm test",),
        None,
    )
    assert owner.post("/review").status == 400
    assert owner.post("/review", chosen=[hint.id, "nope"]).status == 404
    assert owner.post("/review", chosen=[hint.id, free.id], note="Too many").status == 303
    assert set(rows(owner.page("/review?stage=closed"))) == {hint.id, free.id}
    assert lesson.id in rows(owner.page("/review"))
