"""The real sandboxes, and small tasks to run in them."""

import os
import shutil
import subprocess
from pathlib import Path

from support.parts import ROOT, need
from woodshed.core.tasks import File, Seed, Task, script
from woodshed.integrations.machine import this_machine
from woodshed.integrations.sandboxes.choice import find_sandbox

IMAGE = "localhost/woodshed-test"


def use_sandbox(name, monkeypatch):
    """Makes it the one that commands pick, and returns it."""
    need(shutil.which("bwrap" if name == "bubblewrap" else name), f"{name} is not installed")
    monkeypatch.setenv("WOODSHED_SANDBOX", name)
    if name != "bubblewrap":
        archive = ROOT / ".tools/sandbox-image.tar"
        need(archive.exists(), "there is no image for containers: run ./scripts/test")
        monkeypatch.setenv("WOODSHED_IMAGE", IMAGE)
        if subprocess.run([name, "image", "inspect", IMAGE], capture_output=True).returncode:
            subprocess.run([name, "import", archive, IMAGE], check=True, capture_output=True)
    return find_sandbox(this_machine())


def use_clients(monkeypatch):
    """Only the clients that `scripts/parts` installed can be found."""
    folder = ROOT / ".tools/clients/node_modules/.bin"
    node = shutil.which("node")
    need(folder.exists() and node, "the clients are not installed: run ./scripts/test")
    monkeypatch.setenv("PATH", os.pathsep.join([str(folder), str(Path(node).parent), "/usr/bin"]))


def small_task(check="test -f done", solution="touch done", files=(), **fields):
    seeded = tuple(File(path=path, content=text.encode()) for path, text in dict(files).items())
    defaults = {"id": "small", "instruction": "Make the file `done`.", "seed": Seed(files=seeded)}
    return Task(
        tests=(script("test.sh", check),),
        solution=(script("solve.sh", solution),),
        **defaults | fields,
    )
