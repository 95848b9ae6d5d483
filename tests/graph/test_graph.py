"""The code graph, on real repositories in each language."""

import pytest
from support.transcripts import Claude

from woodshed.core.graph import Provenance, ToolEntry
from woodshed.core.records import now

SOURCES = {
    "src/shop/__init__.py": "",
    "src/shop/base.py": "class Base:\n    pass\n",
    "src/shop/cart.py": "import json\nfrom .base import Base\n\n\nclass Cart(Base, flag=1):\n"
    "    def total(self):\n        return self.items\n",
    "src/shop/json.py": "",
    "tests/test_cart.py": "def test_total():\n    from shop import cart\n",
    "web/view.ts": "export abstract class View {}\nexport interface Shown {}\n",
    "web/page.tsx": "import {View, Shown} from './view.js'\nconst draw = () => <p/>\n"
    "class Page extends View implements Shown { show() {} }\n",
    "web/lib/index.js": "class Old { run() {} }\n",
    "web/app.js": "const {Old} = require('./lib')\nclass App extends Old {}\nlog('./view')\n",
    "store/store.go": "package store\ntype Store struct{}\n",
    "http/http.go": "package http\n",
    "main.go": 'package main\nimport (\n"net/http"\n"example.com/app/store"\n)\n'
    "type Cache struct {\n*store.Store\nsize int\n}\nfunc (c *Cache) Get() {}\n",
    "crate/src/shape.rs": "pub trait Shape {}\n",
    "crate/src/round/mod.rs": "use crate::{shape::Shape};\nstruct Disc<T>(T);\n"
    "impl<T> Shape for Disc<T> {}\nimpl<T> Disc<T> { fn area(&self) {} }\n",
}


@pytest.fixture
def code(repo, git):
    for path, text in SOURCES.items():
        (repo / path).parent.mkdir(parents=True, exist_ok=True)
        (repo / path).write_text(text)
    git(repo, "add", ".")
    git(repo, "commit", "-m", "Begin", "--author", "First Author <first@example.com>")
    return repo


@pytest.mark.parametrize(
    ("path", "definitions", "imported", "heir"),
    [
        ("src/shop/cart.py", {"Cart": ["Base"], "Cart.total": []}, "src/shop/base.py", "Cart"),
        (
            "web/page.tsx",
            {"draw": [], "Page": ["View", "Shown"], "Page.show": []},
            "web/view.ts",
            "Page",
        ),
        ("web/app.js", {"App": ["Old"]}, "web/lib/index.js", "App"),
        ("main.go", {"Cache": ["store.Store"], "Cache.Get": []}, "store/store.go", "Cache"),
        (
            "crate/src/round/mod.rs",
            {"Disc": ["Shape"], "Disc.area": []},
            "crate/src/shape.rs",
            "Disc",
        ),
    ],
)
def test_definitions_imports_and_hierarchies(cli, code, path, definitions, imported, heir):
    place = cli("graph", "query", path, "--json").json

    assert {each["name"]: each.get("bases", []) for each in place["definitions"]} == definitions
    assert place["imports"] == [imported]
    assert place["last_change"]["author"] == "First Author"
    assert cli("graph", "query", imported, "--json").json["extended_by"] == [f"{path}::{heir}"]


def test_only_what_changed_is_read_again(cli, code, git):
    assert cli("graph", "index", "--json").json["updated"] == len(SOURCES)
    assert cli("graph", "index", "--json").json["updated"] == 0
    (code / "src/shop/base.py").write_text("def other(): ...\n")
    (code / "main.go").unlink()

    indexed = cli("graph", "index", "--json").json
    git(code, "commit", "-am", "Change", "--author", "Second Author <second@example.com>")

    assert (indexed["updated"], indexed["removed"], indexed["files"]) == (1, 1, len(SOURCES) - 1)
    assert "Second Author" in cli("graph", "query", "src/shop/base.py").out


def test_bad_files_are_skipped_and_counted_before_any_commit(cli, repo, tmp_path):
    (tmp_path / "outside.py").write_text("def secret(): ...\n")
    (repo / "link.py").symlink_to(tmp_path / "outside.py")
    (repo / "blob.py").write_bytes(b"\x7fELF\0\0")
    (repo / "broken.rs").write_text("fn (((")
    (repo / "logo.png").write_bytes(b"\x89PNG\0")
    (repo / "é b.py").write_bytes(b"\xef\xbb\xbfdef fine():\r\n    pass\r\n")

    indexed = cli("graph", "index", "--json").json

    assert indexed["skipped"] == {"binary": 1, "does not parse": 1}
    assert (indexed["files"], indexed["definitions"], indexed["other_files"]) == (1, 1, 1)


def test_a_query_tells_what_goes_wrong_and_what_worked(cli, code, logs, monkeypatch):
    error = "AttributeError: 'Cart' object has no attribute 'items'"
    for day in (1, 2):
        frame = f'  File "{code}/src/shop/cart.py", line 7, in total'
        run = Claude(code, day).user("Fix totals").bash("pytest", f"{frame}\n{error}", 1)
        run.edit("src/shop/base.py").bash("pytest", "1 passed").save(logs)
    cli("observe")
    monkeypatch.chdir(code / "src")

    place = cli("graph", "query", "shop/cart.py", "--json").json

    [trouble] = place["troubles"]
    assert (trouble["message"], len(trouble["runs"])) == (error, 2)
    assert trouble["worked"] == ["an edit to `src/shop/base.py`"]
    assert place["imported_by"] == ["tests/test_cart.py"]
    [blamed] = [each for each in place["graph"]["edges"] if each["relation"] == "CAUSES_FAILURE"]
    assert blamed["target"] == "definition:src/shop/cart.py::Cart.total"
    assert error in cli("graph").out
    assert "No failure" in cli("graph", "query", "web").out


def test_a_tool_hangs_on_its_finding_with_its_provenance(workspace, lesson):
    made = Provenance(author="rule", at=now(), finding=lesson.finding)
    workspace.graph.add_tool(ToolEntry(name="t", signature="t()", description="", provenance=made))

    [tool] = [each for each in workspace.graph.around(lesson.finding).nodes if each.kind == "tool"]
    workspace.graph.remove_tool("t")

    assert tool.data["provenance"]["finding"] == lesson.finding
    assert workspace.graph.tools() == []


def test_wrong_places_are_named(cli, code, home, monkeypatch):
    assert "There is no typo.py" in cli("graph", "query", "typo.py", status=1).err
    assert "outside this repository" in cli("graph", "query", "..", status=2).err
    monkeypatch.chdir(home)
    assert "not in a git repository" in cli("graph", "index", status=1).err


def test_a_snapshot_holds_what_was_at_hand_when_the_call_failed(cli, code, logs, workspace):
    run = Claude(code, 1).user("Fix it").edit("src/shop/base.py").edit("src/shop/cart.py")
    run.bash("pytest", "1 failed", 1).edit("main.go").save(logs)
    workspace.observe()
    [stored] = workspace.runs.list()

    taken = cli("graph", "snapshot", stored.id, "--json").json

    assert (taken["action"], taken["folder"]) == ("pytest", str(code))
    assert taken["definitions"] == {
        "src/shop/cart.py": ["Cart", "Cart.total"],
        "src/shop/base.py": ["Base"],
    }
    assert "src/shop/cart.py: Cart" in cli("graph", "snapshot", stored.id, taken["event"][:8]).out
    assert "No one call" in cli("graph", "snapshot", stored.id, "zz", status=1).err
