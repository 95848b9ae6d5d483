"""Runs the demo as a user would, and holds it to its targets. Download the model first.

    python benchmarks/demo.py [--short] [--seed N]

Exits with 1 if a target is missed. The time means something only on an idle machine.
"""

import json
import os
import subprocess
import sys
import time

MIN_GAIN = 0.5
MAX_SECONDS = 300


def main():
    command = [sys.executable, "-m", "woodshed", "demo", "--yes", "--json", *sys.argv[1:]]
    began = time.monotonic()
    result = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    seconds, used = time.monotonic() - began, os.times()
    fix, sham = result["trials"]
    for trial in (fix, sham):
        rates = f"{trial['baseline_rate']:.0%} to {trial['candidate_rate']:.0%}"
        print(f"{trial['name']}: {trial['outcome']}, {rates}, in {trial['runs']} runs")
    cpu = used.children_user + used.children_system
    print(f"{result['model']}: {seconds:.0f} s, {cpu:.0f} CPU s, on {os.cpu_count()} cores")
    gain = fix["candidate_rate"] - fix["baseline_rate"]
    targets = {
        "gains 50 points": fix["outcome"] == "improved" and gain >= MIN_GAIN,
        "does not pass the sham": sham["outcome"] != "improved",
        "takes under 5 minutes": seconds < MAX_SECONDS,
    }
    for target, met in targets.items():
        print(f"{target}: {'met' if met else 'MISSED'}")
    return not all(targets.values())


if __name__ == "__main__":
    sys.exit(main())
