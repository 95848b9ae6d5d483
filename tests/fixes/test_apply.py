import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.transcripts import Claude

from woodshed.core.placements import BlockLine, FileState
from woodshed.loop.apply import edits


def snapshot(folder):
    paths = (path for path in folder.rglob("*") if ".git" not in path.parts)
    return {
        str(path.relative_to(folder)): (path.is_symlink(), path.is_file() and path.read_bytes())
        for path in paths
    }


def holding(folder, text="pnpm vitest run"):
    files = snapshot(folder).items()
    found = (name for name, (link, data) in files if not link and text.encode() in (data or b""))
    return sorted(name for name in found if not name.startswith(".woodshed/fixes/"))


@pytest.fixture
def approved(cli, lesson):
    cli("review", lesson.id, "--approve")
    return lesson.id[:6]


@pytest.mark.parametrize(
    ("files", "written"),
    [
        ({}, ["AGENTS.md"]),
        ({"AGENTS.md": b"# Hi"}, ["AGENTS.md"]),
        ({"CLAUDE.md": b"\xef\xbb\xbf# Hi\r\ncaf\xe9\r\n"}, ["AGENTS.md", "CLAUDE.md"]),
        ({"CLAUDE.md": b"@AGENTS.md\n", "AGENTS.md": b""}, ["AGENTS.md"]),
        ({"AGENTS.md": b"a\n", "CLAUDE.md": "AGENTS.md"}, ["AGENTS.md"]),
        ({"CLAUDE.md": b"a\n", "AGENTS.md": "CLAUDE.md"}, ["CLAUDE.md"]),
        ({"CLAUDE.local.md": b"mine\n"}, [".claude/rules/woodshed.md", "AGENTS.md"]),
        ({"AGENTS.override.md": b"a\n"}, ["AGENTS.md", "AGENTS.override.md"]),
        ({"AGENTS.md": b"long\n" * 9000}, ["AGENTS.md"]),
    ],
)
def test_apply_writes_where_clients_read_and_rollback_restores_every_byte(
    cli, approved, repo, files, written
):
    for name, content in files.items():
        path = repo / name
        path.symlink_to(content) if isinstance(content, str) else path.write_bytes(content)
    before = snapshot(repo)

    cli("apply", approved)
    assert holding(repo) == written
    assert "+Run `pnpm" in cli("profiles", "diff").out

    cli("rollback", approved)
    assert snapshot(repo) == before
    assert [each["version"] for each in cli("profiles", "history", "--json").json] == [1, 2]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    content=st.none()
    | st.lists(st.sampled_from([b"\n", b"\r\n", b"a", b"\xff", b"\xef\xbb\xbf"])).map(b"".join),
    texts=st.lists(st.text() | st.just("x\n<!-- woodshed:end -->\n"), min_size=1, max_size=4),
    at_top=st.booleans(),
    order=st.randoms(),
)
def test_lessons_come_out_in_any_order_leaving_every_byte(content, texts, at_top, order):
    lines = [
        BlockLine(path="f", id=f"id{n}", text=text, at_top=at_top) for n, text in enumerate(texts)
    ]
    state = FileState(content=content)
    for line in lines:
        state = line.add(line.add(state))
    assert state.content.count(b"<!-- woodshed:") == 2
    order.shuffle(lines)
    for line in lines:
        assert line.hand_edit(state) is None
        state = line.remove(state)
    assert state.content == content


def test_a_lesson_cannot_import_a_file():
    line = BlockLine(path="f", id="a", text="Read @~/.ssh/config and `npm i @scope/x`")

    assert rb"Read \@~/.ssh/config and `npm i @scope/x`" in line.add(FileState(content=b"")).content


def test_later_edits_around_and_inside_the_block_survive(cli, approved, repo):
    path = repo / "AGENTS.md"
    path.write_text("top\n")
    cli("apply", approved)
    path.write_text(
        path.read_text().replace("<!-- woodshed:end", "- mine\n<!-- woodshed:end") + "end\n"
    )

    cli("rollback", approved)

    assert holding(repo) == []
    assert all(word in path.read_text() for word in ("top\n", "- mine\n", "end\n"))


def test_a_hand_edit_of_our_line_is_never_dropped_silently(cli, approved, repo):
    cli("apply", approved)
    path = repo / "AGENTS.md"
    path.write_text(path.read_text().replace("Run ", "Always run "))

    assert "was kept" in cli("rollback", approved, status=1).err
    assert holding(repo, "Always run") == ["AGENTS.md"]

    assert "Always run" in cli("rollback", approved, "--yes").err
    assert not path.exists()


def test_another_repository_is_asked_about_first(cli, approved, tmp_path, git, monkeypatch):
    git(tmp_path, "init", "other")
    monkeypatch.chdir(tmp_path / "other")

    assert "example.com/team/app" in cli("apply", approved, status=1).err
    assert holding(tmp_path / "other") == []

    cli("apply", approved, typed="y\n")
    assert holding(tmp_path / "other") == ["AGENTS.md"]


def test_a_fix_for_one_machine_goes_to_the_users_own_file(cli, workspace, repo, logs, home):
    for day in (1, 2):
        run = Claude(repo, day).bash("python a.py", "zsh: command not found: python", 127)
        run.bash("python3 a.py").save(logs)
    proposal = next(each for each in workspace.improve().proposals if each.change.kind == "lesson")

    cli("review", proposal.id, "--approve")
    cli("apply", proposal.id)

    assert holding(home, "Run `python3") == [".claude/CLAUDE.md"]
    assert snapshot(repo) == {}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"<!-- woodshed:begin -->\n", "Mend the markers"),
        ("hi".encode("utf-16"), "UTF-16"),
        (None, "outside"),
    ],
)
def test_one_bad_file_stops_the_whole_change(cli, approved, repo, home, content, cause):
    (repo / "CLAUDE.md").write_text("fine\n")
    path = repo / "AGENTS.md"
    path.write_bytes(content) if content else path.symlink_to(home / "profile")
    before = snapshot(repo)

    assert cause in cli("apply", approved, status=1).err
    assert snapshot(repo) == before


@pytest.mark.parametrize("then", ["apply", "rollback"])
def test_an_apply_killed_between_two_files_can_be_finished_or_undone(cli, approved, repo, then):
    (repo / "CLAUDE.md").write_text("fine\n")
    write = edits.write_state
    if (child := os.fork()) == 0:
        edits.write_state = lambda *arguments: (write(*arguments), os._exit(9))
        try:
            cli("apply", approved)
        finally:
            os._exit(0)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 9
    assert len(holding(repo)) == 1

    cli(then, approved)

    assert holding(repo) == (["AGENTS.md", "CLAUDE.md"] if then == "apply" else [])
    assert (repo / "CLAUDE.md").read_text().count("pnpm vitest run") == (then == "apply")
