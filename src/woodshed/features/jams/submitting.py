"""Adds submissions to a jam: by playing its roster, or by checking a run made elsewhere."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from woodshed.context import Context
from woodshed.context.practice import open_runner
from woodshed.core.agents import UsageLimitError
from woodshed.core.attempts import Ending
from woodshed.core.callbacks import Confirm, Tell
from woodshed.core.errors import UsageError
from woodshed.core.profiles import Profile
from woodshed.core.runs import Run
from woodshed.core.tasks import Task
from woodshed.core.text import one_line
from woodshed.features.jams import reviews, roster, tables
from woodshed.features.jams.entries import Played, submission_id, submission_of
from woodshed.features.jams.playing import JamRunner
from woodshed.features.jams.records import Jam, JamResult, Review, Submission
from woodshed.features.jams.results import update_results
from woodshed.practice.saving import usage_of
from woodshed.store import events, profiles, runs


@dataclass(kw_only=True)
class Submitter:
    context: Context
    jam: Jam
    task: Task
    challenge: str | None
    """The champion's id or the start of it, or empty for whoever that is."""
    confirm: Confirm
    tell: Tell

    def __post_init__(self) -> None:
        with self.context.store.read() as db:
            self._ledger = tables.ledger(db, self.jam.id)
        self._challenged = None if self.challenge is None else self._champion(self.challenge)

    def play(self, players: Sequence[Profile], key: str, rounds: int, review: bool) -> JamResult:
        """Each submission is stored as it comes. With the same `key`, only the missing ones run."""
        known = {each.id for each in self._ledger.submissions}
        ids = [
            [submission_id(self.jam, (key, turn, place)) for place in range(len(players))]
            for turn in range(rounds)
        ]
        lost: list[Played] = []
        said: list[Review | str] = []
        try:
            with open_runner(self.context, self.confirm) as runner:
                for profile in players:
                    if login := runner.prepare(profile):
                        self.tell(f"{profile.name} uses {login}.")
                jam_runner = JamRunner(runner, self.jam, self.task)
                roster.enlist(self.context, players)
                for turn in ids:
                    due = [(p, i) for p, i in zip(players, turn, strict=True) if i not in known]
                    for place, played in jam_runner.play([profile for profile, _ in due]):
                        if played.attempt.counts:
                            self._enter(submission_of(due[place][1], self.jam, played))
                        else:
                            lost.append(played)
                    if any(each.attempt.ending is Ending.LIMITED for each in lost):
                        break
                if review:
                    said = list(reviews.each_other(self.context, self.jam.id, players, runner))
        finally:
            result = update_results(
                self.context, self.jam.id, [each for turn in ids for each in turn]
            )
        for attempt in (each.attempt for each in lost if each.attempt.ending is Ending.LIMITED):
            raise UsageLimitError(attempt.detail, attempt.retry_after)
        return replace(
            result,
            reviews=tuple(each for each in said if isinstance(each, Review)),
            broken=tuple(f"{e.profile.name}: {one_line(e.attempt.detail, 400)}" for e in lost),
            notes=(*(each for each in said if isinstance(each, str)), *result.notes),
        )

    def attach(self, run: Run, author: Profile | None, folder: Path | None) -> JamResult:
        """What the run cost comes from its transcript, and whether it passed from the checks."""
        if earlier := next((each for each in self._ledger.submissions if each.run == run.id), None):
            raise UsageError(f"That run is in the jam already, as submission {earlier.id}.")
        with self.context.store.read() as db:
            told = tuple(events.of_run(db, run.id))
            author = author or profiles.live(db, run.context.get("profile") or run.project)
        with open_runner(self.context, self.confirm) as runner:
            jam_runner = JamRunner(runner, self.jam, self.task)
            checked, diff = jam_runner.examine(folder) if folder else jam_runner.replay(run, told)
        seconds = 0.0
        if run.started_at and run.ended_at:
            seconds = (run.ended_at - run.started_at).total_seconds()
        attempt = replace(checked, run=run.id, events=told, usage=usage_of(told), seconds=seconds)
        played = Played(replace(author, agent=run.source), attempt, diff)
        entry = submission_of(submission_id(self.jam, run.id), self.jam, played)
        self._enter(replace(entry, attached=True))
        return update_results(self.context, self.jam.id, [entry.id])

    def _enter(self, submission: Submission) -> None:
        submission = replace(submission, challenges=self._challenged)
        about = {"jam": self.jam.name, "submission": submission.id}
        about |= {"challenges": self._challenged} if self._challenged else {}
        with self.context.store.write() as db:
            tables.put_submission(db, submission, self.context.machine.user, "entered")
            if (run := runs.get(db, submission.run)) and run.practice:
                runs.put_summary(db, replace(run, context=run.context | about), 1)
        outcome = f"passed, with {submission.score:.3f}" if submission.passed else "failed"
        self.tell(f"{submission.profile} {outcome}.")

    def _champion(self, named: str) -> str:
        champion = self._ledger.champion
        if champion is None:
            raise UsageError(f"{self.jam.name} has no champion to challenge yet.")
        if not champion.id.startswith(named.strip().lower()) and named != champion.profile:
            raise UsageError(
                f"The champion of {self.jam.name} is {champion.id[:8]}, by {champion.profile}, "
                f"and not {named!r}."
            )
        return champion.id
