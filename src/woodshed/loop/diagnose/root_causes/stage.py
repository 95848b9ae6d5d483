"""Finds the failure that an id means, and explains it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from woodshed.core.errors import NotFoundError, WoodshedError
from woodshed.core.graph import Place
from woodshed.core.models import Model
from woodshed.core.root_causes import RootCause
from woodshed.core.runs import Outcome
from woodshed.loop.diagnose.attempts import attempts_of
from woodshed.loop.diagnose.graph.traces import mentions
from woodshed.loop.diagnose.root_causes import rules
from woodshed.loop.diagnose.root_causes.hypothesis import Case, hypothesise
from woodshed.store import events, findings, runs
from woodshed.store.database import Transaction

_MAX_FILES = 3


@dataclass(frozen=True)
class Inquiry:
    case: Case
    files: Sequence[tuple[str, int | None]]
    """Those that the error names, with their lines."""


def open_inquiry(db: Transaction, subject: str) -> Inquiry:
    """For a run, its decisive failure. For a finding, the first of its evidence."""
    try:
        run, event = runs.find(db, subject), None
    except NotFoundError as no_run:
        try:
            seen = findings.find(db, subject).evidence[0]
        except (NotFoundError, IndexError):
            raise NotFoundError(f"{no_run} No finding with evidence has it either.") from None
        run, event = runs.find(db, seen.run), seen.event
    happened = list(events.of_run(db, run.id))
    attempts = attempts_of(happened)
    if event:
        failed = next((each for each in attempts if each.call.id == event and each.failure), None)
    else:
        failed = rules.decisive_failure(attempts)
    if failed is None:
        case = Case(run=run, events=happened)
        if event or run.outcome is not Outcome.FAILURE or not case.suspects:
            raise WoodshedError(f"There is nothing to explain: no call failed in {subject}.")
        return Inquiry(case, ())
    case = Case(
        run=run, events=happened[: failed.index + 1], ruled=rules.explain(run, attempts, failed)
    )
    return Inquiry(case, mentions(failed.call.output or "", run.folder)[-_MAX_FILES:])


def explain(
    inquiry: Inquiry, model: Callable[[], Model] | None, place: Callable[[str], Place | None]
) -> RootCause:
    """The model is opened only where the rules have no more than a guess."""
    ruled = inquiry.case.ruled
    if ruled and (model is None or ruled.confidence >= rules.KNOWN):
        return ruled
    if model is None:
        raise WoodshedError(
            "This run failed without a failing call, so rules cannot explain it. "
            "Name a model with --model, or in WOODSHED_MODEL."
        )
    known = [_about(found, line) for path, line in inquiry.files if (found := place(path))]
    return hypothesise(replace(inquiry.case, code=known), model())


def _about(place: Place, line: int | None) -> str:
    around = [each for each in place.definitions if line and each.line <= line <= each.end_line]
    change = place.last_change
    facts = {
        "the error is in": [
            f"{each.name}({', '.join(each.bases)})" if each.bases else each.name for each in around
        ],
        "imports": place.imports[:4],
        "used by": place.imported_by[:4],
        "last changed": [f"{change.at:%Y-%m-%d} by {change.author}"] if change else [],
        "worked before": [text for each in place.troubles[:2] for text in each.worked[:1]],
    }
    return "; ".join(
        [place.path, *(f"{name} {', '.join(said)}" for name, said in facts.items() if said)]
    )
