"""Every version of every profile. A version is never changed."""

from msgspec.structs import replace
from sqlalchemy import Column, Connection, Integer, Table, Text, select

from woodshed.core.profiles import Profile
from woodshed.core.records import now
from woodshed.store import journal
from woodshed.store.schema import body_column, encode, load, metadata

table = Table(
    "profiles",
    metadata,
    Column("name", Text, primary_key=True),
    Column("version", Integer, primary_key=True),
    body_column(),
)


def add(db: Connection, profile: Profile, actor: str) -> None:
    body = encode(replace(profile, created_at=now()))
    db.execute(table.insert(), {"name": profile.name, "version": profile.version, "body": body})
    details = {"version": profile.version, "digest": profile.digest, "proposal": profile.proposal}
    journal.add(db, actor, "profile.saved", profile.name, **details)


def live(db: Connection, name: str) -> Profile:
    query = select(table.c.body).where(table.c.name == name).order_by(table.c.version.desc())
    found = load(db, query.limit(1), Profile)
    return found[0] if found else Profile(name=name)


def history(db: Connection, name: str) -> list[Profile]:
    query = select(table.c.body).where(table.c.name == name).order_by(table.c.version)
    return load(db, query, Profile)


def names(db: Connection) -> list[str]:
    return sorted(db.scalars(select(table.c.name).distinct()))


def stamp(db: Connection, name: str) -> str:
    """Changes with the live version, and costs the same for a profile of any size."""
    entries = journal.table.c
    saved = select(entries.body).where(entries.subject == name, entries.action == "profile.saved")
    return db.scalar(saved.order_by(entries.number.desc()).limit(1)) or ""
