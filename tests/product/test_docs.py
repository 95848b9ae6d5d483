"""The manual's commands exist and run, its links lead somewhere, and its references are current."""

import re
import runpy
import shlex
import subprocess
import sys

import pytest
import typer
from support.parts import ROOT
from support.transcripts import wrong_test_command

from woodshed.cli.app import app

PAGES = [
    ROOT / "README.md",
    *sorted(set(ROOT.glob("docs/**/*.md")) - {ROOT / "docs/reference/commands.md"}),
]
NOT_RUN = re.compile(
    r"woodshed (?:demo|serve|worker$|recipes run|models check|prove|review$)|--model (?!my-)"
    r"|--kind example|general-chat|my-team|git-power|tasks (?:harvest|run$)|data import"
)
"""They need a model, a client, a server or a file of the reader's. Other tests run them."""


def blocks(page):
    """The commands in a page's `sh` blocks, as typed."""
    for block in re.findall(r"(?ms)^```sh\n(.*?)^```", page.read_text(encoding="utf-8")):
        for line in block.replace("\\\n", " ").splitlines():
            line = re.sub(r"\s+# .*|\s+> [\w.]+$", "", line).removeprefix("./scripts/")
            if line.startswith("woodshed "):
                yield line


def spans(page):
    return re.findall(r"`(woodshed\s[^`]+)`", page.read_text(encoding="utf-8"))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_command_and_option_exists(page):
    for line in [*blocks(page), *spans(page)]:
        command, in_options = typer.main.get_command(app), False
        for word in shlex.split(line.partition(" -- ")[0])[1:]:
            if word.startswith("--"):
                flags = [
                    flag for each in command.params for flag in each.opts + each.secondary_opts
                ]
                assert word in [*flags, "--help"], line
                in_options = True
            elif word.islower() and hasattr(command, "commands") and not in_options:
                command = command.get_command(None, word)
                assert command, line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_page_and_a_heading(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8").lower())
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]


@pytest.mark.slow
@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if not all(map(NOT_RUN.search, blocks(page)))],
    ids=lambda page: page.name,
)
def test_a_pages_commands_run_in_order(page, repo, logs, git, lesson, workspace):
    (repo / "app.py").write_text("def main(): ...\n")
    git(repo, "add", ".")
    git(repo, "commit", "--message", "Start")
    wrong_test_command(repo, 4).save(logs)
    workspace.proposals.approve(lesson.id)

    for line in blocks(page):
        if not NOT_RUN.search(line):
            words = shlex.split(line.replace("PROPOSAL", lesson.id))
            command = [sys.executable, "-m", *words, *([] if "--" in words else ["--yes"])]
            done = subprocess.run(command, capture_output=True, text=True, timeout=200)
            assert done.returncode == 0, f"{line}\n{done.stderr}"


def test_the_references_are_current():
    for path, text in runpy.run_path(ROOT / "scripts/references.py")["pages"]().items():
        assert path.read_text(encoding="utf-8") == text, "run: python scripts/references.py"


def test_help_cuts_no_summary_short(cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")

    assert "..." not in cli("--help").out.split("Every day:")[1]
