"""Each kind of waste: its fix, its price, and a near miss."""

import pytest
from support.transcripts import Codex

from woodshed.core.events import ModelCall, Note, ToolCall, Usage
from woodshed.core.prices import rates
from woodshed.loop.diagnose.costs import Meter

FLOOD = "[INFO] Copying a resource\n" * 1200


def test_polling_of_ci_gets_the_blocking_form_and_no_price_for_the_wait(found):
    def story(run, day):
        for look in range(9):
            run.bash(f"gh pr checks {day} | head -{look + 5}", "build\tpending", seconds=30)

    finding = found(story)["repeated-command"]
    assert "`gh pr checks <number> --watch" in finding.fix.text
    assert (finding.severity != "low", finding.cost.calls, finding.cost.seconds) == (True, 24, None)


def test_a_command_that_already_waits_is_no_polling(found):
    def story(run, day):
        for _ in range(5):
            run.bash("gh pr checks --watch", "build\tpending\nbuild\tpass")

    assert found(story) == {}


def test_a_script_that_is_asked_between_sleeps_is_polling(found):
    def story(run, day):
        for state in ("queued", "queued", "building", "starting", "live"):
            run.bash("sleep 30").bash("./status.sh", state)

    assert "Wait for `./status.sh` in one call" in found(story)["repeated-command"].fix.text


@pytest.mark.parametrize("wait, chars, calls", [(1000, "", [12]), (300_000, "", []), (1, "y", [])])
def test_short_waits(workspace, repo, logs, wait, chars, calls):
    for day in (1, 2, 3):
        run = Codex(repo, day).user("Build it")
        for _ in range(5):
            arguments = {"session_id": 7, "chars": chars, "yield_time_ms": wait}
            run.call("write_stdin", arguments, "Process running with session ID 7\nOutput:\n")
        run.save(logs)
    workspace.observe([logs])

    found = [each for each in workspace.diagnose() if each.detector == "short-waits"]
    assert [each.cost.calls for each in found] == calls


def test_a_flood_gets_the_quiet_form_that_other_runs_used(found):
    def story(run, day):
        run.bash("mvn package", FLOOD) if day > 2 else run.bash("mvn -q package")

    finding = found(story, runs=5)["output-flood"]
    assert (finding.runs, finding.cost.tokens) == (3, pytest.approx(3 * len(FLOOD) / 4, rel=0.01))
    assert finding.fix.text.startswith("Run `mvn -q package`, not `mvn package`")


def test_the_long_output_of_a_failure_is_no_flood(found):
    assert "output-flood" not in found(lambda run, day: run.bash("mvn package", FLOOD, 1))


def test_an_output_is_paid_for_until_the_context_is_compacted():
    response = ModelCall(id="m", run="r", usage=Usage(), model="claude-sonnet-4-5")
    compaction = Note(id="n", run="r", topic="compaction")
    events = [ToolCall(id="c", run="r", tool="Bash"), *[response] * 3, compaction, response]
    price = rates(response.model)

    cost = Meter(events).carried(0, 40_000)

    assert cost.dollars == pytest.approx(10_000 * (price.cache_write + 2 * price.cache_read))


def test_a_large_file_that_is_read_again_and_again(found):
    def story(run, day):
        for name in ("src/db.py", "AGENTS.md") * 4:
            run.call("Read", {"file_path": f"{run.folder}/{name}"}, FLOOD)

    finding = found(story)["large-reads"]
    assert finding.title == "The agent reads all of `db.py` again and again"


@pytest.mark.parametrize("last, fires", [("src", True), ("lib", False)])
def test_a_search_with_one_answer_until_the_file_moves(found, last, fires):
    def story(run, day):
        folder = last if day == 5 else "src"
        path = f"{run.folder}/{folder}/routes.py"
        run.call("Glob", {"pattern": "**/routes.py"}, path).call("Read", {"file_path": path})

    fixes = [each.fix.text for each in found(story, runs=5).values()]
    assert fixes == ["To find `**/routes.py`, go straight to `src/routes.py`."] * fires


@pytest.mark.parametrize("narrow_seconds, fires", [(3, True), (100, False)])
def test_a_slow_suite_where_a_narrow_one_served(found, narrow_seconds, fires):
    def story(run, day):
        run.bash(f"pytest tests/test_{day}.py", "2 passed", seconds=narrow_seconds)
        for _ in range(3):
            run.edit().bash("pytest", "900 passed", seconds=200)

    findings = found(story)
    assert ("slow-suite" in findings) == fires
    assert not fires or "run `pytest <test file>`" in findings["slow-suite"].fix.text
