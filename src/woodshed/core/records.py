"""What all records share: their base class, their ids and their clock."""

import hashlib
from datetime import UTC, datetime

import msgspec

_encode = msgspec.json.Encoder(order="sorted").encode


class Record(msgspec.Struct, frozen=True, kw_only=True):
    """An immutable value that can be stored and printed as JSON."""


def fingerprint(*parts: object, length: int = 12) -> str:
    """A stable id. The parts are encoded apart, so ("a:b", "c") is not ("a", "b:c")."""
    return hashlib.blake2b(_encode(parts), digest_size=length // 2).hexdigest()


def now() -> datetime:
    return datetime.now(UTC)


def parse_time(value: object) -> datetime | None:
    """An ISO 8601 time in UTC, or None. A time without a zone is taken as UTC."""
    if not isinstance(value, str):
        return None
    try:
        parsed = datetime.fromisoformat(value)
        if parsed.tzinfo is UTC:
            return parsed
        return parsed.astimezone(UTC) if parsed.tzinfo else parsed.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None
