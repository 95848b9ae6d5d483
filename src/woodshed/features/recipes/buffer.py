"""Files interactions and feedback. They are stored at once, whenever they come to count."""

import secrets
from collections.abc import Sequence
from statistics import fmean

from msgspec.structs import replace

from woodshed.core.models import Turn
from woodshed.core.records import fingerprint, now
from woodshed.core.runs import Feedback, Judge
from woodshed.core.tasks import Split
from woodshed.core.text import excerpt
from woodshed.core.training import request_digest
from woodshed.features.recipes import dynamics
from woodshed.features.recipes.format import Timing
from woodshed.features.recipes.interactions import Interaction
from woodshed.features.recipes.state import Exchange, Member, RecipeState
from woodshed.features.recipes.tables import interactions

MAX_CHARS = 20_000


def capture(
    state: RecipeState,
    exchange: Exchange,
    member: Member,
    prompt: Sequence[Turn],
    output: str,
    domain: str | None = None,
    rejected: str | None = None,
) -> Interaction:
    interaction = Interaction(
        id=secrets.token_hex(6),
        profile=member.live.name,
        domain=domain or member.role.learning_domain,
        at=now(),
        prompt=tuple(Turn(role=each.role, text=excerpt(each.text, MAX_CHARS)) for each in prompt),
        output=excerpt(output, MAX_CHARS),
        rejected=rejected and excerpt(rejected, MAX_CHARS),
        source=state.run.id,
    )
    with state.services.store.write() as db:
        interactions.put(db, [interaction], state.services.machine.user, "captured")
    exchange.captured[member.name] = interaction.id
    _hold(state, member, interaction)
    return interaction


def attach(
    state: RecipeState,
    interaction_id: str,
    judge: Judge,
    author: str,
    score: float | None,
    comment: str | None = None,
    correction: str | None = None,
) -> Interaction | None:
    """None if there is no such interaction."""
    with state.services.store.write() as db:
        known = interactions.get(db, interaction_id)
        if known is None:
            return None
        feedback = Feedback(
            id=fingerprint(known.id, len(known.feedback), length=16),
            judge=judge,
            name="recipe",
            score=score,
            raw="" if score is None else f"{score:g}",
            at=now(),
            comment=comment and excerpt(comment, 2000),
            author=author,
        )
        given = (*known.feedback, feedback)
        # A person's verdict also replaces whatever a model had put forward.
        earlier = None if judge is Judge.PERSON else known.correction
        known = replace(
            known,
            feedback=given,
            quality=dynamics.quality(state.recipe, given),
            correction=excerpt(correction, MAX_CHARS) if correction else earlier,
            taught=known.taught and judge is not Judge.PERSON,
        )
        interactions.put(db, [known], state.services.machine.user, "judged")
    return known


def everything(state: RecipeState, member: Member, domain: str | None = None) -> list[Interaction]:
    """Without those whose feedback is still held back."""
    with state.services.store.read() as db:
        found = interactions.of_profile(db, member.live.name, domain or member.role.learning_domain)
    return [each for each in found if each.id not in state.held]


def new(state: RecipeState, member: Member, domain: str | None = None) -> list[Interaction]:
    return [each for each in everything(state, member, domain) if not each.taught]


def usable(state: RecipeState, member: Member, found: Sequence[Interaction]) -> list[Interaction]:
    """The latest good reply to each prompt, unless that request is kept for judging."""
    barred = reserved(state, member)
    latest = {each.prompt: each for each in found if each.target}
    return [each for each in latest.values() if request_digest(each.request) not in barred]


def reserved(state: RecipeState, member: Member) -> set[str]:
    judging = (each for each in state.recipe.exercises if each.split is not Split.PRACTICE)
    requests = (*map(member.role.asked, judging), *state.services.reserved)
    # Redacted as interactions are, or a request that holds a secret would slip through.
    return {request_digest(excerpt(each, MAX_CHARS)) for each in requests}


def mean_quality(found: Sequence[Interaction]) -> float | None:
    known = [each.quality for each in found if each.quality is not None]
    return round(fmean(known), 2) if known else None


def _hold(state: RecipeState, member: Member, interaction: Interaction) -> None:
    timing = state.recipe.team_dynamics.learning_dynamics.feedback_timing
    if timing is Timing.IMMEDIATE:
        return
    state.held.add(interaction.id)
    if timing is Timing.BATCH:
        with state.services.store.read() as db:
            own = interactions.of_profile(db, member.live.name, interaction.domain)
        waiting = state.held.intersection(each.id for each in own)
        if len(waiting) >= state.recipe.training.threshold(interaction.domain):
            state.held -= waiting
