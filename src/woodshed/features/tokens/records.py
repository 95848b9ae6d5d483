"""Who may do what through the server."""

import hashlib
from datetime import datetime
from enum import StrEnum

from woodshed.core.records import Record


class Role(StrEnum):
    READ = "read"
    INGEST = "ingest"
    """Sends traces and sees nothing, so an agent can be given it."""
    DECIDE = "decide"
    """Reads, too."""

    @property
    def grants(self) -> frozenset["Role"]:
        return frozenset({self, Role.READ} if self is Role.DECIDE else {self})


class Token(Record, frozen=True, kw_only=True):
    """Its secret is shown once. Only the digest is stored."""

    name: str
    role: Role
    created_at: datetime
    created_by: str
    revoked_at: datetime | None = None
    """The record stays, so that importing an old backup cannot bring the token back."""


def digest_of(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
