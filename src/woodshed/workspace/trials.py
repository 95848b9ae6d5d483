"""Sends each proposal to the tasks that can judge it."""

from woodshed.core.callbacks import Confirm, say_no
from woodshed.core.regression import Replay
from woodshed.core.trials import Trial
from woodshed.features.recipes.tables import recipe_runs
from woodshed.features.trials import api
from woodshed.features.trials.terms import USUAL_TERMS, Terms
from woodshed.loop.prove.stage import Progress
from woodshed.store import proposals


class Trials(api.Trials):
    """What a recipe taught is judged on its exercises, unless an agent or tasks are named."""

    def prove(
        self,
        proposal_id: str,
        terms: Terms = USUAL_TERMS,
        *,
        confirm: Confirm = say_no,
        announce: api.Announce | None = None,
        progress: Progress | None = None,
    ) -> Trial:
        trials, terms = self._judges(proposal_id, terms)
        return trials.prove(
            proposal_id, terms, confirm=confirm, announce=announce, progress=progress
        )

    def replay(
        self, proposal_id: str, terms: Terms = USUAL_TERMS, *, confirm: Confirm = say_no
    ) -> Replay:
        trials, terms = self._judges(proposal_id, terms)
        return trials.replay(proposal_id, terms, confirm=confirm)

    def _judges(self, proposal_id: str, terms: Terms) -> tuple[api.Trials, Terms]:
        if not terms.agent and terms.tasks is None and terms.regression_tasks is None:
            with self._context.store.read() as db:
                key = proposals.find(db, proposal_id).id
                run = recipe_runs.of_proposal(db, key)
            if run:
                from woodshed.features.recipes.api import own_trials

                return own_trials(self._context, run, key, terms)
        return api.Trials(self._context, self._open), terms
