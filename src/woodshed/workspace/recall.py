"""What an agent has learned, as far as it bears on one request."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

from woodshed.context import Context
from woodshed.core.components import Component
from woodshed.core.errors import UsageError
from woodshed.core.profiles import Profile
from woodshed.core.recall import Memory, memories_of, past_failures, ranked, terms_of
from woodshed.store import findings, profiles
from woodshed.store.database import Transaction
from woodshed.store.recall import Found, RecallIndex


class Recall:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._index = RecallIndex(context.store.folder)

    def search(
        self, query: str, sources: Sequence[str | Profile], *, failures: bool = True
    ) -> list[Memory]:
        """Best first. A source is the name of a live profile, or a version that is at hand."""
        if not query.strip():
            raise UsageError("`query` is empty. Give the request, or the path of a file.")
        terms = terms_of(query.replace(str(self._context.root), ""))
        at_hand = [m for each in sources if isinstance(each, Profile) for m in _memories(each)]
        projects = self._context.projects() if failures else ()
        with self._context.store.read() as db:
            at_hand += past_failures(findings.current(db, projects)) if failures else []
            found = self._look_up(db, sources, terms)
        holders = Counter(term for each in at_hand for term in each.terms & terms)
        return ranked(
            terms,
            [*at_hand, *(memory for each in found for memory in each.memories)],
            sum((each.holders for each in found), holders),
            len(at_hand) + sum(each.total for each in found),
        )

    def catch_up(self, sources: Sequence[str | Profile]) -> None:
        """Indexes what has changed, so that the next search need not."""
        with self._context.store.read() as db:
            self._look_up(db, sources, frozenset())

    def close(self) -> None:
        self._index.close()

    def _look_up(
        self, db: Transaction, sources: Sequence[str | Profile], terms: frozenset[str]
    ) -> list[Found]:
        return [
            self._index.search(name, profiles.stamp(db, name), partial(_live, db, name), terms)
            for name in sources
            if isinstance(name, str)
        ]


def _memories(profile: Profile) -> list[Memory]:
    return [memory for each in profile.components for memory in memories_of(each)]


def _live(db: Transaction, name: str) -> tuple[Component, ...]:
    return profiles.live(db, name).components
