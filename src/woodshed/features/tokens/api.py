"""Named tokens, as the API offers them."""

import builtins
import re
import secrets

from msgspec.structs import replace

from woodshed.context import Context
from woodshed.core import gate
from woodshed.core.errors import NotFoundError, UsageError
from woodshed.core.records import now
from woodshed.features.tokens import tables
from woodshed.features.tokens.records import Role, Token, digest_of


def new_secret() -> str:
    return secrets.token_hex(20)


class Tokens:
    def __init__(self, context: Context) -> None:
        self._context = context

    def list(self) -> builtins.list[Token]:
        with self._context.store.read() as db:
            return sorted(tables.valid(db).values(), key=lambda each: each.name.lower())

    def create(self, name: str, role: Role) -> tuple[Token, str]:
        """The token and its secret. The journal gives `name` for all that is done with it."""
        machine = self._context.machine
        if role is Role.DECIDE:
            gate.require_person(machine.environment)
        if not re.fullmatch(r"\w[\w .@+-]{0,63}", name) or name != name.strip():
            raise UsageError(
                f"{name!r} cannot name a token. Use up to 64 letters, digits, spaces and `._@+-`."
            )
        token = Token(name=name, role=role, created_at=now(), created_by=machine.user)
        secret = new_secret()
        with self._context.store.write() as db:
            if any(each.name.lower() == name.lower() for each in tables.valid(db).values()):
                raise UsageError(
                    f"There is already a token named {name!r}. Revoke it, or pick another name."
                )
            tables.put(db, digest_of(secret), token, machine.user, "created")
        return token, secret

    def revoke(self, name: str) -> Token:
        """It stops working at once, in open browsers too."""
        with self._context.store.write() as db:
            for digest, token in tables.valid(db).items():
                if token.name.lower() == name.lower():
                    revoked = replace(token, revoked_at=now())
                    tables.put(db, digest, revoked, self._context.machine.user, "revoked")
                    return revoked
        raise NotFoundError(f"No token is named {name!r}. `woodshed tokens` lists them.")

    def get(self, digest: str) -> Token | None:
        with self._context.store.read() as db:
            return tables.get(db, digest)
