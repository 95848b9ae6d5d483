"""Gives each role its model and its profile."""

import re
from collections.abc import Mapping

from woodshed.core.errors import UsageError
from woodshed.core.profiles import Profile
from woodshed.core.records import fingerprint
from woodshed.features.recipes.format import Recipe
from woodshed.features.recipes.state import Member
from woodshed.integrations.models.adapters import base_of
from woodshed.store import profiles
from woodshed.store.database import Transaction

EVERY_ROLE = "*"


def models_of(recipe: Recipe, chosen: Mapping[str, str], usual: str | None) -> dict[str, str]:
    """By role. One that learns stays local unless told otherwise, so that it can be trained."""
    if unknown := set(chosen) - {EVERY_ROLE, *recipe.roles}:
        raise UsageError(f"{min(unknown)!r} is none of the roles: {', '.join(recipe.roles)}.")
    return {
        name: chosen.get(name)
        or chosen.get(EVERY_ROLE)
        or role.model
        or (None if role.is_learner else usual)
        or "local"
        for name, role in recipe.roles.items()
    }


def stem(recipe: Recipe) -> str:
    """Starts the names of its profiles."""
    return re.sub(r"[^\w.+-]+", "-", recipe.unique_id)[:40]


def members_of(
    db: Transaction, recipe: Recipe, models: Mapping[str, str], user: str
) -> dict[str, Member]:
    """Makes the profiles that learners lack. What one model has learned does not fit another."""
    members = {}
    for name, role in recipe.roles.items():
        base = base_of(models[name])
        model = f"local:{base}" if base and role.is_learner else models[name]
        live = profiles.live(db, role.profile or f"{stem(recipe)}.{name}")
        if live.version and live.model != model and role.is_learner:
            if role.profile:
                played = f"{live.agent or 'your clients'} with {live.model or 'no fixed model'}"
                raise UsageError(f"The profile {live.name} is for {played}, and not for {model}.")
            live = profiles.live(db, f"{live.name}-{fingerprint(model, length=6)}")
        if not live.version:
            live = Profile(
                name=live.name, version=1, agent="builtin", model=model, reason="created"
            )
            if role.is_learner:
                profiles.add(db, live, user)
        members[name] = Member(name=name, role=role, model=model, live=live, candidate=live)
    return members
