"""Agents' requests for practice, as the API offers them."""

import builtins
from collections.abc import Sequence

from msgspec.structs import replace

from woodshed.context import Context
from woodshed.core.errors import NotFoundError, RefusedError, UsageError
from woodshed.core.records import fingerprint, now
from woodshed.core.tasks import Split, Task, has_tag
from woodshed.core.text import excerpt, one_line
from woodshed.features.practice_requests import tables
from woodshed.features.practice_requests.records import PracticeRequest, RequestStatus
from woodshed.integrations.tasks.library import Library

_MAX_OPEN = 20


class PracticeRequests:
    def __init__(self, context: Context) -> None:
        self._context = context

    def list(self, profile: str | None = None) -> builtins.list[PracticeRequest]:
        """This project's, oldest first."""
        projects = self._context.projects()
        with self._context.store.read() as db:
            found = tables.everything(db, projects)
        return [each for each in found if profile in (None, each.profile)]

    def create(
        self, profile: str, goal: str, tag: str | None = None, *, by: str
    ) -> PracticeRequest:
        """Asking again for what is still open changes nothing."""
        goal, tag = one_line(excerpt(goal, 2000)), one_line(excerpt(tag or "", 100)) or None
        if not goal:
            raise UsageError("`goal` must say what to get better at.")
        project, at = self._context.projects()[0], now()
        with self._context.store.write() as db:
            known = tables.everything(db, (project,))
            waiting = [e for e in known if e.profile == profile and e.status is RequestStatus.OPEN]
            if twin := next((e for e in waiting if (e.goal, e.tag) == (goal, tag)), None):
                return twin
            if len(waiting) >= _MAX_OPEN:
                raise RefusedError(f"{_MAX_OPEN} requests are open already. Complete one first.")
            key = fingerprint("practice request", profile, goal, at)
            request = PracticeRequest(
                id=key, profile=profile, project=project, goal=goal, tag=tag, created_at=at
            )
            tables.put(db, request, by, "created")
        return request

    def tasks_for(self, request: PracticeRequest) -> builtins.list[Task]:
        """Checked practice tasks only: an agent never chooses to see the ones that judge it."""
        tasks = Library(self._context.root).checked(Split.PRACTICE)
        return [each for each in tasks if not request.tag or has_tag(each.tags, request.tag)]

    def complete(
        self,
        request_id: str,
        result: str = "",
        *,
        by: str,
        runs: Sequence[str] = (),
        profile: str | None = None,
    ) -> PracticeRequest:
        """Completing it twice keeps the first result. With `profile`, it must be that one's."""
        with self._context.store.write() as db:
            found = [
                each
                for each in tables.everything(db)
                if request_id and each.id.startswith(request_id) and profile in (None, each.profile)
            ]
            if len(found) != 1:
                raise NotFoundError(f"No one practice request has the id {request_id!r}.")
            if found[0].status is RequestStatus.COMPLETED:
                return found[0]
            done = replace(
                found[0],
                status=RequestStatus.COMPLETED,
                result=excerpt(result, 2000) or None,
                runs=tuple(runs),
                completed_by=by,
                completed_at=now(),
            )
            tables.put(db, done, by, "completed")
        return done
