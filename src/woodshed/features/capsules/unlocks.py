"""How far a profile is from earning a capsule."""

from collections.abc import Sequence
from datetime import datetime
from statistics import fmean

from woodshed.core.components.capsule import Capsule, Rule
from woodshed.core.records import Record
from woodshed.core.runs import Feedback, Judge
from woodshed.core.tasks import has_tag
from woodshed.core.text import code, count

REVIEW = "review"
"""The name of the feedback that `min_review` reads. Its author is a profile or a person."""


class Practised(Record, frozen=True, kw_only=True):
    """One stored practice run."""

    run: str
    profile: str
    task: str
    tags: tuple[str, ...]
    permission_prompts: int = 0
    feedback: tuple[Feedback, ...] = ()

    @property
    def passed(self) -> bool:
        """By the task's hidden check. No rating or review can stand in for it."""
        checks = (each for each in self.feedback if each.judge is Judge.CHECK)
        return any(each.name == "task" and each.score == 1 for each in checks)

    @property
    def review(self) -> float | None:
        """Each reviewer's last word. The profile's own, and any without a name, never count."""
        scores = {
            each.author: each.score
            for each in self.feedback
            if each.name == REVIEW and each.score is not None
            if each.author not in (None, self.profile)
        }
        return fmean(scores.values()) if scores else None


class RuleProgress(Record, frozen=True, kw_only=True):
    rule: Rule
    attempts: int
    runs: tuple[str, ...]
    """The passes that count."""
    missing: tuple[str, ...]


class Progress(Record, frozen=True, kw_only=True):
    profile: str
    capsule: str
    description: str
    status: str
    """`available`, `locked`, `earned`, `overridden` or `unlocked`."""
    rules: tuple[RuleProgress, ...]
    missing: tuple[str, ...]
    team: tuple[str, ...] = ()
    expires_at: datetime | None = None
    proposal: str | None = None
    """Its unlock, until that is applied."""
    note: str | None = None
    next_step: str | None = None
    """The command that a person would run."""


def progress(capsule: Capsule, profile: str, runs: Sequence[Practised], at: datetime) -> Progress:
    """A team pools its runs, and no member is carried: each needs a pass of its own."""
    members = capsule.team or (profile,)
    theirs = [run for run in runs if run.profile in members]
    rules = tuple(_progress(rule, theirs) for rule in capsule.rules)
    missing = [gap for each in rules for gap in each.missing]
    counted = {run for each in rules for run in each.runs}
    contributed = {run.profile for run in theirs if run.run in counted}
    missing += [f"a pass by {name}" for name in capsule.team if name not in contributed]
    status = "locked" if missing else "earned"
    if capsule.is_open(at):
        status = "overridden" if capsule.expires_at else "unlocked"
    return Progress(
        profile=profile,
        capsule=capsule.name,
        description=capsule.description,
        status=status,
        rules=rules,
        missing=tuple(missing),
        team=capsule.team,
        expires_at=capsule.expires_at,
    )


def _progress(rule: Rule, runs: Sequence[Practised]) -> RuleProgress:
    tagged = [run for run in runs if has_tag(run.tags, rule.tag)]
    counted = [run for run in tagged if run.passed and _is_clean(rule, run)]
    missing = []
    if (passes := rule.passes - len(counted)) > 0:
        missing.append(f"{passes} more pass{'es' * (passes > 1)} at {code(rule.tag)} tasks")
    if (
        rule.distinct_tasks > 1
        and (tasks := rule.distinct_tasks - len({r.task for r in counted})) > 0
    ):
        missing.append(f"a pass at {count(tasks, f'other {code(rule.tag)} task')}")
    runs_counted = tuple(run.run for run in counted)
    return RuleProgress(rule=rule, attempts=len(tagged), runs=runs_counted, missing=tuple(missing))


def _is_clean(rule: Rule, run: Practised) -> bool:
    most, least, review = rule.max_permission_prompts, rule.min_review, run.review
    quiet = most is None or run.permission_prompts <= most
    return quiet and (least is None or (review is not None and review >= least))
