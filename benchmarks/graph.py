"""How long `graph index` takes beside a bare tree-sitter parse of the same files, and its memory.

    python benchmarks/graph.py REPOSITORY

Both are whole processes. Nothing is written into REPOSITORY. Linux only.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

WOODSHED = str(Path(sys.executable).with_name("woodshed"))
BARE = """
import importlib, os, subprocess, tree_sitter
grammars = {".py": "python", ".js": "javascript", ".ts": "typescript", ".go": "go", ".rs": "rust"}
parsers = {}
for suffix, name in grammars.items():
    module = importlib.import_module(f"tree_sitter_{name}")
    language = getattr(module, "language", None) or module.language_typescript
    parsers[suffix] = tree_sitter.Parser(tree_sitter.Language(language()))
for path in subprocess.check_output(["git", "ls-files", "-z"], text=True).split("\\0"):
    if parser := parsers.get(os.path.splitext(path)[1]):
        with open(path, "rb") as file:
            parser.parse(file.read())
"""


def measure(repository: Path, home: str, *command: str) -> tuple[float, float, float, bytes]:
    """Seconds, CPU seconds with those of git, peak megabytes, and the output."""
    environment = {"HOME": home, "PATH": os.environ["PATH"], "LANG": "C.UTF-8"}
    began = time.perf_counter()
    child = subprocess.Popen(command, cwd=repository, env=environment, stdout=subprocess.PIPE)
    output = child.stdout.read() if child.stdout else b""
    _, status, used = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"{command[0]} failed")
    return time.perf_counter() - began, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024, output


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    commands = {
        "bare parse": (sys.executable, "-c", BARE),
        "first index": (WOODSHED, "graph", "index", "--json"),
        "index again": (WOODSHED, "graph", "index", "--json"),
    }
    rounds = []
    for _ in range(options.rounds):
        with tempfile.TemporaryDirectory() as home:
            rounds.append(
                {name: measure(options.repository, home, *each) for name, each in commands.items()}
            )
    print(json.loads(rounds[0]["first index"][3]))
    medians = {
        name: [statistics.median(each[name][part] for each in rounds) for part in range(3)]
        for name in commands
    }
    for name, (seconds, cpu, megabytes) in medians.items():
        ratios = seconds / medians["bare parse"][0], cpu / medians["bare parse"][1]
        print(
            f"{name:<12} {seconds:5.1f} s ({ratios[0]:.2f}x)  "
            f"{cpu:5.1f} CPU s ({ratios[1]:.2f}x)  {megabytes:4.0f} MB"
        )


if __name__ == "__main__":
    main()
