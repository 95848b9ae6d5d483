"""Runs inside the sandbox, on the standard library alone: one job in, one answer out, as JSON.

The tool runs in a child process. This one watches what all processes use together, which the
kernel's limit on each cannot.
"""

import ast
import contextlib
import errno
import json
import os
import resource
import select
import sys
import tempfile
import traceback
import types
from pathlib import Path
from typing import Any

_SHELLS = {"sh", "bash", "dash", "zsh", "ksh"}
_POLL_SECONDS = 0.05
_FAULTS = {
    errno.ENOSPC: "disk",
    errno.EFBIG: "disk",
    errno.EROFS: "write",
    errno.ENOMEM: "memory",
    errno.EAGAIN: "processes",
    errno.ECONNREFUSED: "network",
    errno.ENETUNREACH: "network",
}


class ShellSyntaxError(Exception):
    pass


def main() -> None:
    job = json.load(sys.stdin)
    reading, writing = os.pipe()
    child = os.fork()
    if not child:
        os.dup2(2, 1)
        with os.fdopen(writing, "w") as pipe:
            pipe.write(_attempt(job))
        os._exit(0)
    os.close(writing)
    print(json.dumps(_watch(child, reading, job)), flush=True)


def _watch(child: int, pipe: int, job: dict[str, Any]) -> dict[str, Any]:
    said = b""
    while not said.endswith(b"\n"):
        if select.select([pipe], [], [], _POLL_SECONDS)[0]:
            if not (more := os.read(pipe, 1 << 16)):
                break
            said += more
            if len(said) > job["output_bytes"]:
                return {"fault": "output"}
            continue
        processes = list(Path("/proc").glob("[0-9]*"))
        if len(processes) > job["processes"]:
            return {"fault": "processes"}
        if sum(map(_resident_bytes, processes)) > job["memory_mb"] << 20:
            return {"fault": "memory"}
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    answer = json.loads(said) if said else {"fault": "error", "error": f"exit status {status}"}
    return answer | {"memory_mb": resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024}


def _resident_bytes(process: Path) -> int:
    with contextlib.suppress(OSError, IndexError):
        return int((process / "statm").read_text().split()[1]) * resource.getpagesize()
    return 0


def _attempt(job: dict[str, Any]) -> str:
    try:
        _forbid_built_scripts(job["source"], job.get("tests", ""))
        tool = _load("tool", job["source"])
        if "tests" in job:
            value: Any = _test(_load("test_tool", job["tests"]), job)
        else:
            value = getattr(tool, job["name"])(**job["arguments"])
        return json.dumps({"value": value}, allow_nan=False) + "\n"
    except BaseException as error:
        return json.dumps({"fault": _fault(error), "error": _explain(error, job)}) + "\n"


def _load(name: str, source: str) -> types.ModuleType:
    module = sys.modules[name] = types.ModuleType(name)
    exec(compile(source, f"{name}.py", "exec"), module.__dict__)
    return module


def _test(module: types.ModuleType, job: dict[str, Any]) -> dict[str, str]:
    """Each in an empty folder. What went wrong, by name; nothing for a pass."""
    outcomes = {}
    for name, test in list(vars(module).items()):
        if name.startswith("test_") and getattr(test, "__module__", "") == module.__name__:
            os.chdir(tempfile.mkdtemp())
            try:
                test()
                outcomes[name] = ""
            except Exception as error:
                if _fault(error) != "error":
                    raise
                outcomes[name] = _explain(error, job)
    return outcomes


def _forbid_built_scripts(*sources: str) -> None:
    """A shell may run only a script that stands in the source, where the reviewer has seen it."""
    nodes = [node for source in sources for node in ast.walk(ast.parse(source))]
    written = {node.value for node in nodes if isinstance(node, ast.Constant)}

    def audit(event: str, details: tuple[Any, ...]) -> None:
        if event == "os.system":
            words = ["sh", "-c", os.fsdecode(details[0])]
        elif event in ("subprocess.Popen", "os.exec", "os.posix_spawn"):
            words = list(map(os.fsdecode, details[1]))
        else:
            return
        for shell, option, script in zip(words, words[1:], words[2:], strict=False):
            runs_script = Path(shell).name in _SHELLS and option[:1] == "-" and "c" in option
            if runs_script and script not in written:
                raise ShellSyntaxError(script)

    sys.addaudithook(audit)


def _fault(error: BaseException) -> str:
    reason = getattr(error, "reason", error)  # urllib wraps it.
    if isinstance(error, MemoryError):
        return "memory"
    if isinstance(error, ShellSyntaxError):
        return "shell"
    if type(reason).__name__ == "gaierror":
        return "network"
    return _FAULTS.get(getattr(reason, "errno", 0), "error")


def _explain(error: BaseException, job: dict[str, Any]) -> str:
    said = f"{type(error).__name__}: {error}".removesuffix(": ")
    if isinstance(error, AssertionError) and error.args:
        return said
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        key = {"tool.py": "source", "test_tool.py": "tests"}.get(frame.filename)
        if key and frame.lineno:
            return f"{said}, at `{job[key].splitlines()[frame.lineno - 1].strip()}`"
    return said


if __name__ == "__main__":
    main()
