import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support.parts import ROOT
from support.transcripts import wrong_test_command

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_installed_outside_the_checkout_it_runs_the_main_job(tmp_path, repo, logs, git, route):
    def run(*command):
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout

    source = tmp_path / "source"
    shutil.copytree(ROOT / "src", source / "src", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, source)
    if route == "wheel":
        run(sys.executable, "-m", "build", "--outdir", tmp_path / "dist", source)
        [package] = (tmp_path / "dist").glob("*.whl")
    else:
        for arguments in (["init"], ["add", "."], ["commit", "-m", "all"]):
            git(source, *arguments)
        package = f"git+{source.as_uri()}"
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv")
    pip = [sys.executable, "-m", "pip", "--python", tmp_path / "venv/bin/python", "install"]
    run(*pip, "--no-compile", "--constraint", ROOT / "constraints.txt", package)
    shutil.rmtree(source)
    woodshed = tmp_path / "venv/bin/woodshed"

    assert "SAMPLE" in run(woodshed, "improve")
    for day in (1, 2):
        wrong_test_command(repo, day).save(logs)
    proposals = json.loads(run(woodshed, "improve", "--json"))["proposals"]
    lesson = next(each["id"] for each in proposals if each["kind"] == "lesson")
    run(woodshed, "review", lesson, "--approve")
    run(woodshed, "apply", lesson)
    assert "pnpm vitest run" in (repo / "AGENTS.md").read_text()


def test_uvx_gives_a_report_from_outside_the_checkout(repo):
    uvx = Path(sys.executable).with_name("uvx")
    options = ["--python", sys.executable, "--constraints", ROOT / "constraints.txt"]
    command = [uvx, *options, "--from", ROOT, "woodshed", "improve"]

    done = subprocess.run(command, cwd=repo, capture_output=True, text=True, check=False)

    assert "SAMPLE" in done.stdout, done.stderr
