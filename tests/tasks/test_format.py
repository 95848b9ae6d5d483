"""Task folders: ours, Harbor's, and what people do to them."""

import shutil
from collections import Counter

import pytest
from msgspec.structs import replace

from woodshed.core.errors import WoodshedError
from woodshed.core.tasks import File, Seed, Split, Task, TaskLimits, script, split_of
from woodshed.integrations.tasks.library import Library
from woodshed.integrations.tasks.seeds import lay_out, pack, unpack
from woodshed.integrations.tasks.trees import read_tree, write_tree

TASK = Task(
    id="greet",
    instruction="Greet José.",
    seed=Seed(files=(File(path="a/b.bin", content=b"\0\xff"),), prepare="set -e\ntouch 'a b'"),
    tests=(script("test.sh", "test -f done"),),
    solution=(script("solve.sh", "touch done"),),
    split=Split.REGRESSION,
    tags=("git",),
    finding="abc",
    limits=TaskLimits(agent_seconds=5.0, steps=3, memory_mb=512),
    environment={"GREETING": 'say "hi"'},
    image="debian:12",
)


@pytest.fixture
def library(repo):
    return Library(repo)


def harbor(library, dockerfile, manifest='version = "1.0"\n', **files):
    texts = {
        "task.toml": manifest,
        "instruction.md": "<!-- a canary line -->\n\nSort the data.\n",
        "tests/test.sh": "exit 1\n",
        "environment/Dockerfile": dockerfile,
        "environment/data/rows.csv": "b\na\n",
        "environment/tool.py": "",
        **files,
    }
    found = (File(path=path, content=text.encode()) for path, text in texts.items())
    write_tree(found, library.folder / "sort")
    return library.entry("sort")


def test_a_task_reads_back_as_it_was_written(library):
    written = library.add(TASK, checked=True)
    assert replace(written, seed=replace(written.seed, repository=None)) == TASK
    assert [task.digest for task in library.checked(Split.REGRESSION)] == [TASK.digest]
    assert library.checked(Split.HELD_OUT) == []


def test_an_edit_unchecks_a_task_but_a_new_split_or_windows_line_ends_do_not(library):
    library.add(TASK, checked=True)
    folder = library.folder / "greet"
    for name in ("task.toml", "instruction.md", "tests/test.sh", "environment/Dockerfile"):
        text = (folder / name).read_text().replace("regression", "practice")
        (folder / name).write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert [task.split for task in library.checked()] == [Split.PRACTICE]
    (folder / "tests/test.sh").write_text("true")
    assert library.checked() == []


def test_a_harbor_task_is_built_without_its_installs(library):
    dockerfile = """FROM --platform=linux/amd64 python:3.13-slim
        # The data
        WORKDIR /srv
        WORKDIR work
        ENV MODE=fast PATH=/opt/bin:$PATH
        RUN apt-get update && apt-get install -y jq && \\
            mkdir out && rm -rf /var/lib/apt/lists/*
        COPY data ./in
        COPY --chown=1:1 *.py /srv/work/
    """
    manifest = """[task]\nname = "a/sort"\nkeywords = ["csv"]\n[metadata]\ndifficulty = "easy"
        [agent]\ntimeout_sec = 30\n[environment]\ncpus = 1\nenv = {KEY = "${API_KEY:-none}"}"""
    task = harbor(library, dockerfile, manifest).task
    assert (task.instruction, task.tags, task.workdir) == ("Sort the data.", ("csv",), "/srv/work")
    assert sorted(file.path for file in task.seed.files) == ["in/rows.csv", "tool.py"]
    assert "mkdir out" in task.seed.prepare and "apt" not in task.seed.prepare
    assert task.environment == {"MODE": "fast", "KEY": "none"}
    assert (task.image, task.limits.agent_seconds) == ("python:3.13-slim", 30)


@pytest.mark.parametrize(
    ("dockerfile", "files", "cause"),
    [
        ("FROM a\nFROM b", {}, "more than one stage"),
        ("FROM a\nCOPY tool.py /etc/", {}, "/etc/tool.py, outside the workspace"),
        ("FROM a\nCOPY gone /app/", {}, "gone, which is not in environment/"),
        ("FROM a\nCOPY 'x /app/", {}, "cannot be read"),
        ("FROM a\nWORKDIR /usr/src", {}, "a folder of the system's"),
        ("FROM a", {"environment/docker-compose.yaml": ""}, "Compose"),
        ("FROM a", {"task.toml": "[environment]\ngpus = 1"}, "GPU"),
        ("FROM a", {"task.toml": "[metadata.woodshed]\nspilt = 1"}, "did you mean `split`"),
        ("FROM a", {"task.toml": "[metadata.woodshed]\ncommit = '--help'"}, "commit"),
        ("FROM a", {"task.toml": "[metadata.woodshed]\nsplit = 'test'"}, "one of practice"),
        ("FROM a", {"task.toml": "[agent"}, "not valid TOML"),
        ("FROM a", {"instruction.md": " \n"}, "is empty"),
    ],
)
def test_a_folder_that_cannot_be_used_says_why_and_hides_no_other(
    library, cli, dockerfile, files, cause
):
    library.add(TASK, checked=True)
    harbor(library, dockerfile, **files)
    result = cli("tasks", "--json")
    assert [(t["id"], t["split"], t["tags"]) for t in result.json] == [
        ("greet", "regression", ["git"])
    ]
    assert cause in result.err


def test_a_task_cannot_reach_the_hosts_files(library, home, tmp_path):
    (home / "secret").write_text("private")
    library.add(TASK)
    (library.folder / "greet/tests/peek").symlink_to(home / "secret")
    assert all(b"private" not in file.content for file in library.get("greet").tests)
    (library.folder / "greet/instruction.md").unlink()
    (library.folder / "greet/instruction.md").symlink_to(home / "secret")
    assert "is a link" in library.entry("greet").problem

    through = [File(path="l", content=bytes(home), link=True), File(path="l/secret", content=b"")]
    write_tree(through, tmp_path / "out")
    assert (home / "secret").read_text() == "private"
    with pytest.raises(WoodshedError, match="inside its folder"):
        File(path="../up", content=b"")


def test_a_packed_task_needs_no_repository(repo, git, tmp_path):
    (repo / ".woodshed").mkdir()
    (repo / ".woodshed/answer").write_text("42")
    (repo / ".gitattributes").write_text("run export-ignore\n")
    (repo / "run").write_text("#!/bin/sh\n")
    (repo / "run").chmod(0o755)
    git(repo, "add", ".")
    git(repo, "commit", "-m", "Begin")
    head = git(repo, "rev-parse", "HEAD").strip()
    task = replace(TASK, seed=Seed(commit=head, repository=str(repo)))
    packed = pack(task)
    shutil.rmtree(repo / ".git")

    assert unpack(packed).digest == task.digest
    lay_out(unpack(packed).seed, tmp_path / "far")
    files = [file for file in read_tree(tmp_path / "far") if not file.path.startswith(".git/")]
    assert [(f.path, f.executable) for f in files] == [(".gitattributes", False), ("run", True)]
    assert git(tmp_path / "far", "status", "--short") == ""
    with pytest.raises(WoodshedError, match="damaged"):
        unpack(packed[:-9])
    with pytest.raises(WoodshedError, match="does not have commit"):
        lay_out(task.seed, tmp_path / "near")


def test_splits_are_drawn_from_the_id_alone():
    counted = Counter(split_of(f"task-{number}") for number in range(2000))
    assert [round(counted[split] / 200) for split in Split] == [2, 6, 2]


@pytest.mark.parametrize("name", ["../out", "a/b", ".hidden", "", "x" * 300])
def test_a_name_must_be_a_plain_folder_name(repo, cli, name):
    assert "cannot name a task" in cli("tasks", "new", name, status=2).err
    assert not (repo / ".woodshed").exists()
