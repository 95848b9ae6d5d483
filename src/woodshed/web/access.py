"""Tells who is calling, from a bearer token or from the cookie that one was exchanged for."""

import hmac
from dataclasses import dataclass

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from woodshed.context import Context
from woodshed.features.tokens.api import Tokens, new_secret
from woodshed.features.tokens.records import Role, digest_of

_MAX_SESSIONS = 10_000
_CHALLENGE = {"WWW-Authenticate": "Bearer"}


@dataclass(frozen=True)
class Visitor:
    name: str
    roles: frozenset[Role]

    def require(self, role: Role) -> None:
        if role not in self.roles:
            raise HTTPException(403, f"This needs the role `{role}`, which your token lacks.")


class Access:
    """The owner's token and all sessions live in memory only, and end with the server."""

    def __init__(self, context: Context, port: int, public_origin: str | None) -> None:
        self.secret = new_secret()
        self._owner = Visitor(context.machine.user, frozenset(Role))
        self._tokens = Tokens(context)
        self._sessions: dict[str, str] = {}
        self._public_origin = public_origin
        self.cookie = f"woodshed-{port}"
        """Browsers share cookies among the ports of a host."""

    def admit(self, request: Request, role: Role) -> Visitor:
        scheme, _, secret = request.headers.get("authorization", "").partition(" ")
        bearer = scheme.lower() == "bearer"
        session = self._sessions.get(request.cookies.get(self.cookie, ""))
        visitor = self._holder(digest_of(secret.strip()) if bearer else session)
        if visitor is None:
            raise HTTPException(401, "This needs a valid token.", _CHALLENGE)
        visitor.require(role)
        if role is Role.DECIDE and bearer:
            raise HTTPException(403, "Only a person can decide, in the dashboard or a terminal.")
        if request.method == "POST" and not bearer and "origin" not in request.headers:
            raise HTTPException(403, "A change must come from one of the dashboard's own pages.")
        return visitor

    def sign_in(self, request: Request, secret: str, response: Response) -> None:
        digest = digest_of(secret.strip())
        if (visitor := self._holder(digest)) is None:
            message = "That token is wrong, revoked, or from an earlier start of the server."
            raise HTTPException(401, message, _CHALLENGE)
        visitor.require(Role.READ)
        if len(self._sessions) >= _MAX_SESSIONS:
            self._sessions.pop(next(iter(self._sessions)), None)
        self._sessions[session := new_secret()] = digest
        secure = self._public_origin == f"https://{request.headers['host'].lower()}"
        response.set_cookie(self.cookie, session, httponly=True, samesite="lax", secure=secure)

    def sign_out(self, request: Request, response: Response) -> None:
        self._sessions.pop(request.cookies.get(self.cookie, ""), None)
        response.delete_cookie(self.cookie)

    def _holder(self, digest: str | None) -> Visitor | None:
        if digest is None:
            return None
        if hmac.compare_digest(digest, digest_of(self.secret)):
            return self._owner
        token = self._tokens.get(digest)
        return Visitor(token.name, token.role.grants) if token else None
