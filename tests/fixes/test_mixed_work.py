"""Fixes come and go while a person edits, formats, renames and changes branches.

What should be so is read from the files with plain string searches, never with Woodshed's code.
`FUZZ=100 pytest tests/fixes/test_mixed_work.py` tries 100 seeds.
"""

import os
import random
import re
import textwrap
from pathlib import Path

import pytest

from woodshed import FixForm, WoodshedError, Workspace
from woodshed.core.components import ComponentKind

STEPS = 30
LESSON = rb"(?sm)^[-*] Rule .*?-->"
OWN_LINE = re.compile(rb"(?m)^mine \d+[^\n]*\n")


class Session:
    def __init__(self, seed, repo, git):
        self.random, self.repo, self._git = random.Random(seed), repo, git
        self.lessons, self.guards, self.count = {}, [], 0
        self.branch, self.branches = "main", ["main"]
        self.newline = self.random.choice([b"\n", b"\r\n"])
        (repo / "AGENTS.md").write_bytes(b"mine 0 caf\xe9  " + self.newline)
        self.commit()
        self.workspace = Workspace(repo)

    def git(self, *arguments):
        return self._git(self.repo, *arguments)

    @property
    def file(self):
        return min(self.repo.glob("*.md"))

    def texts(self):
        return {path.name: path.read_bytes() for path in self.repo.glob("*.md")}

    def own_lines(self):
        found = {name: OWN_LINE.findall(text) for name, text in self.texts().items()}
        return {name: lines for name, lines in found.items() if lines}

    def fresh(self):
        self.count += 1
        return self.count

    # What Woodshed is asked to do.

    def apply_lesson(self):
        text = f"Rule {self.fresh()} holds for the API, the database and all of the tests."
        self.lessons[self._applied(text)] = text

    def apply_guard(self):
        self.guards.append(
            self._applied(FixForm(kind=ComponentKind.GUARD, avoid=f"c{self.fresh()}"))
        )

    def _applied(self, form):
        proposals = self.workspace.proposals
        return proposals.apply(proposals.approve(proposals.write(form).id).id).proposal.id

    def rollback(self):
        if not (self.lessons or self.guards):
            return
        key, agree = self.random.choice([*self.lessons, *self.guards]), self.random.random() < 0.5
        before, state = self.texts(), self.seen(key)
        try:
            self.workspace.proposals.rollback(key, confirm=lambda _: agree)
        except WoodshedError:
            assert self.texts() == before
            assert state == "absent" or (state == "edited" and not agree)
        else:
            assert self.seen(key) == "absent"
            assert not (self.repo / f".woodshed/fixes/{key}.json").exists()
            assert state != "edited" or agree

    def mend(self):
        states = self.workspace.proposals.states()
        if ailing := [e.proposal for e in states if e.state in ("missing", "moved", "elsewhere")]:
            key = self.random.choice(ailing)
            agree = self.seen(key) != "edited"
            try:
                self.workspace.proposals.apply(key, confirm=lambda _: agree)
            except WoodshedError:
                assert not agree
            else:
                assert self.seen(key) == "whole"

    # What the person does.

    def add_own_line(self):
        lines = self.file.read_bytes().splitlines(keepends=True)
        between = [n for n, e in enumerate(lines) if e.startswith((b"mine", b"<!-- woodshed:"))]
        line = b"mine %d \t" % self.fresh() + self.newline
        lines.insert(self.random.choice([*between, len(lines)]), line)
        self.file.write_bytes(b"".join(lines))

    def edit_lesson(self):
        self.file.write_bytes(self.file.read_bytes().replace(b" holds", b" stands", 1))

    def delete_lesson(self):
        self.file.write_bytes(re.sub(LESSON + rb"\r?\n", b"", self.file.read_bytes(), count=1))

    def format(self):
        def wrap(item):
            words = " ".join(item[0].decode()[2:].split())
            lines = textwrap.wrap(
                f"* {words}",
                self.random.randint(30, 70),
                subsequent_indent="  ",
                break_on_hyphens=False,
            )
            return self.newline.join(map(str.encode, lines))

        self.file.write_bytes(re.sub(LESSON, wrap, self.file.read_bytes()))

    def commit(self):
        self.git("add", "-A")
        self.git("commit", "--allow-empty", "-m", "Work")

    def change_branch(self):
        self.commit()
        self.branch = self.random.choice([*self.branches, f"b{self.fresh()}"])
        self.git("checkout", *["-b"] * (self.branch not in self.branches), self.branch)
        self.branches = sorted({*self.branches, self.branch})

    def rename_file(self):
        if len(self.texts()) == 1:
            self.file.rename(
                self.repo / ("CLAUDE.md" if self.file.name == "AGENTS.md" else "AGENTS.md")
            )

    def rename_folder(self):
        self.workspace.close()
        self.repo = self.repo.rename(self.repo.with_name(f"moved {self.fresh()}"))
        self.workspace = Workspace(self.repo)

    # What should be so.

    def seen(self, key):
        if key in self.guards:
            return "whole" if (self.repo / f".woodshed/guards/{key}.json").exists() else "absent"
        holding = [
            b" ".join(each.split()) for each in self.texts().values() if key.encode() in each
        ]
        if not holding:
            start = b" ".join(self.lessons[key].encode().split()[:2]) + b" "
            assert not any(start in each for each in self.texts().values())
            return "absent"
        return "whole" if all(self.lessons[key].encode() in each for each in holding) else "edited"

    def check_status(self):
        states = {each.proposal: each for each in self.workspace.status().states}
        assert None not in states
        for key in (*self.lessons, *self.guards):
            said, seen = states[key].state if key in states else "gone", self.seen(key)
            recorded = (self.repo / f".woodshed/fixes/{key}.json").exists()
            if seen == "absent":
                assert said in (("missing",) if recorded else ("elsewhere", "gone")), key
            elif seen == "edited":
                assert said == "edited", key
            else:
                assert said in ("in_force", "moved", "hidden", "missing"), key
                lacking = [
                    name
                    for name in ("AGENTS.md", "CLAUDE.md")
                    if key.encode() not in self.texts().get(name, b"")
                ]
                assert said == "in_force" or (key in self.lessons and lacking), key
                if said == "in_force" and key in self.lessons:
                    assert {Path(each).name for each in states[key].files}.isdisjoint(lacking), key
                    assert "CLAUDE.md" not in lacking or "CLAUDE.md" not in self.texts(), key
        if any(self.seen(key) == "whole" for key in self.guards):
            assert "woodshed-hook" in (self.repo / ".claude/settings.json").read_text()


OURS = ["apply_lesson"] * 3 + ["apply_guard", "rollback", "rollback", "mend"]
THEIRS = ["add_own_line", "edit_lesson", "delete_lesson", "format", "rename_file", "rename_folder"]
THEIRS += ["change_branch"] * 2


@pytest.mark.parametrize("seed", range(int(os.environ.get("FUZZ") or 3)))
def test_no_byte_is_lost_and_status_agrees_with_the_files(seed, repo, git, logs):
    session = Session(seed, repo, git)
    for _ in range(STEPS):
        step, before = session.random.choice(OURS + THEIRS), session.own_lines()
        print(step)
        getattr(session, step)()
        assert step in THEIRS or session.own_lines() == before
        session.check_status()

    before = session.own_lines()
    session.workspace.uninstall.run()
    session.workspace.close()
    assert session.own_lines() == before
    assert not any(b"Rule" in text for text in session.texts().values())
    assert not (session.repo / ".woodshed").exists()
