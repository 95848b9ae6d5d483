"""How often `anomaly` fires on steady histories, and on a doubled failure rate.

Usage: python benchmarks/anomaly.py [HISTORIES]

Runs differ in length and difficulty, and in one kind of history whole days go well or badly. An
alarm on any of the three measures counts as false. "Watched" looks again after every fifth run.
"""

import random
import sys
from datetime import UTC, datetime, timedelta
from statistics import median

from woodshed.core.runs import Run, Tally
from woodshed.loop.diagnose.friction.anomalies import Anomaly

RUNS_A_DAY = 4


class History:
    min_runs = 2

    def __init__(self, runs):
        self.runs = runs[::-1]
        self.by_id = {run.id: run for run in runs}

    def count_runs(self, projects):
        return len(self.runs)


def simulate(chance, length, rate, day_spread=0.0, doubled_from=None):
    runs = []
    for number in range(length):
        if number % RUNS_A_DAY == 0:
            day = [chance.lognormvariate(0, day_spread) for _ in range(3)]
        calls = max(1, round(chance.lognormvariate(3.5, 0.8)))
        difficulty = chance.gammavariate(6, 1 / 6) * day[0]
        failing = rate * difficulty * (2 if doubled_from and number >= doubled_from else 1)
        start = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(days=number / RUNS_A_DAY)
        tally = Tally(
            tool_calls=calls,
            failed_calls=sum(chance.random() < failing for _ in range(calls)),
            input_tokens=round(calls * chance.lognormvariate(7, 0.6) * day[1]),
        )
        seconds = calls * chance.lognormvariate(3, 1) * day[2]
        runs.append(
            Run(
                id=f"{number:012}",
                source="simulated",
                native_id=str(number),
                started_at=start,
                ended_at=start + timedelta(seconds=seconds),
                tally=tally,
            )
        )
    return runs


def alarms(runs):
    return {each.details["metric"]: each for each in Anomaly().conclude([], History(runs))}


def main(histories):
    chance = random.Random(2026)
    print(f"False alarms in {histories:,} steady histories of each kind")
    worst = 0
    for length in (20, 50, 100, 300):
        cells = []
        for label, spread in (("independent runs", 0), ("good and bad days", 0.3)):
            steady = (simulate(chance, length, 0.08, spread) for _ in range(histories))
            share = sum(bool(alarms(runs)) for runs in steady) / histories
            worst = max(worst, share)
            cells.append(f"{label} {share:5.1%}")
        print(f"  {length:3} runs: {', '.join(cells)}")
    steady = (simulate(chance, 100, 0.08) for _ in range(histories))
    ever = sum(any(alarms(runs[:end]) for end in range(20, 101, 5)) for runs in steady)
    print(f"  100 runs, watched: {ever / histories:.1%} ever raise one")

    print("A doubled failure rate")
    for rate, before, after in [
        (0.08, 20, 20),
        (0.08, 30, 30),
        (0.08, 50, 50),
        (0.08, 100, 20),
        (0.03, 50, 50),
    ]:
        doubled = (simulate(chance, before + after, rate, 0, before) for _ in range(histories))
        found = [each for runs in doubled if (each := alarms(runs).get("failures"))]
        off = median(abs(int(each.details["began"]) - before) for each in found)
        print(
            f"  {rate:.0%} for {before:3} runs, then {2 * rate:3.0%} for {after}: found in "
            f"{len(found) / histories:.0%}, start off by {off:g} runs (median)"
        )
    return worst <= 0.05


if __name__ == "__main__":
    sys.exit(0 if main(int(sys.argv[1]) if len(sys.argv) > 1 else 1000) else 1)
