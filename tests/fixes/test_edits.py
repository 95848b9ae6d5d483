"""An edit changes the lines that were shown, and its rollback restores every byte."""

import pytest
from support.carrying import carried

from woodshed import WoodshedError
from woodshed.core.components import Edit

OLD = "- Run `./old.sh`."


def applied(workspace, new, path="CLAUDE.md"):
    proposal = carried(workspace, Edit(id="", path=path, old=OLD, new=new))
    workspace.proposals.approve(proposal.id)
    workspace.proposals.apply(proposal.id)
    return proposal


@pytest.mark.parametrize(
    ("before", "new", "after"),
    [
        (f"# A\n{OLD}\nEnd\n", "- New.", "# A\n- New.\nEnd\n"),
        (f"\ufeff{OLD}\r\nEnd", "- One.\n- Two.", "\ufeff- One.\r\n- Two.\r\nEnd"),
        (f"# A\r\n\r\n{OLD}\nEnd\r\n", "", "# A\r\n\r\nEnd\r\n"),
        (f"caf\udce9\n{OLD}", "", "caf\udce9\n"),
        (f"# A\n{OLD}", f"{OLD}\n- More.", f"# A\n{OLD}\n- More."),
        (f"End\n{OLD}\nEnd\n", "End", "End\nEnd\nEnd\n"),
    ],
)
def test_apply_and_rollback_are_exact(workspace, repo, before, new, after):
    file = repo / "CLAUDE.md"
    file.write_bytes(before.encode(errors="surrogateescape"))
    proposal = applied(workspace, new)
    assert f"\n-{OLD}" in proposal.diff
    assert file.read_bytes() == after.encode(errors="surrogateescape")
    workspace.proposals.rollback(proposal.id)
    assert file.read_bytes() == before.encode(errors="surrogateescape")


def test_a_removed_line_returns_to_its_place_in_a_file_that_has_grown(workspace, repo):
    file = repo / "CLAUDE.md"
    file.write_text(f"# A\n- First.\n{OLD}\n- Last.\n")
    proposal = applied(workspace, "")
    file.write_text("Intro.\n\n" + file.read_text())
    workspace.proposals.rollback(proposal.id)
    assert file.read_text() == f"Intro.\n\n# A\n- First.\n{OLD}\n- Last.\n"


@pytest.mark.parametrize(
    ("path", "text", "problem"),
    [
        ("CLAUDE.md", "- Rewritten since.\n", "no longer has"),
        ("CLAUDE.md", f"{OLD}\n{OLD}\n", "more than once"),
        ("setup.sh", f"{OLD}\n", "no Markdown file"),
        ("../CLAUDE.md", f"{OLD}\n", "cannot name a file"),
    ],
)
def test_an_edit_that_does_not_fit_changes_nothing(workspace, repo, path, text, problem):
    (repo / path).write_text(text)
    with pytest.raises(WoodshedError, match=problem):
        applied(workspace, "- New.", path)
    assert (repo / path).read_text() == text
