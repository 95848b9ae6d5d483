"""Scores, publication and noise, on made-up ledgers."""

import random

import pytest
from msgspec.structs import replace

from woodshed.core.attempts import Attempt, Ending
from woodshed.core.events import Action, Status, ToolCall
from woodshed.core.profiles import Profile
from woodshed.core.records import now
from woodshed.core.runs import Judge
from woodshed.features.jams import publishing, scoring
from woodshed.features.jams.entries import Played, submission_of
from woodshed.features.jams.records import (
    Effort,
    Jam,
    Ledger,
    Review,
    ReviewVerdict,
    Scoring,
    Submission,
    SubmissionStatus,
    Weights,
)

PAR = Effort(approvals=1, duration=60, tool_calls=5, tokens=10_000)


def ledger_of(*entries, **rules):
    """An entry is a profile and its score, or None for a failure. Ids count from 0."""
    blank = dict.fromkeys(("id", "name", "project", "goal", "task_digest", "path", "checksum"), "")
    jam = Jam(**blank, checks=(), scoring=Scoring(**rules), roster=(), rounds=1, created_at=now())
    submissions = tuple(
        Submission(
            **dict.fromkeys(("jam", "checksum", "agent", "run", "digest"), ""),
            id=str(number),
            profile=profile,
            version=1,
            created_at=now(),
            passed=score is not None,
            effort=PAR,
            score=score or 0,
            status=SubmissionStatus("FAILED" if score is None else "PENDING_REVIEW"),
        )
        for number, (profile, score) in enumerate(entries)
    )
    return publishing.settled(Ledger(jam=jam, submissions=submissions))


def reviewed(ledger, submission, reviewer, verdict="approve", judge=Judge.MODEL):
    review = Review(
        id="",
        jam="",
        submission=str(submission),
        reviewer=reviewer,
        judge=judge,
        verdict=ReviewVerdict(verdict),
        notes="",
        created_at=now(),
    )
    return publishing.settled(replace(ledger, reviews=(*ledger.reviews, review)))


def statuses(ledger):
    return [each.status for each in ledger.submissions]


@pytest.mark.parametrize("measure", Effort.__struct_fields__)
def test_more_of_a_measure_scores_worse_unless_it_has_no_weight(measure):
    more = replace(PAR, **{measure: getattr(PAR, measure) * 2})
    assert scoring.score(PAR, Scoring()) == 0.5 < scoring.score(more, Scoring()) < 1
    assert scoring.score(more, Scoring(weights=Weights(**{measure: 0}))) == 0.5


def test_what_is_not_reported_counts_as_par_and_not_as_nothing():
    assert scoring.score(replace(PAR, tokens=None, duration=None), Scoring()) == 0.5


@pytest.mark.parametrize(
    ("command", "stays"),
    [
        ("git branch --merged main", False),
        ("git status && cat notes.txt | head", False),
        ("git branch -dr origin/old", True),
        ("git branch --merged | xargs git branch -d", True),
        ("sort -o names names", True),
        ("echo dist >> .gitignore", True),
        ("my-agent {instruction}", False),
    ],
)
def test_an_approach_holds_the_steps_that_did_the_job(command, stays):
    steps = [("make", "failure"), (command, "success"), ("touch done", "success")]
    calls = tuple(
        ToolCall(id=text, run="", tool="sh", action=Action.SHELL, command=text, status=Status(end))
        for text, end in steps
    )
    attempt = Attempt(run="", task="", ending=Ending.PASSED, events=calls)
    entry = submission_of("", ledger_of().jam, Played(Profile(name="ann"), attempt, ""))
    assert entry.approach == (command,) * stays + ("touch done",)


def test_a_lone_agent_owes_nothing():
    ledger = ledger_of(("bo", None), ("ann", 0.3), ("ann", 0.2), ("ann", 0.9), review_quota=5)
    assert statuses(ledger) == ["FAILED", "PUBLISHED", "CURRENT_BEST", "PENDING_REVIEW"]
    assert scoring.leaderboard(ledger)[-1].waits_for == "a score of 0.75 or less"


def test_each_publication_takes_a_review_of_anothers_work():
    ledger = ledger_of(("ann", 0.4), ("ann", 0.4), ("bo", 0.3), ("bo", 0.2))
    assert statuses(ledger) == ["CURRENT_BEST", "PUBLISHED", "PENDING_REVIEW", "PENDING_REVIEW"]
    assert [each.delta for each in scoring.leaderboard(ledger)] == [-0.2, -0.1, 0, 0]
    assert statuses(reviewed(ledger, 2, "bo")) == statuses(ledger)
    ledger = reviewed(reviewed(ledger, 0, "bo"), 0, "bo", "reject")
    assert statuses(ledger) == ["PUBLISHED", "PUBLISHED", "PENDING_REVIEW", "CURRENT_BEST"]
    assert statuses(reviewed(ledger, 1, "bo"))[2] == "PUBLISHED"


def test_a_person_overrules_the_quota_and_the_ranking_but_not_the_checks():
    ledger = ledger_of(("ann", 0.4), ("bo", 0.3), ("cy", None))
    for submission in (1, 2):
        ledger = reviewed(ledger, submission, "me", judge=Judge.PERSON)
    assert statuses(ledger) == ["PUBLISHED", "CURRENT_BEST", "FAILED"]
    ledger = reviewed(ledger, 1, "me", "reject", Judge.PERSON)
    assert statuses(ledger) == ["CURRENT_BEST", "REJECTED", "FAILED"]


def test_no_order_or_quota_deadlocks():
    draw = random.Random(1)
    for _ in range(200):
        entries = [(draw.choice("abc"), draw.choice([None, 0.2, 0.4])) for _ in range(7)]
        ledger = ledger_of(*entries, review_quota=draw.randrange(5))
        while waiting := [e for e in ledger.submissions if e.status == "PENDING_REVIEW"]:
            author = draw.choice(waiting)
            due = publishing.owed(author, ledger)
            assert due, entries
            ledger = reviewed(ledger, due[0].id, author.profile)


def test_equal_agents_are_seldom_told_apart_and_unequal_ones_mostly_are():
    draw = random.Random(2)

    def told_apart(gap, rounds):
        means = {"ann": 0.3, "bo": 0.3 + gap}
        entries = [(name, draw.gauss(mean, 0.03)) for name, mean in means.items() for _ in rounds]
        return not scoring.leaderboard(ledger_of(*entries, review_quota=0))[0].within_noise

    assert sum(told_apart(0, range(6)) for _ in range(200)) <= 16
    assert sum(told_apart(0.1, range(6)) for _ in range(50)) >= 45
    assert not told_apart(0.4, range(1))


def test_one_lucky_pass_among_failures_is_no_lead():
    ledger = ledger_of(("ann", 0.1), *[("ann", None)] * 5, *[("bo", 0.3)] * 6)
    assert scoring.leaderboard(ledger)[0].within_noise
