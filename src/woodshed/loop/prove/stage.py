"""Runs a trial's pairs until there is a verdict.

Each result is saved as it comes, and the verdict follows from the saved results alone. So a trial
that is killed at any moment goes on from where it was, and ends as it would have.
"""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from queue import SimpleQueue
from threading import Event, Thread

from filelock import Timeout
from msgspec.structs import replace

from woodshed.core.attempts import Attempt, Ending
from woodshed.core.detectors import Detector
from woodshed.core.errors import RefusedError
from woodshed.core.proposals import Proof
from woodshed.core.records import fingerprint, now
from woodshed.core.statistics.sequential import Verdict, schedule
from woodshed.core.tasks import Task
from woodshed.core.text import one_line
from woodshed.core.trials import Arm, Result, Trial, TrialPlan, TrialStatus
from woodshed.loop.prove import planning
from woodshed.loop.prove.attempts import (
    TRIES,
    Practice,
    calls_of,
    dollars_of,
    tokens_of,
    with_retries,
)
from woodshed.loop.prove.recurrence import recurred
from woodshed.store import proposals, trials
from woodshed.store.database import Store, Transaction

Progress = Callable[[Trial], None]

_PAUSE_SECONDS = 900
"""Where the provider does not say when its limit lifts."""


@dataclass(frozen=True)
class _Turn:
    pair: int
    arm: Arm
    task: Task


@dataclass(frozen=True, kw_only=True)
class Prover:
    store: Store
    user: str
    practice: Practice
    detectors: Mapping[str, Detector]
    parallel: int = 1
    progress: Progress | None = None

    def run(self, trial: Trial, tasks: Sequence[Task], *, wait_out_limits: bool = False) -> Trial:
        """The trial once it has ended or, at a usage limit, paused."""
        try:
            held = self.store.lock(f"trial-{trial.subject}").acquire(blocking=False)
        except Timeout:
            raise RefusedError("Another process is running a trial of this right now.") from None
        with held:
            for profile in (trial.plan.baseline, trial.plan.candidate):
                self.practice.prepare(profile, tasks)
            trial = self._play(self._begin(trial), tasks)
            while wait_out_limits and trial.resume_at:
                time.sleep(max((trial.resume_at - now()).total_seconds(), 0))
                trial = self._play(self._begin(trial), tasks)
            return trial

    def _begin(self, trial: Trial) -> Trial:
        with self.store.write() as db:
            earlier = {each.id: each for each in trials.of_subject(db, trial.subject)}
            saved = earlier.pop(trial.id, None)
            if saved and not saved.unfinished:
                raise RefusedError(f"Trial {trial.id} has {saved.status} in the meantime.")
            for other in earlier.values():
                if other.unfinished and other.proposal == trial.proposal:
                    trials.put(
                        db, replace(other, status=TrialStatus.ABANDONED), self.user, "abandoned"
                    )
            attempt = planning.next_attempt(list(earlier.values()))
            trial = saved or replace(trial, plan=replace(trial.plan, attempt=attempt))
            trial = replace(trial, status=TrialStatus.RUNNING, note=None, resume_at=None)
            trials.put(db, trial, self.user, "resumed" if saved else "begun")
        return self._report(trial)

    def _play(self, trial: Trial, tasks: Sequence[Task]) -> Trial:
        turns, stop = _turns_left(trial, tasks)[::-1], Event()
        finished: SimpleQueue[tuple[_Turn, tuple[Attempt, int] | BaseException]] = SimpleQueue()
        running = 0
        setback: Attempt | None = None
        test, verdict = trial.replay()

        def play(turn: _Turn, plan: TrialPlan) -> None:
            try:
                finished.put((turn, self._attempt(plan, turn, stop)))
            except BaseException as error:
                finished.put((turn, error))

        # No thread pool: Ctrl-C can leave one of its locks held, and the exit would wait for ever.
        # After an interrupt, closing the runner ends what still runs.
        try:
            while running or not (verdict or setback):
                while turns and running < self.parallel and not stop.is_set():
                    Thread(target=play, args=(turns.pop(), trial.plan), daemon=True).start()
                    running += 1
                turn, outcome = finished.get()
                running -= 1
                if isinstance(outcome, BaseException):
                    raise outcome
                attempt, retries = outcome
                trial = replace(trial, retries=trial.retries + retries)
                if attempt.counts:
                    trial = self._save(trial, turn, attempt)
                else:
                    setback = setback or attempt
                test, verdict = trial.replay()
                if verdict or setback:
                    stop.set()
        finally:
            stop.set()
        if verdict is None and setback:
            cause = one_line(setback.detail, 300)
            if setback.ending is Ending.LIMITED:
                return self._pause(trial, cause, setback.retry_after)
            reason = f"A run of {setback.task} broke {TRIES} times: {cause}"
            verdict = test.verdict(Proof.INVALID, reason)
        return self._end(trial, verdict)

    def _attempt(self, plan: TrialPlan, turn: _Turn, stop: Event) -> tuple[Attempt, int]:
        profile = plan.baseline if turn.arm is Arm.BASELINE else plan.candidate
        seed = int(fingerprint(plan.seed, turn.pair, length=6), 16)
        return with_retries(
            lambda: self.practice.run(profile, turn.task, max_steps=plan.max_steps, seed=seed),
            lambda: not stop.is_set(),
        )

    def _save(self, trial: Trial, turn: _Turn, attempt: Attempt) -> Trial:
        target, folder = trial.plan.target, turn.task.workdir
        result = Result(
            pair=turn.pair,
            arm=turn.arm,
            task=turn.task.id,
            run=attempt.run,
            passed=attempt.passed,
            recurred=recurred(target, attempt, folder, self.detectors) if target else None,
            tokens=tokens_of(attempt),
            seconds=attempt.seconds,
            calls=calls_of(attempt),
            dollars=dollars_of(attempt),
        )
        trial = replace(trial, results=(*trial.results, result))
        with self.store.write() as db:
            trials.put(db, trial, self.user, "ran", run=result.run, passed=result.passed)
        return self._report(trial)

    def _pause(self, trial: Trial, cause: str, seconds: float | None) -> Trial:
        resume_at = now() + timedelta(seconds=_PAUSE_SECONDS if seconds is None else seconds)
        trial = replace(trial, status=TrialStatus.PAUSED, note=cause, resume_at=resume_at)
        with self.store.write() as db:
            trials.put(db, trial, self.user, "paused", why=cause)
        return self._report(trial)

    def _end(self, trial: Trial, verdict: Verdict | None) -> Trial:
        trial = replace(trial, status=TrialStatus.ENDED, verdict=verdict, ended_at=now())
        with self.store.write() as db:
            trials.put(db, trial, self.user, "ended", verdict=verdict)
            self._pass_on(db, trial)
        return self._report(trial)

    def _pass_on(self, db: Transaction, trial: Trial) -> None:
        """Gives the proposal its evidence, unless it was redrafted while the trial ran."""
        if trial.proposal is None or trial.verdict is None:
            return
        proposal = proposals.find(db, trial.proposal)
        if proposal.digest == trial.proposal_digest:
            outcome = trial.verdict.outcome
            # Or another agent, other tasks or luck would clear a harmful change for approval.
            stands = proposal.evidence is Proof.REGRESSED
            judged = proposal if stands else replace(proposal, evidence=outcome)
            proposals.put(db, judged, self.user, "tested", trial=trial.id, outcome=outcome)

    def _report(self, trial: Trial) -> Trial:
        if self.progress:
            self.progress(trial)
        return trial


def _turns_left(trial: Trial, tasks: Sequence[Task]) -> list[_Turn]:
    plan, by_digest = trial.plan, {task.digest: task for task in tasks}
    planned = [replace(by_digest[digest], id=task_id) for task_id, digest in plan.tasks]
    done = {(result.pair, result.arm) for result in trial.results}
    return [
        _Turn(pair, arm, planned[index])
        for pair, (index, swap) in enumerate(schedule(len(planned), plan.max_pairs, plan.seed))
        for arm in (reversed(Arm) if swap else Arm)
        if (pair, arm) not in done
    ]
