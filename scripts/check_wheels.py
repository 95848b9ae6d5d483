"""Checks that the base install needs no compiler on any system that we support.

    python scripts/check_wheels.py

Needs uv, and the package index. Each system is resolved twice: with the pins that the scripts
install, and with the newest releases that `pyproject.toml` allows, which pip takes whether or not
they have a wheel.
"""

import os
import subprocess
import sys
import tempfile
from itertools import product
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PYTHONS = ("3.11", "3.12", "3.13", "3.14")
# The oldest of each that we support: glibc 2.28 and macOS 14.
SYSTEMS = (
    "x86_64-manylinux_2_28",
    "aarch64-manylinux_2_28",
    "x86_64-apple-darwin",
    "aarch64-apple-darwin",
    "x86_64-pc-windows-msvc",
)


def resolve(*options: str) -> subprocess.CompletedProcess[str]:
    command = ["uv", "pip", "compile", "pyproject.toml", "--quiet", "--no-annotate", *options]
    environment = os.environ | {"MACOSX_DEPLOYMENT_TARGET": "14.0"}
    return subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)


def fault(system: str, python: str, pins: Path) -> str | None:
    options = ["--python-platform", system, "--python-version", python, "--only-binary", ":all:"]
    options += ["--constraints", str(pins)]
    # After the first few systems, the cache has every answer.
    if not resolve(*options, "--offline").returncode:
        return None
    done = resolve(*options)
    return " ".join(done.stderr.split())[:300] if done.returncode else None


def main() -> int:
    newest = resolve("--universal", "--python-version", PYTHONS[0])
    if newest.returncode:
        sys.exit(newest.stderr)
    faults = 0
    with tempfile.TemporaryDirectory() as folder:
        ways = {"pinned": ROOT / "constraints.txt", "newest": Path(folder, "newest.txt")}
        ways["newest"].write_text(newest.stdout, encoding="utf-8")
        for system, python, way in product(SYSTEMS, PYTHONS, ways):
            found = fault(system, python, ways[way])
            faults += bool(found)
            print(f"{system:<26}{python:<6}{way:<8}{found or 'wheels alone'}", flush=True)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
