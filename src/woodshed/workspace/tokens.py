"""Named tokens, as the API offers them."""

import builtins
import re
import secrets

from msgspec.structs import replace

from woodshed.core import gate
from woodshed.core.errors import NotFoundError, UsageError
from woodshed.core.records import now
from woodshed.core.tokens import Role, Token, digest_of
from woodshed.store import tokens
from woodshed.workspace.context import Context


def new_secret() -> str:
    return secrets.token_hex(20)


class Tokens:
    def __init__(self, context: Context) -> None:
        self._context = context

    def list(self) -> builtins.list[Token]:
        with self._context.store.read() as db:
            return sorted(tokens.valid(db).values(), key=lambda each: each.name.lower())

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
            if any(each.name.lower() == name.lower() for each in tokens.valid(db).values()):
                raise UsageError(
                    f"There is already a token named {name!r}. Revoke it, or pick another name."
                )
            tokens.put(db, digest_of(secret), token, machine.user, "created")
        return token, secret

    def revoke(self, name: str) -> Token:
        """It stops working at once, in open browsers too."""
        with self._context.store.write() as db:
            for digest, token in tokens.valid(db).items():
                if token.name.lower() == name.lower():
                    revoked = replace(token, revoked_at=now())
                    tokens.put(db, digest, revoked, self._context.machine.user, "revoked")
                    return revoked
        raise NotFoundError(f"No token is named {name!r}. `woodshed tokens` lists them.")

    def get(self, digest: str) -> Token | None:
        with self._context.store.read() as db:
            return tokens.get(db, digest)
