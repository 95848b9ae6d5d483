"""Root causes, as the API offers them."""

from woodshed.context import Context
from woodshed.context.models import configured_model, open_model
from woodshed.core.graph import Place
from woodshed.core.models import Backend, Model
from woodshed.core.proposals import Proposal
from woodshed.core.records import Record
from woodshed.core.root_causes import RootCause
from woodshed.loop.diagnose.graph import traces
from woodshed.loop.diagnose.graph.index import index
from woodshed.loop.diagnose.graph.query import GraphQuery
from woodshed.loop.diagnose.root_causes import stage
from woodshed.loop.propose.drafters.plan import draft_for_cause
from woodshed.store import proposals, root_causes


class Explanation(Record, frozen=True, kw_only=True):
    cause: RootCause
    proposal: Proposal | None = None
    """The refinement of a live plan that has the step which failed."""


def explain(context: Context, subject: str, model: str | Backend | None = None) -> Explanation:
    """Explains a run or a finding: by rule, else with the named or configured model."""
    with context.store.read() as db:
        inquiry = stage.open_inquiry(db, subject)
    run, user = inquiry.case.run, context.machine.user

    def opened() -> Model:
        return open_model(context, model, purpose="root-cause", subject=run.id)

    def place(mentioned: str) -> Place | None:
        if run.project not in context.projects() or not (context.root / ".git").exists():
            return None
        index(context.store, context.checkout, user)
        traces.catch_up(context.store, (run.project,))
        with context.store.read() as db:
            query = GraphQuery(db, context.checkout.project, (run.project,))
            path = query.structure.locate(mentioned)
            return query.place(path) if path else None

    cause = stage.explain(inquiry, opened if model or configured_model(context) else None, place)
    with context.store.write() as db:
        root_causes.put(db, cause, user)
        draft = draft_for_cause(db, cause)
        known = next(
            (each for each in proposals.everything(db) if draft and each.digest == draft.digest),
            None,
        )
        if draft and not known:
            proposals.queue(db, draft, user)
    return Explanation(cause=cause, proposal=known or draft)
