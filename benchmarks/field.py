"""Replays a history in time order: would the fixes have come in time, and did they hold?

    python benchmarks/field.py [PATH...] [--steps N]

Each PATH holds the transcripts of one project. With none, it reads your agents' own logs.
It works in a store that it throws away, and needs no model and no key.

The runs are cut into N stretches. At each cut, Woodshed diagnoses the runs before it.
- A repeat is the third or a later run with the cause of a finding that was ever reported. It
  had a fix if the diagnosis at the cut before it gave one.
- A fix is contradicted if it fails its back-test on the runs after the cut that first gave it.
  Only a fix that names a command can be, so those are counted apart.
"""

import argparse
import tempfile
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from woodshed import Workspace
from woodshed.core.findings import Finding, Occurrence, for_report, ranked
from woodshed.core.runs import Run
from woodshed.loop.diagnose import stage
from woodshed.loop.diagnose.backtest import back_test
from woodshed.loop.diagnose.history import StoredHistory
from woodshed.store import runs
from woodshed.store.database import Transaction

Cause = tuple[str, tuple[str, ...]]
"""A detector's name, and its key."""


class Project:
    def __init__(self, workspace: Workspace, db: Transaction, name: str) -> None:
        self.name, self._db, self._context = name, db, workspace.context
        self._runs: Sequence[Run] = runs.field(db, (name,))
        self.roots = list(dict.fromkeys(each.root for each in reversed(self._runs)))
        whole = self.history(self.roots)
        self._seen = {
            each.name: stage.occurrences_by(db, each.name, whole)
            for each in self._context.detectors
        }

    def history(self, roots: Sequence[str]) -> StoredHistory:
        wanted = set(roots)
        chosen = [each for each in self._runs if each.root in wanted]
        return StoredHistory(self._db, chosen, self._context.settings.diagnose.min_runs)

    def occurrences(self, detector: str, history: StoredHistory) -> list[Occurrence]:
        return [each for each in self._seen[detector] if each.run in history.by_id]

    def report(self, until: int) -> list[Finding]:
        history = self.history(self.roots[:until])
        found = (
            finding
            for each in self._context.detectors
            for finding in each.conclude(self.occurrences(each.name, history), history)
        )
        return for_report(ranked(found))

    def places(self) -> dict[Cause, set[int]]:
        """For each cause, the places in time of the runs that have it."""
        place = {root: at for at, root in enumerate(self.roots)}
        found: dict[Cause, set[int]] = defaultdict(set)
        for detector, seen in self._seen.items():
            for each in seen:
                found[detector, each.cause].add(place[each.root])
        return found


def causes_of(finding: Finding) -> set[Cause]:
    return {(finding.detector, cause) for cause in finding.causes}


def replay(project: Project, steps: int) -> Counter[str]:
    size = len(project.roots)
    cuts = sorted({round(size * step / steps) for step in range(1, steps + 1)} - {0})
    reports = {cut: project.report(cut) for cut in cuts}
    return _repeats(project, reports) + _fixes(project, reports)


def _repeats(project: Project, reports: dict[int, list[Finding]]) -> Counter[str]:
    total: Counter[str] = Counter()
    places, counted = project.places(), set[Cause]()
    for finding in (each for found in reversed(reports.values()) for each in found):
        causes = causes_of(finding) - counted
        counted |= causes
        for at in sorted(set().union(*(places[each] for each in causes)))[2:]:
            before = reports.get(max((cut for cut in reports if cut <= at), default=0), [])
            cured = {cause for each in before if each.fix for cause in causes_of(each)}
            total["repeats"] += 1
            total["had a fix"] += any(at in places[each] for each in causes & cured)
    return total


def _fixes(project: Project, reports: dict[int, list[Finding]]) -> Counter[str]:
    total: Counter[str] = Counter()
    tried = set()
    for cut, found in list(reports.items())[:-1]:
        later = project.history(project.roots[cut:])
        for finding in found:
            fix = finding.fix
            if fix is None or (finding.id, fix.avoid, fix.use) in tried:
                continue
            tried.add((finding.id, fix.avoid, fix.use))
            seen = project.occurrences(finding.detector, later)
            seen = [each for each in seen if each.cause in finding.causes]
            test = back_test(fix, seen, later, [project.name])
            total["fixes"] += 1
            total["name a command"] += fix.kind is not None
            if test.contradicted and not test.holds:
                total["contradicted"] += 1
                print(f"  Contradicted: {fix.text}\n    {test.summary}")
    return total


def summary(total: Counter[str]) -> str:
    def share(part: str, whole: str) -> str:
        return f"{total[part]} of {total[whole]} ({total[part] / (total[whole] or 1):.0%})"

    return (
        f"repeats that had a fix: {share('had a fix', 'repeats')}; "
        f"fixes contradicted later: {share('contradicted', 'fixes')}, "
        f"or of those that name a command: {share('contradicted', 'name a command')}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("paths", nargs="*", type=Path, metavar="PATH")
    parser.add_argument("--steps", type=int, default=10, metavar="N")
    options = parser.parse_args()
    total: Counter[str] = Counter()
    for path in options.paths or [None]:
        with (
            tempfile.TemporaryDirectory() as scratch,
            Workspace(scratch, data=scratch) as workspace,
        ):
            workspace.observe([path.resolve()] if path else [], project=path and "replayed")
            workspace.diagnose()
            with workspace.context.store.read() as db:
                for name in runs.projects(db):
                    one = replay(Project(workspace, db, name), max(options.steps, 2))
                    print(f"{path or name}: {summary(one)}", flush=True)
                    total += one
    print(f"In all, {summary(total)}")


if __name__ == "__main__":
    main()
