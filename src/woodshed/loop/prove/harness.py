"""The regression harness: did a change break a canonical task that the agent could do?

A task that passes costs one run. One that fails is tried again beside a fresh baseline, and is
called broken only if the two differ every time, since agents also fail by chance.
"""

import secrets
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from threading import Event

from msgspec.structs import replace

from woodshed.core.agents import UsageLimitError
from woodshed.core.attempts import Attempt, Ending
from woodshed.core.errors import WoodshedError
from woodshed.core.profiles import Profile
from woodshed.core.proposals import Checks, Proposal
from woodshed.core.records import fingerprint, now
from woodshed.core.regression import Metrics, Replay, Replayed, Standing
from woodshed.core.tasks import Task
from woodshed.core.text import one_line
from woodshed.loop.prove.attempts import Practice, calls_of, tokens_of, with_retries
from woodshed.store import proposals, replays
from woodshed.store.database import Store, Transaction

_REPEATS = 3
"""An unharmed task that passes half the time is called broken once in 128 replays."""


@dataclass(frozen=True, kw_only=True)
class Harness:
    store: Store
    user: str
    practice: Practice
    max_steps: int
    parallel: int = 1

    def replay(
        self,
        baseline: Profile,
        candidate: Profile,
        tasks: Sequence[Task],
        proposal: Proposal | None = None,
    ) -> Replay:
        for profile in (baseline, candidate) if tasks else ():
            self.practice.prepare(profile, tasks)
        pool, stop = ThreadPoolExecutor(self.parallel), Event()
        try:
            found = list(pool.map(lambda task: self._one(baseline, candidate, task, stop), tasks))
        finally:
            stop.set()
            pool.shutdown(wait=False, cancel_futures=True)
        with self.store.write() as db:
            return conclude(db, self.user, candidate, found, proposal)

    def _one(self, baseline: Profile, candidate: Profile, task: Task, stop: Event) -> Replayed:
        def replayed(standing: Standing) -> Replayed:
            return Replayed(task=task.id, digest=task.digest, standing=standing, metrics=latest)

        latest, repeats = self._run(candidate, task, stop), 0
        while not latest.passed:
            if repeats == _REPEATS:
                return replayed(Standing.BROKEN)
            if not self._run(baseline, task, stop).passed:
                return replayed(Standing.UNTELLING)
            latest, repeats = self._run(candidate, task, stop), repeats + 1
        return replayed(Standing.HOLDS)

    def _run(self, profile: Profile, task: Task, stop: Event) -> Metrics:
        if stop.is_set():
            raise WoodshedError("The replay was stopped.")
        attempt, _ = with_retries(
            lambda: self.practice.run(profile, task, max_steps=self.max_steps),
            lambda: not stop.is_set(),
        )
        if attempt.counts:
            return _metrics(attempt)
        message = f"The regression task {task.id} could not run: {one_line(attempt.detail, 300)}"
        if attempt.ending is Ending.LIMITED:
            raise UsageLimitError(message, attempt.retry_after)
        raise WoodshedError(message)


def conclude(
    db: Transaction,
    user: str,
    candidate: Profile,
    found: Sequence[Replayed],
    proposal: Proposal | None,
) -> Replay:
    """Saves the result, and gives it to the gate as the proposal's `regression`."""
    golden = _golden(replays.of_profile(db, candidate.name), candidate)
    replay = Replay(
        id=fingerprint("replay", secrets.token_hex()),
        profile=candidate.name,
        agent=candidate.agent,
        model=candidate.model,
        at=now(),
        tasks=tuple(replace(each, golden=golden.get(each.digest)) for each in found),
        proposal=proposal.id if proposal else None,
    )
    replays.add(db, replay, user)
    if proposal and (latest := proposals.find(db, proposal.id)).digest == proposal.digest:
        # Or another agent, fewer tasks or luck would clear a harmful change for approval.
        stands = latest.regression is Checks.FAILED
        judged = latest if stands else replace(latest, regression=replay.checks)
        proposals.put(db, judged, user, "replayed", checks=replay.checks)
    return replay


def _metrics(attempt: Attempt) -> Metrics:
    return Metrics(
        run=attempt.run,
        passed=attempt.passed,
        calls=calls_of(attempt),
        tokens=tokens_of(attempt),
        seconds=attempt.seconds,
    )


def _golden(earlier: Sequence[Replay], player: Profile) -> dict[str, Metrics]:
    """By task digest. The first pass stays golden, so that a slow slide shows too."""
    return {
        task.digest: task.metrics
        for replay in reversed(earlier)
        if (replay.agent, replay.model) == (player.agent, player.model)
        for task in replay.tasks
        if task.metrics.passed
    }
