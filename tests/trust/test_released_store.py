"""`store-0010.sql` is a dump of a store that release d789cae wrote, with each kind of component.

Never change it, nor the digests below: users' approvals and verdicts are bound to them.
"""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from woodshed import Workspace
from woodshed.core.components import Lesson as ReleasedLesson
from woodshed.core.digests import digest_of
from woodshed.store import profiles

DUMP = Path(__file__).with_name("store-0010.sql").read_text(encoding="utf-8")
APPLIED, APPROVED, REJECTED = "1b2dd9910456", "c99c14544768", "c4d118d4e4b6"
DIGESTS = {
    APPLIED: "8dd5eb40db9b",
    APPROVED: "38850be5f1fe",
    REJECTED: "ac36ec94b69b",
    "50f106e5122d": "82617ec2ade0",
    "5981e44dab8e": "52a29203cbff",
    "6518fbad14ce": "fccec60571e3",
    "adapter00000": "a569e98faa51",
    "capsule00000": "c3c820f3f54c",
    "example00000": "b354c9c1b141",
    "plan00000000": "07c297919db5",
    "setting00000": "67c3e9be7d03",
    "tool00000000": "b2d6315fc411",
}
BLOCK = f"""<!-- woodshed:begin new-file -->
## Lessons from earlier runs

- Run `pnpm vitest run`, not `npm test`, which fails with `npm error Missing script: "test"`. \
<!-- {APPLIED} -->
<!-- woodshed:end -->
"""


@pytest.fixture
def shop(tmp_path, monkeypatch, git):
    """The repository of the released store, as the current folder."""
    folder = tmp_path.resolve() / "shop"
    folder.mkdir()
    git(folder, "init")
    git(folder, "remote", "add", "origin", "https://example.com/acme/shop.git")
    (folder / "AGENTS.md").write_text(BLOCK, encoding="utf-8")
    (tmp_path / "data").mkdir()
    with closing(sqlite3.connect(tmp_path / "data/woodshed.db")) as db:
        db.executescript(DUMP.replace("/home/dev", folder.parent.as_posix()))
    monkeypatch.chdir(folder)
    return folder


def test_every_digest_is_as_released(shop):
    with Workspace() as workspace:
        found = {each.id: each for each in workspace.proposals.list()}
        with workspace.context.store.read() as db:
            profile = profiles.live(db, found[APPLIED].profile)

    assert {key: each.digest for key, each in found.items()} == DIGESTS
    assert profile.digest == "322487c1565b"
    assert found["tool00000000"].change.add.digest == "e218b9d9bba5"


def test_a_new_field_changes_a_digest_only_when_it_is_used():
    class Lesson(ReleasedLesson, frozen=True, kw_only=True, tag="lesson"):
        topic: str | None = None

    released = digest_of(ReleasedLesson(id="a", text="Be brief."))

    assert digest_of(Lesson(id="a", text="Be brief.")) == released
    assert digest_of(Lesson(id="a", text="Be brief.", topic="style")) != released


def test_its_decisions_hold_after_a_new_diagnosis(shop, cli):
    cli("improve")

    waiting = [each for each in cli("proposals", "--json").json if each["status"] == "pending"]
    lessons = " ".join(each["diff"] for each in waiting if each["kind"] == "lesson")
    assert not any(word in lessons for word in ("vitest", "check:style", "python3"))
    cli("apply", APPROVED)
    assert "check:style" in (shop / "AGENTS.md").read_text(encoding="utf-8")
    cli("rollback", APPROVED)
    cli("rollback", APPLIED)
    assert not (shop / "AGENTS.md").exists()
