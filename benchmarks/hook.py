"""Times `woodshed-hook`, with 50 guards, on a call that none matches, against `python -c pass`.

    python benchmarks/hook.py

The commands take turns, so that a busy machine slows them alike. Exits with 1 over the target.
"""

import argparse
import json
import resource
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from pathlib import Path

from woodshed.core.components.guard import Guard
from woodshed.core.machine import Machine
from woodshed.core.renderers import Site, render
from woodshed.integrations.agents.claude_code.render import ClaudeCodeRenderer
from woodshed.integrations.files import place

TARGET = 2.5
GUARDS = 50


def install_guards(home: Path, root: Path) -> str:
    """Returns the command that the client would run."""
    machine = Machine(home=home, cwd=root, user="benchmark", environment={})
    site = Site(machine=machine, root=root, in_use=frozenset({"claude-code"}))
    for n in range(GUARDS):
        guard = Guard(id=f"g{n}", avoid=f"npm run test:{n} …", use="pnpm test", error="no script")
        place(render(guard, site, [ClaudeCodeRenderer()]))
    settings = json.loads((root / ".claude/settings.json").read_text())
    return settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"]


def measure(argv: list[str], line: str, root: Path, status: int) -> tuple[float, float]:
    """Wall and CPU milliseconds."""
    call = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": line}}
    payload = json.dumps(call | {"session_id": "s", "cwd": str(root)}).encode()
    environment = {"HOME": str(root.parent), "PATH": "/usr/bin:/bin"}
    cpu, start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), time.perf_counter()
    done = subprocess.run(argv, input=payload, env=environment, capture_output=True, check=False)
    wall = time.perf_counter() - start
    if done.returncode != status:
        sys.exit(f"{argv} exited with {done.returncode}, not {status}: {done.stderr!r}")
    return wall * 1000, (sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - cpu) * 1000


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=60)
    rounds = parser.parse_args().rounds
    hook = [str(Path(sysconfig.get_path("scripts"), "woodshed-hook")), "guard", "claude-code"]
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch).resolve() / "app"
        (root / ".git").mkdir(parents=True)
        registered = ["sh", "-c", install_guards(root.parent, root)]
        cases = {
            "python -c pass": ([sys.executable, "-c", "pass"], "", 0),
            "no guard matches": (hook, "git status --short", 0),
            "near miss of all 50": (hook, "npm run build 2>&1 | tail -5", 0),
            "near miss, through sh": (registered, "npm run build 2>&1 | tail -5", 0),
            "blocked": (hook, f"npm run test:{GUARDS - 1}", 2),
        }
        samples = [
            {
                name: measure(argv, line, root, status)
                for name, (argv, line, status) in cases.items()
            }
            for _ in range(rounds)
        ]
    medians = {
        name: [statistics.median(each[name][column] for each in samples) for column in (0, 1)]
        for name in cases
    }
    base_wall, base_cpu = medians["python -c pass"]
    for name, (wall, cpu) in medians.items():
        print(
            f"{name:24}{wall:6.1f} ms ({wall / base_wall:.2f}x)"
            f"   CPU {cpu:5.1f} ms ({cpu / base_cpu:.2f}x)"
        )
    worst = max(medians[name][0] for name in ("no guard matches", "near miss of all 50"))
    met = worst / base_wall <= TARGET
    print(f"Target, at most {TARGET}x: {'met' if met else 'missed'}")
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
