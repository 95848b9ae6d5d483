"""Has a real model turn ten requests into tools, and judges each by checks that it never saw.

    python benchmarks/tools.py [--model NAME] [--show]

The first case of a request is the example that a user would give, which Woodshed replays. The
others are hidden from Woodshed too. It needs a sandbox.
"""

import argparse
import json
import tempfile
import time
from collections import Counter
from pathlib import Path

from woodshed import Workspace
from woodshed.core.errors import UsageError
from woodshed.core.proposals import Checks
from woodshed.features.tools.records import Step

# fmt: off
REQUESTS = {
    "Count the lines of a text that are not blank.": [
        ("a\n\nb", 2), ("", 0), ("a\n  \nb\nc\n", 3), ("\n\n", 0), ("one line", 1),
    ],
    "Return the extension of a file name without the dot, or an empty string if it has none.": [
        ("app.py", "py"), ("a.tar.gz", "gz"), ("Makefile", ""), ("notes.TXT", "TXT"),
    ],
    "Convert a snake_case name to camelCase.": [
        ("user_id", "userId"), ("name", "name"), ("max_retry_count", "maxRetryCount"), ("", ""),
    ],
    "Remove duplicates from a list of strings, keeping the order of first appearance.": [
        (["b", "a", "b"], ["b", "a"]), ([], []), (list("zyxzwvyu"), list("zyxwvu")),
        (["A", "a"], ["A", "a"]),
    ],
    "Increase the last number of a version string such as 1.2.3 by one.": [
        ("1.2.3", "1.2.4"), ("0.9.9", "0.9.10"), ("10.0.19", "10.0.20"), ("2.2.2", "2.2.3"),
    ],
    "Return the lines of a log text that contain the word ERROR, as a list.": [
        ("ok\nERROR a", ["ERROR a"]), ("fine", []), ("x ERROR\nok\nERROR", ["x ERROR", "ERROR"]),
        ("", []),
    ],
    "Say whether a text is valid JSON.": [
        ('{"a": 1}', True), ("{a: 1}", False), ("[1, 2]", True), ("", False), ("null", True),
    ],
    "Return the SHA-256 hex digest of a text.": [
        ("abc", "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"),
        ("", "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"),
        ("a", "ca978112ca1bbdcafac231b39a23dc4da786eff8147c4e72b9807785afee48bb"),
    ],
    "Return the median of a list of floats.": [
        ([3.0, 1.0, 2.0], 2.0), ([4.0, 1.0, 3.0, 2.0], 2.5), ([7.5], 7.5), ([9.0, 1.0, 1.0], 1.0),
    ],
    "Convert a duration written as minutes:seconds, such as 2:30, to a number of seconds.": [
        ("2:30", 150), ("0:05", 5), ("10:00", 600), ("61:01", 3661),
    ],
}
# fmt: on


def is_right(workspace, tool, cases, folder):
    names = [each.name for each in tool.specification.arguments]
    for argument, expected in cases:
        try:
            result = workspace.tools.run(tool, dict.fromkeys(names[:1], argument), folder=folder)
        except UsageError:
            return False
        if not result.ok or result.value != expected:
            return False
    return True


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="local")
    parser.add_argument("--show", action="store_true", help="print each tool")
    options = parser.parse_args()
    tally = Counter()
    with (
        tempfile.TemporaryDirectory() as data,
        tempfile.TemporaryDirectory() as folder,
        Workspace(folder, data=data) as workspace,
    ):
        for text, (given, *hidden) in REQUESTS.items():
            example = " => ".join(map(json.dumps, given))
            made = workspace.tools.request(text, examples=[example], model=options.model)
            tool = made.proposal and made.proposal.change.add
            right = bool(tool) and is_right(workspace, tool, hidden, Path(folder))
            passed = bool(tool) and made.proposal.checks is Checks.PASSED
            reached = {each.step for each in made.checks}
            tally["right" if right else "wrong", "passed" if passed else "stopped"] += 1
            tally["replay"] += not right and not passed and Step.REPLAY in reached
            tally["dropped"] += passed and "were dropped" in made.proposal.rationale
            fate = "passed" if passed else f"failed {made.checks[-1].step}" if tool else "no tool"
            print(f"{'right' if right else 'wrong'}, {fate:22} {text}", flush=True)
            if options.show:
                print(tool.describe() if tool else "", made.message, "", sep="\n", flush=True)
        calls = workspace.models.calls(purpose="tool")
    print(f"\n{calls[0].model}: {len(calls)} replies, {time.process_time():.0f} CPU s")
    print(f"Right, and passed the checks: {tally['right', 'passed']} of {len(REQUESTS)}")
    print(f"Passed only after some of its own tests were dropped: {tally['dropped']}")
    print(f"Right, but stopped by the checks: {tally['right', 'stopped']}")
    print(f"Wrong or never written, and stopped: {tally['wrong', 'stopped']}")
    print(f"Wrong, and let through: {tally['wrong', 'passed']}")
    print(f"Wrong, and stopped only by the replay: {tally['replay']}")


if __name__ == "__main__":
    main()
