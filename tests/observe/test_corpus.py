import json
import shutil

import pytest
from support.parts import CORPUS, needs_corpus

from woodshed import Workspace

pytestmark = needs_corpus

EXPECTED = json.loads((CORPUS / "expected.json").read_text()) if CORPUS.is_dir() else {}
UNCOUNTED = sorted(
    path.relative_to(CORPUS).as_posix()
    for folder in ("aider", "atif", "openhands", "otlp", "swe-agent")
    for path in (CORPUS / folder).rglob("*")
    if path.is_file() and not path.name.startswith("LICENSE")
)


def counts(given):
    return {name: n for name, n in given.items() if name not in ("no_result", "bad_lines")}


@pytest.fixture(scope="module")
def counted(tmp_path_factory):
    """The corpus without `progress` records, whose calls the independent counts leave out."""
    copy = tmp_path_factory.mktemp("corpus")
    for folder in EXPECTED["sources"]:
        shutil.copytree(CORPUS / folder, copy / folder, copy_function=shutil.copyfile)
    for path in copy.glob("claude-code/**/*.jsonl"):
        lines = path.read_bytes().split(b"\n")
        path.write_bytes(b"\n".join(each for each in lines if b'"agent_progress"' not in each))
    return copy


@pytest.mark.parametrize("folder", sorted(EXPECTED.get("sources", ())))
def test_counts_equal_the_independent_ones_and_a_second_read_changes_nothing(cli, counted, folder):
    expected = counts(EXPECTED["sources"][folder])

    assert cli("observe", counted / folder, "--json").json["skipped"] == []
    stats = cli("runs", "stats", "--json").json

    assert {name: stats[name] for name in expected} == expected
    assert cli("observe", counted / folder, "--json").json["runs"] == 0
    assert cli("runs", "stats", "--json").json == stats


def test_each_file_alone_has_its_independent_counts(counted, tmp_path):
    wrong = {}
    Workspace(data=tmp_path / "empty").close()
    for number, (name, given) in enumerate(EXPECTED["files"].items()):
        with Workspace(
            data=shutil.copytree(tmp_path / "empty", tmp_path / str(number))
        ) as workspace:
            workspace.observe([counted / name])
            stats = workspace.runs.stats()
        found = {field: getattr(stats, field) or 0 for field in counts(given)}
        if found != counts(given):
            wrong[name] = found, given
    assert not wrong


@pytest.mark.parametrize("name", UNCOUNTED)
def test_every_other_transcript_imports(cli, name):
    seen = cli("observe", CORPUS / name, "--json").json
    assert seen["skipped"] == []
    assert seen["runs"] >= 1


@pytest.mark.parametrize("form", ["jsonl", "json", "db"])
def test_an_export_of_it_all_reads_back_with_the_same_counts(cli, tmp_path, monkeypatch, form):
    def totals():
        stats = cli("runs", "stats", "--json").json
        return {name: stats[name] for name in ["runs", *counts(EXPECTED["sources"]["amp/git-ai"])]}

    small = ["aider", "amp", "atif", "gemini", "openhands", "otlp", "opencode", "codex/hk"]
    cli("observe", *(CORPUS / name for name in small))
    before = totals()
    cli("data", "export", tmp_path / f"all.{form}")
    cli("data", "import", tmp_path / f"all.{form}")
    assert totals() == before

    monkeypatch.setenv("WOODSHED_HOME", str(tmp_path / "other"))
    cli("data", "import", tmp_path / f"all.{form}")
    assert totals() == before
