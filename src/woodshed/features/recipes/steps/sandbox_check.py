"""`sandbox/check`: writes files into an empty sandbox, and runs a script on them."""

import tempfile
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta

from woodshed.core.sandboxes import Limits, Mount, Room
from woodshed.core.tasks import File
from woodshed.core.text import excerpt, without_surrogates
from woodshed.features.recipes.commands import Call, Command, Params, Result, one_by_one
from woodshed.features.recipes.state import RecipeState
from woodshed.integrations.tasks.trees import write_tree

_GIVEN = "/given"


class CheckParams(Params, frozen=True, kw_only=True):
    run: str
    """For bash. It passes if it exits with 0. A model's words reach it only as files."""
    files: dict[str, str] = msgspec.field(default_factory=dict)
    seconds: Annotated[float, Meta(gt=0, le=3600)] = 30.0


def check(state: RecipeState, call: Call[CheckParams]) -> Result:
    params = call.params
    files = [
        File(path=path, content=without_surrogates(text).encode())
        for path, text in params.files.items()
    ]
    with tempfile.TemporaryDirectory(prefix="woodshed-check-") as scratch:
        folder = Path(scratch) / "files"
        folder.mkdir()
        write_tree(files, folder)
        # The script works on a copy, so it leaves nothing on the host for us to clear away.
        script = f"mkdir /tmp/work && cd /tmp/work && cp -R {_GIVEN}/. . || exit\n"
        done = state.sandbox.run(
            ["bash", "-c", script + params.run],
            Room(mounts=[Mount(folder, _GIVEN)]),
            Limits(seconds=params.seconds),
        )
    output = "It timed out." if done.timed_out else excerpt(done.output, 1000)
    return {"passed": done.ok, "score": float(done.ok), "exitCode": done.exit_code, "text": output}


COMMAND = Command(
    name="sandbox/check",
    params=CheckParams,
    run=one_by_one(check),
    prepare=lambda state: state.sandbox,
    literal=("run",),
)
