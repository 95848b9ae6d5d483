"""Whether pages slow down as histories are added, and whether the receiver loses any span.

    python benchmarks/dashboard.py CHECKOUT HISTORY [HISTORY...] [--keep FOLDER]

Each HISTORY is a folder with one project's transcripts, and CHECKOUT is the first one's repository,
which is copied. One store holds the first history, and another holds all. Both servers run at once,
show every project and are asked in turn, so that a busy machine slows them alike.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import quote

from woodshed import Workspace
from woodshed.core.proposals import ProposalStatus

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from support.serving import Client, Served, flood, stored_commands


def surroundings(home: Path) -> dict[str, object]:
    environment = {"HOME": str(home), "PATH": os.environ["PATH"], "LANG": "C.UTF-8"}
    return {"cwd": home / "checkout", "env": environment}


def data(home: Path) -> Path:
    return home / ".local/share/woodshed"


def woodshed(home: Path, *arguments: str) -> None:
    command = [sys.executable, "-m", "woodshed", *arguments]
    subprocess.run(command, check=True, capture_output=True, **surroundings(home))


def prepare(home: Path, checkout: Path, histories: Sequence[Path]) -> dict[str, str]:
    """The pages to ask for, with one fix applied. Single records are of the first project."""
    if not home.exists():
        shutil.copytree(checkout, home / "checkout", symlinks=True)
        for number, history in enumerate(histories):
            woodshed(home, "observe", str(history), "--project", f"project-{number}")
        woodshed(home, "improve", "--all")
    with Workspace(home / "checkout", data=data(home)) as workspace:
        shared = (each for each in workspace.proposals.list() if each.finding)
        fix, waiting = sorted(shared, key=lambda each: each.title)[:2]
        if fix.status is not ProposalStatus.APPLIED:
            woodshed(home, "review", fix.id, "--approve")
            woodshed(home, "apply", fix.id, "--yes")
        run = max(workspace.runs.list(), key=lambda each: each.tally.tool_calls)
    lists = (
        "/ /?days=30 /findings /findings?q=edit /review /review/new /instructions /runs "
        "/runs?q=test /profiles /practice /jams /recipes /jobs"
    )
    return {path: path for path in lists.split()} | {
        "a finding": f"/findings/{waiting.finding}",
        "its graph": f"/findings/{waiting.finding}/graph",
        "a pending fix": f"/review/{waiting.id}",
        "an applied fix": f"/review/{fix.id}",
        "the longest run": f"/runs/{run.id}",
        "a profile": f"/profiles/{quote(fix.profile, safe='')}",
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


def pages(folder: Path, checkout: Path, histories: Sequence[Path], repeats: int) -> None:
    homes = [folder / "one", folder / "all"]
    paths = [prepare(homes[0], checkout, histories[:1]), prepare(homes[1], checkout, histories)]
    with ExitStack() as stack:
        clients = [stack.enter_context(serving(home)).signed_in() for home in homes]
        print(f"{'ms':18}{'nothing new':^27}{'just after a new run':^27}")
        print(" " * 18 + f"{'one':>9}{'all':>9}{'ratio':>9}" * 2)
        worst = [0.0, 0.0]
        for name in paths[0]:
            line = f"{name:18}"
            for client, its in zip(clients, paths, strict=True):
                client.page(its[name])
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
    (home / "checkout").mkdir(parents=True)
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
    parser.add_argument("checkout", type=Path)
    parser.add_argument("histories", type=lambda given: Path(given).resolve(), nargs="+")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="reuse the histories there")
    parser.add_argument("--repeats", type=int, default=5)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (given.keep or Path(scratch)).resolve()
        pages(folder, given.checkout, given.histories, given.repeats)
        receiver(Path(scratch, "whole"), None)
        receiver(Path(scratch, "killed"), 200)


if __name__ == "__main__":
    main()
