"""Whether pages slow down as history grows, and whether the receiver loses what it acknowledged.

    python benchmarks/dashboard.py GROW [--keep FOLDER]

GROW is a script that, called as `GROW HOME MEGABYTES`, fills a home with Claude Code history.
Both servers run at once and are asked in turn, so that a busy machine slows them alike.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import quote

from woodshed import Workspace
from woodshed.core.proposals import ProposalStatus

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from support.serving import Client, Served, flood, stored_commands

SIZES_MB = (300, 3000)


def surroundings(home: Path) -> dict[str, object]:
    return {"cwd": home, "env": {"HOME": str(home), "PATH": os.environ["PATH"], "LANG": "C.UTF-8"}}


def data(home: Path) -> Path:
    return home / ".local/share/woodshed"


def woodshed(home: Path, *arguments: str) -> None:
    command = [sys.executable, "-m", "woodshed", *arguments]
    subprocess.run(command, check=True, capture_output=True, **surroundings(home))


def prepare(home: Path, grow: str, size: int) -> dict[str, str]:
    """The pages to ask for, on a history with one fix applied."""
    if not home.exists():
        subprocess.run([sys.executable, grow, home, str(size)], check=True)
    woodshed(home, "improve", "--all")
    with Workspace(home, data=data(home), everywhere=True) as workspace:
        # By title, so that both histories show the same ones.
        fix, waiting = sorted(workspace.proposals.list(), key=lambda each: each.title)[:2]
        if fix.status is not ProposalStatus.APPLIED:
            woodshed(home, "review", fix.id, "--approve")
            woodshed(home, "apply", fix.id, "--yes")
        run = max(workspace.runs.list(), key=lambda each: each.tally.tool_calls)
        profile = workspace.profiles.list()[0].name
    lists = "/ /findings /findings?q=edit /review /runs /profiles /practice /jams /recipes /jobs"
    return {path: path for path in lists.split()} | {
        "a finding": f"/findings/{waiting.finding}",
        "its graph": f"/findings/{waiting.finding}/graph",
        "a pending fix": f"/review/{waiting.id}",
        "an applied fix": f"/review/{fix.id}",
        "the longest run": f"/runs/{run.id}",
        "a profile": f"/profiles/{quote(profile, safe='')}",
    }


@contextmanager
def serving(home: Path) -> Iterator[Served]:
    with Served("--no-worker", "--all", stderr=subprocess.DEVNULL, **surroundings(home)) as server:
        yield server


def milliseconds(client: Client, path: str, after_change: bool) -> float:
    if after_change:
        flood(client, senders=1, requests=1, spans=1)
    began = time.perf_counter()
    assert client.get(path).status == 200, path
    took = 1000 * (time.perf_counter() - began)
    if after_change:
        client.page("/")
    return took


def pages(folder: Path, grow: str, repeats: int) -> None:
    homes = [folder / str(size) for size in SIZES_MB]
    paths = [prepare(home, grow, size) for home, size in zip(homes, SIZES_MB, strict=True)]
    with ExitStack() as stack:
        clients = [stack.enter_context(serving(home)).signed_in() for home in homes]
        print(f"{'ms':18}{'nothing new':^27}{'just after a new run':^27}")
        print(" " * 18 + f"{'300 MB':>9}{'3 GB':>9}{'ratio':>9}" * 2)
        worst = [0.0, 0.0]
        for name in paths[0]:
            line = f"{name:18}"
            for changed, times in ((False, 3 * repeats), (True, repeats)):
                both = list(zip(clients, paths, strict=True))
                rounds = [
                    [milliseconds(c, p[name], changed) for c, p in both] for _ in range(times)
                ]
                small, large = map(statistics.median, zip(*rounds, strict=True))
                worst[changed] = max(worst[changed], large / small)
                line += f"{small:9.1f}{large:9.1f}{large / small:9.2f}"
            print(line, flush=True)
    print(f"Worst ratio: {worst[0]:.2f}, and {worst[1]:.2f} after a new run. Target: at most 3.")


def receiver(home: Path, kill_after: int | None) -> None:
    home.mkdir()
    with serving(home) as server:
        began = time.perf_counter()
        sent = flood(server, senders=8, requests=50, spans=50, kill_after=kill_after)
        rate = len(sent) / (time.perf_counter() - began)
    with Workspace(home, data=data(home)) as workspace:
        stored = stored_commands(workspace)
    lost, twice = sum(not stored[e] for e in sent), sum(stored[e] > 1 for e in sent)
    print(
        f"8 senders{', killed midway' if kill_after else ''}: {len(sent):,} spans acknowledged "
        f"at {rate:,.0f} a second; {lost} lost, {twice} stored twice. Target: none lost."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("grow")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="reuse the histories there")
    parser.add_argument("--repeats", type=int, default=5)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        pages((given.keep or Path(scratch)).resolve(), given.grow, given.repeats)
        receiver(Path(scratch, "whole"), None)
        receiver(Path(scratch, "killed"), 200)


if __name__ == "__main__":
    main()
