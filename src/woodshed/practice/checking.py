"""Runs a task's hidden check, in a sandbox that the agent never had."""

import math
from dataclasses import replace
from pathlib import Path

import msgspec

from woodshed.core.errors import WoodshedError
from woodshed.core.sandboxes import Limits, Mount, Sandbox
from woodshed.core.tasks import REWARD_FOLDER, TEST_SCRIPT, TESTS_FOLDER, Task
from woodshed.core.text import excerpt
from woodshed.integrations.tasks.trees import write_tree
from woodshed.practice.run_folders import RunFolders

_DETAIL_CHARS = 4000


def check(task: Task, folders: RunFolders, sandbox: Sandbox, limits: Limits) -> tuple[float, str]:
    """The score, and what the check printed. A check that hangs is the agent's doing."""
    if not any(file.path == TEST_SCRIPT for file in task.tests):
        raise WoodshedError(f"The task has no tests/{TEST_SCRIPT}.")
    tests, rewards = folders.scratch / "tests", folders.scratch / "rewards"
    write_tree(task.tests, tests)
    rewards.mkdir()
    hidden = [
        Mount(tests, TESTS_FOLDER, writable=True),
        Mount(rewards, REWARD_FOLDER, writable=True),
    ]
    room = replace(folders.room, mounts=[*folders.room.mounts, *hidden])
    done = sandbox.run(["bash", f"{TESTS_FOLDER}/{TEST_SCRIPT}"], room, limits)
    output = excerpt(done.output, _DETAIL_CHARS)
    if done.timed_out:
        return 0, f"{output}\nThe check was stopped after {limits.seconds:g} seconds.".lstrip()
    reward = _reward(rewards)
    return float(done.ok) if reward is None else reward, output


def _reward(folder: Path) -> float | None:
    """A number, or named numbers: then `reward`, or else the lowest."""
    for path in (folder / "reward.json", folder / "reward.txt"):
        if path.is_symlink() or not path.is_file():
            continue
        with path.open("rb") as file:
            text = file.read(1 << 16).decode("utf-8-sig", errors="replace")
        try:
            value = msgspec.json.decode(text) if path.suffix == ".json" else text
            if isinstance(value, dict):
                value = value["reward"] if "reward" in value else min(value.values())
            if math.isfinite(float(value)):
                return min(max(float(value), 0), 1)
        except (TypeError, ValueError, msgspec.DecodeError):
            pass
        raise WoodshedError(f"The check's {path.name} holds no score: {excerpt(text, 80)!r}.")
    return None
