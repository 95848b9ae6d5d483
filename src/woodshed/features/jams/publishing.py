"""Which submissions are published, and which is the champion."""

from msgspec.structs import replace

from woodshed.core.runs import Judge
from woodshed.core.text import count
from woodshed.features.jams.records import Ledger, ReviewVerdict, Submission, SubmissionStatus

_S = SubmissionStatus


def settled(ledger: Ledger) -> Ledger:
    """With every status that the reviews so far lead to. The simplest is published first."""
    entered = {each.id: each for each in ledger.submissions}
    champion = None
    for each in sorted((e for e in ledger.submissions if e.passed), key=lambda e: e.score):
        current = replace(ledger, submissions=tuple(entered.values()))
        status, spent = _S.PENDING_REVIEW, each.reviews_spent
        if _ruling(each, ledger) is ReviewVerdict.REJECT:
            status = _S.REJECTED
        elif each.score <= ledger.jam.scoring.max_score and not owed(each, current):
            status, champion = _S.PUBLISHED if champion else _S.CURRENT_BEST, champion or each
            if spent is None:
                spent = min(ledger.jam.scoring.review_quota, _credit(each.profile, current))
        entered[each.id] = replace(each, status=status, reviews_spent=spent)
    return replace(ledger, submissions=tuple(entered.values()))


def owed(submission: Submission, ledger: Ledger) -> list[Submission]:
    """What its author has yet to review before it is published, the least reviewed first.

    Only passing work that others entered earlier is asked for, so a first or lone agent owes
    nothing, and what is owed can always be done. A person's approval waives it.
    """
    if submission.reviews_spent is not None or _ruling(submission, ledger) is ReviewVerdict.APPROVE:
        return []
    author = submission.profile
    done = _reviewed(author, ledger)
    earlier = ledger.submissions[: [each.id for each in ledger.submissions].index(submission.id)]
    open_to_it = [e for e in earlier if e.passed and e.profile != author and e.id not in done]
    missing = max(ledger.jam.scoring.review_quota - _credit(author, ledger), 0)
    return _least_reviewed(open_to_it, ledger)[:missing]


def next_to_review(author: str, ledger: Ledger) -> Submission | None:
    """What it owes. One that finished first owes nothing, and still returns the favour once."""
    ledger, rules = settled(ledger), ledger.jam.scoring
    passing = [each for each in ledger.submissions if each.passed]
    own = [each for each in passing if each.profile == author and each.score <= rules.max_score]
    due = [
        other for each in own if each.status is _S.PENDING_REVIEW for other in owed(each, ledger)
    ]
    if not due and own and rules.review_quota and not _reviewed(author, ledger):
        due = _least_reviewed([each for each in passing if each.profile != author], ledger)
    return due[0] if due else None


def _least_reviewed(submissions: list[Submission], ledger: Ledger) -> list[Submission]:
    reviewed = [review.submission for review in ledger.reviews]
    return sorted(submissions, key=lambda each: (reviewed.count(each.id), each.score))


def waits_for(submission: Submission, ledger: Ledger) -> str | None:
    if submission.status is not _S.PENDING_REVIEW:
        return None
    if submission.score > (most := ledger.jam.scoring.max_score):
        return f"a score of {most:g} or less"
    due = owed(submission, ledger)
    ids = ", ".join(each.id[:8] for each in due)
    return f"{count(len(due), 'review')} by {submission.profile}, of {ids}" if due else None


def _ruling(submission: Submission, ledger: Ledger) -> ReviewVerdict | None:
    """The last word of a person. What agents say of each other is advice."""
    reviews = (each for each in reversed(ledger.reviews) if each.submission == submission.id)
    return next((each.verdict for each in reviews if each.judge is Judge.PERSON), None)


def _reviewed(author: str, ledger: Ledger) -> set[str]:
    others = {each.id for each in ledger.submissions if each.profile != author}
    return others & {each.submission for each in ledger.reviews if each.reviewer == author}


def _credit(author: str, ledger: Ledger) -> int:
    spent = sum(each.reviews_spent or 0 for each in ledger.submissions if each.profile == author)
    return len(_reviewed(author, ledger)) - spent
