"""Trials, as the API offers them: proofs, comparisons and the regression harness."""

import builtins
import dataclasses
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager

from msgspec.structs import replace

from woodshed.context import Context
from woodshed.context.practice import default_agent, open_runner, played_by
from woodshed.core.callbacks import Confirm, say_no
from woodshed.core.errors import WoodshedError
from woodshed.core.profiles import PERSONAL, Profile
from woodshed.core.proposals import Checks, Proof, Proposal
from woodshed.core.regression import Replay
from woodshed.core.tasks import Split, Task
from woodshed.core.trials import Metric, Target, Trial, TrialPlan
from woodshed.features.trials.autonomy import Autonomy
from woodshed.features.trials.consequences import breakage, retire, roll_back, with_note
from woodshed.features.trials.terms import USUAL_TERMS, Terms
from woodshed.loop.prove import planning
from woodshed.loop.prove.attempts import Practice
from woodshed.loop.prove.harness import Harness, conclude
from woodshed.loop.prove.planning import Estimate
from woodshed.loop.prove.stage import Progress, Prover
from woodshed.store import findings, profiles, proposals, replays, trials

Announce = Callable[[Trial, Estimate], None]
OpenPractice = Callable[[Context, Confirm], AbstractContextManager[Practice]]


class Trials:
    """`confirm` gets the agent's and the sandbox's questions. `announce` sees the plan and its
    cost once the sandbox and the login are known to work, before anything is spent, and can raise
    to stop there. `progress` follows every run.
    """

    def __init__(self, context: Context, open_practice: OpenPractice = open_runner) -> None:
        self._context = context
        self._open = open_practice

    def list(self, proposal_id: str | None = None) -> builtins.list[Trial]:
        """Oldest first: one proposal's, or this project's."""
        scope = self._context.scope()
        with self._context.store.read() as db:
            if proposal_id is None:
                return trials.everything(db, scope)
            return trials.of_proposal(db, proposals.find(db, proposal_id).id)

    def get(self, trial_id: str) -> Trial:
        with self._context.store.read() as db:
            return trials.find(db, trial_id)

    def prove(
        self,
        proposal_id: str,
        terms: Terms = USUAL_TERMS,
        *,
        confirm: Confirm = say_no,
        announce: Announce | None = None,
        progress: Progress | None = None,
    ) -> Trial:
        """Tests the profile with a change against the profile without it, or resumes doing so.

        An applied change that turns out to harm is rolled back. For one that is no longer
        needed, a proposal to retire it is drafted.
        """
        terms = self._continued(proposal_id, terms)
        proposal, baseline, candidate = self._arms(proposal_id, terms)
        tasks = terms.tasks
        if tasks is None:
            tasks = planning.held_out(self._checked(), proposal.finding)
        with self._context.store.read() as db:
            finding = findings.find(db, proposal.finding) if proposal.finding else None
            tasks = planning.judges(db, proposal, tasks)
        aim = planning.aim(finding, terms.metric, proposal.change.kind)
        plan = self._plan(baseline, candidate, tasks, terms, aim)
        trial = planning.new_trial(proposal.title, self._context.projects()[0], plan, proposal)
        canonical = self._regression_tasks(terms) if terms.regression else ()
        with self._open(self._context, confirm) as practice:
            login = practice.prepare(candidate, tasks)
            trial = self._announce(trial, terms, announce, login, len(canonical))
            trial = self._run(practice, trial, tasks, terms, progress)
            if trial.verdict is None or trial.verdict.outcome is Proof.INVALID:
                return trial
            if trial.verdict.outcome is Proof.REGRESSED:
                why = f"trial {trial.id} confirmed a regression"
                return with_note(self._context, trial, roll_back(self._context, proposal, why))
            if terms.regression:
                try:
                    harness = self._harness(practice, terms)
                    replay = harness.replay(baseline, candidate, canonical, proposal)
                except WoodshedError as error:
                    again = f"woodshed prove {proposal.id} --regression-only"
                    return with_note(
                        self._context, trial, f"{error} Try those again with `{again}`."
                    )
                if replay.checks is Checks.FAILED:
                    return with_note(
                        self._context, trial, roll_back(self._context, proposal, breakage(replay))
                    )
        admitted = Autonomy(self._context).admit(proposal.id)
        return with_note(
            self._context,
            trial,
            planning.standing_failure(proposal)
            or admitted
            or retire(self._context, proposal, trial),
        )

    def compare(
        self,
        name: str,
        baseline: Profile,
        candidate: Profile,
        terms: Terms = USUAL_TERMS,
        *,
        confirm: Confirm = say_no,
        announce: Announce | None = None,
        progress: Progress | None = None,
    ) -> Trial:
        """Any two profiles, saved or not. Trials of one name count as tries at one question."""
        tasks = planning.held_out(self._checked(), None) if terms.tasks is None else terms.tasks
        baseline, candidate = self._with_agent(baseline, terms), self._with_agent(candidate, terms)
        plan = self._plan(baseline, candidate, tasks, terms, planning.aim(None, terms.metric))
        trial = planning.new_trial(name, self._context.projects()[0], plan)
        with self._open(self._context, confirm) as practice:
            trial = self._announce(trial, terms, announce, practice.prepare(candidate, tasks), 0)
            return self._run(practice, trial, tasks, terms, progress)

    def replay(
        self, proposal_id: str, terms: Terms = USUAL_TERMS, *, confirm: Confirm = say_no
    ) -> Replay:
        """The regression tasks alone. An applied change that breaks one is rolled back."""
        tasks, store = self._regression_tasks(terms), self._context.store
        if not tasks:  # Saying so takes no agent and no sandbox.
            with store.write() as db:
                proposal = proposals.find(db, proposal_id)
                profile = planning.arms(db, proposal)[1]
                return conclude(db, self._context.machine.user, profile, [], proposal)
        proposal, baseline, candidate = self._arms(proposal_id, terms)
        with self._open(self._context, confirm) as practice:
            replay = self._harness(practice, terms).replay(baseline, candidate, tasks, proposal)
        if replay.checks is Checks.FAILED:
            roll_back(self._context, proposal, breakage(replay))
        return replay

    def last_replay(self, proposal_id: str) -> Replay | None:
        with self._context.store.read() as db:
            return replays.last_of(db, proposals.find(db, proposal_id).id)

    def _arms(self, proposal_id: str, terms: Terms) -> tuple[Proposal, Profile, Profile]:
        """A client reads the personal profile and the project's together, so both arms get both."""
        here = self._context.projects()
        with self._context.store.read() as db:
            proposal = proposals.find(db, proposal_id)
            arms = planning.arms(db, proposal)
            other = profiles.live(db, here[0] if arms[0].name == PERSONAL else PERSONAL)
        shared = () if arms[0].agent else other.components
        meant_for = proposal.change.component.agents
        baseline, candidate = (
            self._with_agent(
                replace(each, components=(*shared, *each.components)), terms, meant_for
            )
            for each in arms
        )
        planning.check_reach(proposal, candidate)
        return proposal, baseline, candidate

    def _with_agent(self, profile: Profile, terms: Terms, meant_for: Sequence[str] = ()) -> Profile:
        """Gives a profile the agent that plays it."""
        named = terms.agent or profile.agent or next(iter(meant_for), None)
        agent = named or default_agent(self._context)
        return played_by(profile, agent, terms.model, self._context.machine)

    def _continued(self, proposal_id: str, terms: Terms) -> Terms:
        """What is left unsaid comes from the unfinished trial, so that a bare `prove` resumes."""
        plan = next((each.plan for each in self.list(proposal_id) if each.unfinished), None)
        if plan is None or terms.agent:
            return terms
        return dataclasses.replace(
            terms,
            agent=plan.candidate.command or plan.candidate.agent,
            model=terms.model or plan.candidate.model,
            metric=terms.metric or plan.metric,
        )

    def _plan(
        self,
        baseline: Profile,
        candidate: Profile,
        tasks: Sequence[Task],
        terms: Terms,
        aim: tuple[Metric, Target | None],
    ) -> TrialPlan:
        usual_runs = self._context.settings.proof.max_runs
        return TrialPlan(
            baseline=baseline,
            candidate=candidate,
            tasks=planning.frozen(tasks),
            max_runs=usual_runs if terms.max_runs is None else terms.max_runs,
            seed=planning.new_seed() if terms.seed is None else terms.seed,
            metric=aim[0],
            target=aim[1],
            max_steps=terms.max_steps,
        )

    def _announce(
        self,
        trial: Trial,
        terms: Terms,
        announce: Announce | None,
        login: str | None,
        regression_tasks: int,
    ) -> Trial:
        with self._context.store.read() as db:
            trial = planning.resumed_or_counted(
                db, trial, any_seed=terms.seed is None, any_budget=terms.max_runs is None
            )
            estimate = planning.estimate(db, trial, self._parallel(terms)) if announce else None
        if announce and estimate:
            announce(trial, replace(estimate, regression_tasks=regression_tasks, login=login))
        return trial

    def _run(
        self,
        practice: Practice,
        trial: Trial,
        tasks: Sequence[Task],
        terms: Terms,
        progress: Progress | None,
    ) -> Trial:
        detectors = self._context.detectors if trial.plan.target else []
        prover = Prover(
            store=self._context.store,
            user=self._context.machine.user,
            practice=practice,
            detectors={each.name: each for each in detectors},
            parallel=self._parallel(terms),
            progress=progress,
        )
        return prover.run(trial, tasks, wait_out_limits=terms.wait)

    def _harness(self, practice: Practice, terms: Terms) -> Harness:
        return Harness(
            store=self._context.store,
            user=self._context.machine.user,
            practice=practice,
            max_steps=self._context.settings.proof.regression_steps,
            parallel=self._parallel(terms),
        )

    def _parallel(self, terms: Terms) -> int:
        return terms.parallel or self._context.settings.proof.parallel

    def _checked(self, split: Split | None = None) -> builtins.list[Task]:
        return self._context.library.checked(split)

    def _regression_tasks(self, terms: Terms) -> Sequence[Task]:
        given = terms.regression_tasks
        return self._checked(Split.REGRESSION) if given is None else given
