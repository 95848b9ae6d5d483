"""The example buffer, as the API offers it."""

import builtins
from collections.abc import Iterator
from itertools import groupby
from statistics import fmean

from woodshed.context import Context
from woodshed.core.errors import UsageError
from woodshed.core.events import Actor, Message
from woodshed.core.models import Turn
from woodshed.core.records import fingerprint, now
from woodshed.core.reflection import RATING
from woodshed.core.runs import Outcome, Run
from woodshed.features.profiles.api import Profiles
from woodshed.features.recipes.interactions import DEFAULT_THRESHOLD, GOOD, Buffer, Interaction
from woodshed.features.recipes.tables import interactions, recipe_runs
from woodshed.store import events, feedback, runs
from woodshed.store.database import Transaction

FIELD_DOMAIN = "field"


class Examples:
    def __init__(self, context: Context) -> None:
        self._context = context

    def list(
        self, profile: str | None = None, domain: str | None = None
    ) -> builtins.list[Interaction]:
        """Oldest first within a profile. Without a name, those of every profile."""
        named = [Profiles(self._context).get(profile).name] if profile else None
        with self._context.store.read() as db:
            names = named or interactions.profile_names(db)
            return [each for name in names for each in interactions.of_profile(db, name, domain)]

    def buffers(
        self, profile: str | None = None, domain: str | None = None
    ) -> builtins.list[Buffer]:
        """The threshold is that of the latest recipe to use the buffer."""
        with self._context.store.read() as db:
            roles = [role for run in recipe_runs.everything(db) for role in run.roles]
        thresholds = {(each.profile, each.domain): each.threshold for each in roles}
        found = sorted(self.list(profile, domain), key=_buffer_of)
        return [
            Buffer(
                profile=key[0],
                domain=key[1],
                examples=len(held := [*group]),
                new=sum(not each.taught for each in held),
                usable=sum(each.target is not None for each in held),
                threshold=thresholds.get(key, DEFAULT_THRESHOLD),
            )
            for key, group in groupby(found, _buffer_of)
        ]

    def add_runs(self, profile: str | None, domain: str | None = None) -> int:
        """Files the good field runs of this project, each once. Returns how many were new."""
        if profile is None:
            raise UsageError("Name the profile whose buffer the runs should join.")
        name, store = Profiles(self._context).get(profile).name, self._context.store
        with store.read() as db:
            if domain is None:
                roles = (role for run in recipe_runs.everything(db) for role in run.roles)
                domain = {each.profile: each.domain for each in roles}.get(name, FIELD_DOMAIN)
            found = (
                each
                for run in runs.field(db, self._context.scope())
                for each in _from_run(db, run, name, domain)
            )
            new = [each for each in found if interactions.get(db, each.id) is None]
        with store.write() as db:
            interactions.put(db, new, self._context.machine.user, "added")
        return len(new)


def _buffer_of(interaction: Interaction) -> tuple[str, str]:
    return interaction.profile, interaction.domain


def _from_run(db: Transaction, run: Run, profile: str, domain: str) -> Iterator[Interaction]:
    """Its last request, with the closing reply to it."""
    given = feedback.of_run(db, run.id)
    ratings = [each for each in given if each.name == RATING]
    scores = [each.score for each in ratings if each.score is not None]
    quality = fmean(scores) if scores else float(run.outcome is Outcome.SUCCESS)
    if quality < GOOD:
        return
    request = exchange = None
    for event in events.of_run(db, run.id):
        if isinstance(event, Message) and event.text.strip():
            if event.actor is Actor.USER:
                request = event.text
            elif event.actor is Actor.AGENT and request:
                exchange = request, event.text
    if exchange:
        yield Interaction(
            id=fingerprint("interaction", profile, domain, run.id),
            profile=profile,
            domain=domain,
            at=run.ended_at or now(),
            prompt=(Turn(text=exchange[0]),),
            output=exchange[1],
            source=run.id,
            feedback=tuple(ratings),
            quality=quality,
        )
