"""A form that is sent twice, as by a double click, is acted on once."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable

from starlette.responses import Response

_REMEMBERED = 64


class Repeats:
    def __init__(self) -> None:
        self._answers: dict[Hashable, asyncio.Future[Response]] = {}

    async def once(self, key: Hashable, act: Callable[[], Awaitable[Response]]) -> Response:
        """A repeat gets the answer to the first, and waits for it if need be."""
        if key not in self._answers:
            if len(self._answers) >= _REMEMBERED:
                del self._answers[next(iter(self._answers))]
            self._answers[key] = asyncio.ensure_future(act())
        return await asyncio.shield(self._answers[key])
