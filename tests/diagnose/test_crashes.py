"""A detector that crashes is reported, and costs no other its findings."""

import pytest
from support.transcripts import wrong_test_command

from woodshed.core.plans.statements import statements
from woodshed.loop.diagnose.failures.detector import FailureDetector
from woodshed.loop.diagnose.sequences.strategies import StrategyDetector


def crash(*_):
    raise ValueError("out of range")


@pytest.fixture
def history(repo, logs):
    for day in (1, 2, 3):
        wrong_test_command(repo, day).save(logs)


@pytest.mark.parametrize(
    ("step", "told"), [("scan", "failed on 3 runs: ValueError"), ("conclude", "failed: ValueError")]
)
def test_a_crash_is_reported_beside_the_other_findings(history, cli, monkeypatch, step, told):
    monkeypatch.setattr(StrategyDetector, step, crash)

    report = cli("improve").out

    assert "npm test" in report
    assert "A detector failed (strategy)" in " ".join(report.split())
    failed = {
        each["detector"]: each["failed"] for each in cli("findings", "detectors", "--json").json
    }
    assert failed.pop("strategy") == f"{told}: out of range"
    assert not any(failed.values())


def test_a_crash_takes_away_no_earlier_finding(history, workspace, monkeypatch):
    before = workspace.improve().findings
    monkeypatch.setattr(FailureDetector, "conclude", crash)

    assert before
    assert {each.id for each in before} <= {each.id for each in workspace.diagnose()}


def test_quoted_and_escaped_words_are_split_alike_on_every_python():
    (found,) = statements(r"""make release NOTE="a \"b\" c" 'x y' 2>&1 | tail -3""")

    assert found.words == ("make", "release", r'NOTE="a \"b\" c"', "'x y'")
