"""Step by step, the report and the findings are those of one pass over the same history."""

import itertools
import shutil

import pytest
from support.transcripts import Claude

from woodshed.loop.diagnose.failures.detector import FailureDetector


def slip(folder, day):
    run = Claude(folder, day).user("Fix the cart")
    return run.bash("yarn lint", 'error Command "lint" not found.', 1).bash("yarn check:style")


def told(cli):
    report = cli("improve", "--all", "--json").json
    kept = {name: report[name] for name in ("projects", "sources", "stats", "cost", "findings")}
    return (
        kept,
        cli("findings", "--all", "--json").json,
        {each["diff"] for each in report["proposals"]},
    )


@pytest.fixture
def shops(tmp_path, logs):
    folders = [tmp_path / name for name in ("north", "south")]
    for folder in folders:
        folder.mkdir()
        for day in (1, 2, 3):
            slip(folder, day).save(logs)
    return folders


def test_each_step_equals_a_full_pass(cli, shops, logs, tmp_path, monkeypatch):
    north, south = shops
    growing = slip(south, 5)
    steps = [
        lambda: slip(north, 4).save(logs),
        lambda: growing.save(logs),
        lambda: growing.bash("yarn lint", 'error Command "lint" not found.', 1).save(logs),
        lambda: cli("diagnose", "--all", "--last", "2"),
        lambda: Claude(north, 9).user("Lint it").bash("yarn lint", "0 problems").save(logs),
    ]
    seen = [told(cli)]
    for step in steps:
        step()
        seen.append(told(cli))
        with monkeypatch.context() as fresh:
            shutil.rmtree(tmp_path / "full", ignore_errors=True)
            fresh.setenv("WOODSHED_HOME", str(tmp_path / "full"))
            assert seen[-1] == told(cli)

    assert len(seen[0][1]) == 2
    assert [before != after for before, after in itertools.pairwise(seen)] == [
        True,
        True,
        True,
        False,
        True,
    ]


def test_only_the_project_of_a_new_run_is_concluded(cli, shops, logs, monkeypatch):
    cli("improve", "--all")
    concluded, conclude = [], FailureDetector.conclude

    def spy(self, occurrences, history):
        concluded.append({run.project for run in history.runs})
        return conclude(self, occurrences, history)

    monkeypatch.setattr(FailureDetector, "conclude", spy)
    slip(shops[0], 4).save(logs)
    cli("improve", "--all")

    assert concluded == [{str(shops[0])}]


def test_findings_follow_runs_that_move_to_another_project(cli, shops, logs):
    cli("improve", "--all")

    cli("improve", str(logs), "--project", "both")

    (finding,) = cli("findings", "--all", "--json").json
    assert (finding["projects"], finding["runs"]) == (["both"], 6)
