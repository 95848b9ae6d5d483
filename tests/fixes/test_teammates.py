"""Fixes live in the repository: what one person commits, the others see and can take back."""

import json
import subprocess
import sysconfig

import pytest
from msgspec.structs import replace
from support.teammates import snapshot

from woodshed import Workspace
from woodshed.loop.apply import records
from woodshed.store import installations

WORDS = "Tests run with `pnpm vitest run`; there is no `npm test`."


def test_one_person_rewords_and_applies_and_another_rolls_back(ana, clone, drafts):
    bo, before = clone("bo", ana), snapshot(ana.repo)
    assert set(drafts(bo)) == {"lesson", "guard"}
    ids = drafts(ana)
    ana("review", ids["lesson"], "--text", WORDS, "--note", "We left npm", "--apply")
    ana("review", ids["guard"], "--apply")
    ana.commit()
    committed = b"".join(each or b"" for each in snapshot(ana.repo).values()).decode()
    for private in (ana.home, ana.repo, sysconfig.get_path("scripts"), "Add a search box"):
        assert str(private) not in committed

    bo.pull(ana)
    assert bo.waiting() == []
    assert bo.states() == dict.fromkeys(ids.values(), "in_force")
    assert "We left npm" in bo("proposals", "show", ids["lesson"]).out
    assert WORDS in bo("status").out
    bo("improve")
    assert bo.waiting() == []
    assert bo.is_stopped("npm test")

    for each in ids.values():
        bo("rollback", each)
    assert snapshot(bo.repo) == before
    bo.commit()
    ana.pull(bo)
    assert ana.states() == {}
    assert {each["status"] for each in ana("proposals", "--json").json} == {"rolled_back"}


def test_a_teammate_rewords_a_fix_that_is_in_force(ana, clone):
    first = ana.write("--text", "Prices are in cents.")
    ana.commit()
    bo = clone("bo", ana)
    second = bo("review", first, "--text", "Prices are whole cents.", "--apply", "--json").json[
        "id"
    ]
    bo.commit()
    ana.pull(bo)
    assert ana.states() == {second: "in_force"}
    assert (ana.repo / "AGENTS.md").read_text().count("cents") == 1

    bo("rollback", second)
    assert bo.states() == {first: "in_force"}
    assert "Prices are in cents." in (bo.repo / "AGENTS.md").read_text()


def test_two_branches_that_each_add_a_fix_merge_or_conflict_readably(ana, clone):
    bo = clone("bo", ana)
    ours, theirs = ana.write("--text", "Prices are in cents."), bo.write("--text", "Log as JSON.")
    ana.commit()
    bo.commit()
    with pytest.raises(subprocess.CalledProcessError):
        ana.pull(bo)
    assert ana.git("diff", "--name-only", "--diff-filter=U") == "AGENTS.md\n"
    assert "Keep the lines of both sides" in ana("status", "--check", status=1).out

    lines = (ana.repo / "AGENTS.md").read_text().splitlines(keepends=True)
    ana.commit({"AGENTS.md": "".join(e for e in lines if not e.startswith(("<<<", "===", ">>>")))})
    assert ana.states() == {ours: "in_force", theirs: "in_force"}


@pytest.mark.parametrize(
    ("path", "old", "new", "said"),
    [
        ("AGENTS.md", "Check with", "Never check with", "Edited in AGENTS.md"),
        ("package.json", "check:style", "style", "the script `check:style` of `package.json`"),
        ("scripts/seed.sh", None, None, "`scripts/seed.sh`, which the repository has lost"),
        (".woodshed/fixes/{}.json", None, None, "has no record"),
        (".woodshed/fixes/{}.json", '"reason"', '"raeson"', "cannot be read"),
    ],
)
def test_the_check_fails_in_a_shallow_clone_with_no_store(ana, clone, path, old, new, said):
    ana.commit({"package.json": '{"scripts": {"check:style": "x"}}', "scripts/seed.sh": "true"})
    fix = ana.write("--text", "Check with `yarn check:style`, after `./scripts/seed.sh`.")
    assert "1 in force" in ana("status", "--check").out
    file = ana.repo / path.format(fix)
    file.write_text(file.read_text().replace(old, new)) if old else file.unlink()
    ana.commit()

    out = clone("ci", ana, "--depth=1")("status", "--check", status=1).out
    assert said in " ".join(out.split())


@pytest.mark.parametrize(
    "file",
    [
        {"kind": "own_file", "path": "../outside.txt", "text": "mine"},
        {"kind": "own_file", "path": "AGENTS.md", "text": "mine"},
        {"kind": "script_line", "path": ".git/hooks/pre-commit", "text": "touch ran"},
        {"kind": "json_entry", "path": ".claude/settings.json", "keys": ["a"], "value": "1"},
    ],
)
def test_a_record_cannot_point_at_other_files(ana, clone, file):
    fix = ana.write("--text", "Prices are in cents.")
    path = ana.repo / f".woodshed/fixes/{fix}.json"
    ana.commit({path: json.dumps(json.loads(path.read_text()) | {"files": [file]})})
    bo = clone("bo", ana)
    before = snapshot(bo.repo, with_git=True)

    assert bo.states() == {None: "unreadable"}
    bo("rollback", fix, "--yes", status=1)
    bo("apply", fix, "--yes", status=1)
    assert snapshot(bo.repo) == {k: v for k, v in before.items() if not k.startswith(".git")}


def test_a_committed_hook_is_silent_without_woodshed(ana, tmp_path):
    ana.write("--avoid", "npm test", "--use", "pnpm test")
    hooks = json.loads((ana.repo / ".claude/settings.json").read_text())["hooks"]
    command = ["/bin/sh", "-c", hooks["PreToolUse"][0]["hooks"][0]["command"]]
    call = {"hook_event_name": "PreToolUse", "tool_name": "Bash"}
    call = json.dumps(call | {"tool_input": {"command": "npm test"}}).encode()

    def run(**variables):
        environment = {"HOME": str(tmp_path), "PATH": "/nowhere", **variables}
        done = subprocess.run(
            command, input=call, env=environment, capture_output=True, check=False
        )
        return done.returncode, bool(done.stdout + done.stderr)

    assert run() == (0, False)
    assert run(WOODSHED_HOME=f"{ana.home}-store") == (2, True)


def test_a_personal_file_that_we_create_is_ignored_by_git(ana):
    fix = ana.write("--text", "I work on port 4000.", "--to", "CLAUDE.local.md")
    assert "port 4000" in (ana.repo / "CLAUDE.local.md").read_text()
    assert ana.git("status", "--porcelain") == ""
    ana("rollback", fix)
    assert "woodshed" not in (ana.repo / ".git/info/exclude").read_text()


def test_a_fix_from_before_there_were_records_gets_one(ana):
    before = snapshot(ana.repo)
    old = ana.write("--text", "Prices are in cents.")
    with Workspace() as workspace, workspace.context.store.write() as db:
        installation = installations.get(db, old)
        installations.put(db, replace(installation, added=installation.added[:-1]))
    (ana.repo / records.FOLDER / f"{old}.json").unlink()
    assert ana.states() == {old: "unrecorded"}

    new = ana.write("--text", "Log as JSON.")
    assert ana.states() == {old: "in_force", new: "in_force"}
    ana("rollback", new)
    ana("rollback", old)
    assert snapshot(ana.repo) == before
