"""A small repository whose work takes three scripts, and transcripts of really running them."""

import subprocess
import tempfile
from pathlib import Path

from support.transcripts import Claude
from woodshed.core.tasks import Seed, Task, script

GENERATE = 'mkdir -p widgets && echo "widget $1" > "widgets/$1.txt" && echo "generated $1"'
NEEDS_SCHEMA = '[ -f .schema ] || { echo "error: the schema cache is empty" >&2; exit 1; }\n'
SCRIPTS = {
    "generate.sh": GENERATE,
    "register.sh": '[ -f "widgets/$1.txt" ] && echo "$1" >> registry.txt',
    "schema.sh": "touch .schema",
    "test.sh": 'grep -qsx "$1" registry.txt && echo "1 passed" || { echo "1 failed"; exit 1; }',
}
FIELD_NAMES = ("clock", "gauge", "slider", "badge")
HELD_OUT_NAMES = "ticker banner compass dial meter toggle spinner avatar ribbon chart map knob"
WORDINGS = (
    "Add a widget called {}",
    "We need a widget called {} on the dashboard, please add it",
    "Could you add the widget called {}?",
)


def files(strict):
    """In a `strict` repository, generating needs a step that it once did not."""
    bodies = SCRIPTS | ({"generate.sh": NEEDS_SCHEMA + GENERATE} if strict else {})
    return tuple(script(f"scripts/{name}", body) for name, body in bodies.items())


def record(folder, logs, day, name, scripts, strict=False):
    run = Claude(folder, day).user(WORDINGS[day % 2].format(name))
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "scripts").mkdir()
        for file in files(strict):
            Path(scratch, file.path).write_bytes(file.content)
            Path(scratch, file.path).chmod(0o755)
        for each in scripts:
            command = f"./scripts/{each}.sh" + ("" if each == "schema" else f" {name}")
            done = subprocess.run(command, shell=True, cwd=scratch, capture_output=True, text=True)
            run.bash(command, done.stdout + done.stderr, done.returncode)
    run.save(logs)


def first_month(folder, logs):
    """Four runs register what they generate, and pass. Three do not, and fail."""
    for day, name in enumerate(FIELD_NAMES, 1):
        record(folder, logs, day, name, ["generate", "register", "test"])
    for day, name in enumerate(FIELD_NAMES[:3], 5):
        record(folder, logs, day, name, ["generate", "test"])


def second_month(folder, logs):
    """The generator now fails until the schema has been built."""
    for day, name in enumerate(FIELD_NAMES[:3], 31):
        steps = ["generate", "schema", "generate", "register", "test"]
        record(folder, logs, day, name, steps, strict=True)


def tasks(strict):
    return [
        Task(
            id=f"{name}-{'strict' if strict else 'plain'}",
            instruction=WORDINGS[place % 3].format(name),
            seed=Seed(files=files(strict)),
            tests=(
                script("test.sh", f"grep -qx {name} registry.txt && [ -f widgets/{name}.txt ]"),
            ),
        )
        for place, name in enumerate(HELD_OUT_NAMES.split())
    ]
