"""How long `improve` takes on years of history, beside a bare JSON parse and two peers.

    python benchmarks/speed.py GROW [--large] [--agentsview PATH] [--ccusage PATH]

GROW is a script that, called as `GROW HOME MEGABYTES`, fills a home with Claude Code history.
Linux only. The peers run in bubblewrap, with no network.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

WOODSHED = str(Path(sys.executable).with_name("woodshed"))
JSON_LOADS = """
import json, pathlib, sys
for path in pathlib.Path(sys.argv[1]).rglob("*.jsonl"):
    for line in path.open("rb"):
        try:
            json.loads(line)
        except ValueError:
            pass
for path in pathlib.Path(sys.argv[1]).glob("*/*.json"):
    json.loads(path.read_bytes())
"""
OFFLINE = "bwrap --dev-bind / / --unshare-net --unshare-pid --die-with-parent".split()


def start(home: Path, *command: str) -> subprocess.Popen[bytes]:
    environment = {"HOME": str(home), "PATH": os.environ["PATH"], "LANG": "C.UTF-8"}
    return subprocess.Popen(command, cwd=home, env=environment, stdout=subprocess.DEVNULL)


def seconds(home: Path, *command: str) -> float:
    began = time.perf_counter()
    if start(home, *command).wait():
        sys.exit(f"{' '.join(command)} failed")
    return time.perf_counter() - began


def memory_mb(pid: int) -> float:
    """Of a process and its children together. A page that they share counts once."""
    with suppress(OSError, IndexError):
        own = int(Path(f"/proc/{pid}/smaps_rollup").read_text().split("Pss:")[1].split()[0]) / 1000
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        return own + sum(memory_mb(int(child)) for child in children)
    return 0


def first_improve(home: Path) -> float:
    shutil.rmtree(home / ".local", ignore_errors=True)
    return seconds(home, WOODSHED, "improve")


def watched(home: Path, *command: str) -> tuple[float, float]:
    """The seconds, and the most memory in MB."""
    began, peak, process = time.perf_counter(), 0.0, start(home, *command)
    while process.poll() is None:
        peak = max(peak, memory_mb(process.pid))
        time.sleep(0.2)
    if process.returncode:
        sys.exit("woodshed improve failed")
    return time.perf_counter() - began, peak


def one_file(source: Path, home: Path, size: int) -> None:
    target = home / ".claude/projects/all/session.jsonl"
    target.parent.mkdir(parents=True)
    with target.open("wb") as joined:
        for path in sorted(source.glob(".claude/projects/*/*.jsonl")):
            if joined.tell() < size:
                joined.write(path.read_bytes().rstrip(b"\n") + b"\n")


def row(work: str, figure: float, unit: str, target: str, detail: str) -> None:
    print(f"{work:<26}{figure:8.2f} {unit:<22}target {target:<14}{detail}", flush=True)


def usual(home: Path, repeats: int) -> float:
    rounds = [
        (
            seconds(home, sys.executable, "-c", JSON_LOADS, str(home)),
            first_improve(home),
            seconds(home, WOODSHED, "improve"),
        )
        for _ in range(repeats)
    ]
    parse, first, again = map(statistics.median, zip(*rounds, strict=True))
    row("first improve, 300 MB", first / parse, "x json.loads", "at most 2", f"{first:.2f} s")
    row("improve, nothing new", again / parse, "x json.loads", "at most 0.5", f"{again:.2f} s")
    pairs = [
        (seconds(home, sys.executable, "-c", "pass"), seconds(home, WOODSHED, "--help"))
        for _ in range(15)
    ]
    bare, usage = map(statistics.median, zip(*pairs, strict=True))
    row("--help", usage / bare, "x python -c pass", "at most 20", f"{usage:.3f} s")
    return first


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("grow")
    parser.add_argument("--large", action="store_true", help="also 3 GB, and one file of 1 GB")
    parser.add_argument("--agentsview", metavar="PATH")
    parser.add_argument("--ccusage", metavar="PATH")
    parser.add_argument("--repeats", type=int, default=3)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        home, large, single = (Path(scratch, name) for name in ("usual", "large", "single"))
        subprocess.run([sys.executable, given.grow, home, "300"], check=True)
        first = usual(home, given.repeats)
        if given.ccusage:
            peer = seconds(home, *OFFLINE, given.ccusage, "monthly", "--offline")
            row("first improve", first / peer, "x ccusage", "none", f"ccusage {peer:.2f} s")
        if given.agentsview:
            peer = seconds(home, *OFFLINE, given.agentsview, "sync")
            row("agentsview sync", peer / first, "x first improve", "at least 5", f"{peer:.1f} s")
        if given.large:
            subprocess.run([sys.executable, given.grow, large, "3000"], check=True)
            os.sync()
            took, peak = watched(large, WOODSHED, "improve")
            row("first improve, 3 GB", took / first, "x 300 MB", "at most 11", f"{took:.1f} s")
            row("memory, 3 GB", peak, "MB", "under 500", "")
            one_file(large, single, 10**9)
            took, peak = watched(single, WOODSHED, "improve")
            row("memory, one 1 GB file", peak, "MB", "under 500", f"{took:.1f} s")


if __name__ == "__main__":
    main()
