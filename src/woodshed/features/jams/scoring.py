"""The simplicity score, and what follows from it. Lower is simpler."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from math import sqrt
from statistics import NormalDist

from msgspec.structs import asdict, replace

from woodshed.core.text import count
from woodshed.features.jams.publishing import waits_for
from woodshed.features.jams.records import (
    Effort,
    Growth,
    Insight,
    Ledger,
    Scoring,
    Standing,
    Submission,
)

_WORDS = {
    "approvals": "few approvals",
    "duration": "little time",
    "tool_calls": "few commands",
    "tokens": "few tokens",
}
_CLEAR = NormalDist().inv_cdf(0.975)


def score(effort: Effort, scoring: Scoring) -> float:
    """From 0 to 1. Each measure is set against a fixed par, so no score moves when others join.

    What an agent does not report counts as par: silence must not beat an honest count.
    """
    weights, par = asdict(scoring.weights), asdict(scoring.par)
    total = sum(
        weights[name] * (0.5 if spent is None else spent / (spent + par[name]))
        for name, spent in asdict(effort).items()
    )
    return float(round(total / sum(weights.values()), 4))


def hints(scoring: Scoring) -> str:
    """Short, since a small model loses the goal in a long prompt."""
    weights = asdict(scoring.weights)
    counted = sorted((name for name in weights if weights[name]), key=lambda name: -weights[name])
    rule = f"The simplest solution wins: {', '.join(_WORDS[n] for n in counted)}."
    return f"{rule} {scoring.hint.strip()}".strip()


def leaderboard(ledger: Ledger) -> list[Standing]:
    """Of equal scores, the earlier is ahead."""
    passing = sorted((each for each in ledger.submissions if each.passed), key=lambda e: e.score)
    if not passing:
        return []
    best = ledger.champion or passing[0]
    lines = [
        Standing(
            profile=each.profile,
            score=each.score,
            status=each.status,
            badges=_badges(each, passing),
            rank=rank,
            submission=each.id,
            run=each.run,
            effort=each.effort,
            delta=round(each.score - best.score, 4),
            waits_for=waits_for(each, ledger),
        )
        for rank, each in enumerate(passing, 1)
    ]
    leader = passing[0].profile
    if rival := next((each.profile for each in passing if each.profile != leader), None):
        noise, note = _lead(leader, rival, ledger.submissions)
        lines[0] = replace(lines[0], within_noise=noise, note=note)
    return lines


def _badges(submission: Submission, passing: Sequence[Submission]) -> tuple[str, ...]:
    effort = submission.effort
    others = [each for each in passing if each.id != submission.id]

    def least(name: str) -> bool:
        theirs = [value for each in others if (value := getattr(each.effort, name)) is not None]
        own = getattr(effort, name)
        return own is not None and bool(theirs) and own < min(theirs)

    beaten = next((each for each in others if each.id == submission.challenges), None)
    earned = {
        "no approvals required": effort.approvals == 0,
        "single tool use": effort.tool_calls == 1,
        "fewest tokens": least("tokens"),
        "fastest": least("duration"),
        "beat the champion": beaten is not None and submission.score < beaten.score,
    }
    return tuple(name for name, has in earned.items() if has)


def _lead(leader: str, rival: str, entered: Sequence[Submission]) -> tuple[bool, str]:
    """A two-sided Mann-Whitney test on all their runs, where a failure is the worst score."""
    ours, theirs = (
        [each.score if each.passed else 2 for each in entered if each.profile == name]
        for name in (leader, rival)
    )
    pairs = len(ours) * len(theirs)
    won = sum((one < other) + (one == other) / 2 for one in ours for other in theirs)
    spread = sqrt(pairs * (len(ours) + len(theirs) + 1) / 12)
    lead, runs = f"The lead of {leader} over {rival}", f"{count(len(ours), 'run')} to {len(theirs)}"
    if (won - pairs / 2 - 0.5) / spread >= _CLEAR:
        return False, f"{lead} is beyond noise ({runs})."
    few = " It takes four runs each to tell." if min(len(ours), len(theirs)) < 4 else ""
    return True, f"{lead} is within noise ({runs}).{few}"


def growth(jam: str, entered: Sequence[Submission]) -> list[Growth]:
    """From one profile's submissions to one jam."""
    rows: list[Growth] = []
    before: float | None = None
    for version, group in groupby(sorted(entered, key=lambda e: e.version), lambda e: e.version):
        runs = list(group)
        scores = [each.score for each in runs if each.passed]
        best = min(scores, default=None)
        change = None if best is None or before is None else round(best - before, 4)
        rows.append(
            Growth(
                jam=jam,
                version=version,
                runs=len(runs),
                passed=len(scores),
                best_score=best,
                change=change,
            )
        )
        before = before if best is None else best
    return rows


def insights(ledgers: Sequence[Ledger]) -> list[Insight]:
    """Those with the most titles first."""
    entries = [(ledger.jam.name, each) for ledger in ledgers for each in ledger.submissions]
    found = []
    for profile in {each.profile for _, each in entries}:
        played = Counter(jam for jam, each in entries if each.profile == profile)
        lost = Counter(jam for jam, each in entries if each.profile == profile and not each.passed)
        insight = Insight(
            profile=profile,
            jams=len(played),
            runs=played.total(),
            passed=played.total() - lost.total(),
            titles=sum(e.champion is not None and e.champion.profile == profile for e in ledgers),
            reviews=sum(each.reviewer == profile for ledger in ledgers for each in ledger.reviews),
            weakest=max(((lost[jam] / played[jam], jam) for jam in lost), default=(0, None))[1],
        )
        found.append(insight)
    return sorted(found, key=lambda each: (-each.titles, -each.passed / each.runs, each.profile))
