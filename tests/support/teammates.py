"""People who share a repository, each with a clone, a home and a store of their own."""

import io
import json
import sys
from pathlib import Path

from woodshed import hook


def snapshot(folder, with_git=False):
    paths = (path for path in folder.rglob("*") if with_git or ".git" not in path.parts)
    return {str(path.relative_to(folder)): path.is_file() and path.read_bytes() for path in paths}


class Person:
    """Each of their commands runs in their own clone and home."""

    def __init__(self, folder, repo, cli, git, monkeypatch):
        self.home, self.repo = Path(folder), repo
        self._cli, self._git, self._monkeypatch = cli, git, monkeypatch
        self.logs = self.home / ".claude/projects/app"
        self.logs.mkdir(parents=True)

    def __call__(self, *arguments, **options):
        self._sit_down()
        return self._cli(*arguments, **options)

    def git(self, *arguments):
        return self._git(self.repo, *arguments)

    def commit(self, files=()):
        for name, text in dict(files).items():
            (self.repo / name).parent.mkdir(parents=True, exist_ok=True)
            (self.repo / name).write_text(text, newline="")
        self.git("add", "-A")
        self.git("commit", "--allow-empty", "-m", "Work")

    def pull(self, other):
        self.git("pull", "--no-rebase", "--no-edit", other.repo, "main")

    def write(self, *flags):
        """Writes a fix and applies it."""
        return self("propose", *flags, "--apply", "--json").json[0]["id"]

    def states(self):
        return {each["proposal"]: each["state"] for each in self("status", "--json").json["states"]}

    def waiting(self):
        return self("review", "--json").json

    def is_stopped(self, command, folder=".", tool="Bash"):
        self._sit_down()
        call = {"hook_event_name": "PreToolUse", "cwd": str(self.repo / folder), "tool_name": tool}
        payload = json.dumps(call | {"tool_input": {"command": command}})
        with self._monkeypatch.context() as patch:
            patch.setattr(sys, "argv", ["woodshed-hook", "guard", "claude-code"])
            patch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(payload.encode())))
            patch.setattr(sys, "stderr", io.TextIOWrapper(io.BytesIO()))
            return hook._respond() == 2

    def _sit_down(self):
        self._monkeypatch.setenv("HOME", str(self.home))
        self._monkeypatch.setenv("WOODSHED_HOME", str(self.home.parent / f"{self.home.name}-store"))
        self._monkeypatch.setenv("WOODSHED_USER", self.home.name)
        self._monkeypatch.chdir(self.repo)
