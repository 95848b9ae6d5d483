"""Watches one checkout for reasons to queue a job. Any number of workers may watch the same."""

import dataclasses
import glob
import logging
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

from woodshed.context import Context
from woodshed.core.components import ComponentKind
from woodshed.core.errors import StoreError, WoodshedError
from woodshed.core.proposals import Checks, ProposalStatus
from woodshed.core.records import fingerprint, now
from woodshed.core.tasks import Split
from woodshed.features.jobs import cron, submission, triggers
from woodshed.features.jobs.notices import notify
from woodshed.features.jobs.records import Job
from woodshed.features.jobs.trigger_format import Trigger
from woodshed.features.practice_requests.api import PracticeRequests
from woodshed.features.practice_requests.records import RequestStatus
from woodshed.features.trials.monitoring import watches
from woodshed.integrations.tasks.library import Library
from woodshed.store import journal, key_values, proposals, runs, trials
from woodshed.store.journal import Entry

_log = logging.getLogger(__name__)
_ALARM_PRIORITY = 10
_JUST_APPLIED = timedelta(days=1)
_ENTRIES_AT_A_TIME = 5000


class Watcher:
    def __init__(self, context: Context) -> None:
        self._context = context
        self.triggers = triggers.load(context.root)
        self._machine = submission.machine_id(context.store)
        self._files: dict[str, str] = {}
        self._runs_monitored = self._entries_seen = 0
        self._complaint = ""

    def look(self) -> list[Job]:
        """The jobs that were queued just now."""
        # A new context, so that edits to the settings are seen.
        context = self._context = dataclasses.replace(self._context, everywhere=False)
        try:
            self.triggers, self._complaint = triggers.load(context.root), ""
        except WoodshedError as error:
            if str(error) != self._complaint:
                _log.warning("%s The triggers from before this edit stay in force.", error)
            self._complaint = str(error)
        projects = context.projects()
        found = [self._check(each, projects) for each in self.triggers if each.causes]
        found += [*self._requests(), *self._alarms(projects), *self._replays(projects)]
        return [job for job in found if job]

    def _check(self, trigger: Trigger, projects: tuple[str, ...]) -> Job | None:
        if trigger.secret_env is not None:
            return None
        cause = trigger.cron, trigger.timezone, trigger.files, trigger.event
        place = (self._machine, str(self._context.root)) if trigger.files else None
        key = f"trigger-{fingerprint(self._context.checkout.project, trigger.name, cause, place)}"
        cursor = self._cursor(key)
        if trigger.cron:
            moved, fires = _by_clock(trigger.cron, trigger.timezone, cursor)
        elif trigger.files:
            moved, fires = self._by_files(key, trigger.files, cursor)
        elif trigger.event == triggers.RUN_OBSERVED:
            moved, fires = self._by_runs(trigger, projects, cursor)
        else:
            moved, fires = self._by_events(trigger, projects, cursor)
        if moved == cursor:
            return None
        make = partial(triggers.job_of, self._context, trigger) if fires else None
        return self._move(key, cursor, moved, make, f"The trigger {trigger.name}")

    def _by_files(
        self, key: str, patterns: tuple[str, ...], cursor: str | None
    ) -> tuple[str, bool]:
        """It waits until two looks agree, so that a checkout of many files fires once."""
        before = self._files.get(key)
        state = self._files[key] = fingerprint(sorted(set(_stats(self._context.root, patterns))))
        if cursor is None:
            return state, False
        return (state, True) if state == before else (cursor, False)

    def _by_runs(
        self, trigger: Trigger, projects: tuple[str, ...], cursor: str | None
    ) -> tuple[str, bool]:
        with self._context.store.read() as db:
            total = runs.count_field(db, projects)
        if cursor is None or total < int(cursor):
            return str(total), False
        return (str(total), True) if total - int(cursor) >= trigger.every else (cursor, False)

    def _by_events(
        self, trigger: Trigger, projects: tuple[str, ...], cursor: str | None
    ) -> tuple[str, bool]:
        with self._context.store.read() as db:
            newest = journal.length(db)
            last, heard = map(int, cursor.split()) if cursor else (newest, 0)
            last = min(last, newest)  # An imported cursor counted in another journal.
            entries = journal.after(db, last, _ENTRIES_AT_A_TIME)
        heard += sum(_concerns(trigger, entry, projects) for _, entry in entries)
        last = entries[-1][0] if entries else last
        return f"{last} {heard % trigger.every}", heard >= trigger.every

    def _requests(self) -> Iterator[Job | None]:
        for asked in PracticeRequests(self._context).list():
            key = f"request-{asked.id}"
            if asked.status is RequestStatus.OPEN and not self._cursor(key):
                request = {"profile": asked.profile, "tag": asked.tag, "asked": asked.id}
                make = partial(submission.prepare, self._context, "practice", request, here=True)
                yield self._move(key, None, "seen", make, f"{asked.profile}'s request for practice")

    def _alarms(self, projects: tuple[str, ...]) -> Iterator[Job | None]:
        """One trial for each alarm. Only new runs can raise one."""
        context = self._context
        with context.store.read() as db:
            total = runs.count_field(db, projects)
            drafted = proposals.everything(db, projects) if total != self._runs_monitored else []
        for watch in watches(context, drafted):
            with context.store.read() as db:
                ended = sum(not each.unfinished for each in trials.of_proposal(db, watch.proposal))
            key = f"alarm-{fingerprint(watch.proposal, watch.applied_at, ended, self._machine)}"
            if watch.alarm and not self._cursor(key):
                request = {"proposal": watch.proposal}
                make = partial(submission.prepare, context, "trial", request, _ALARM_PRIORITY)
                yield self._move(key, None, "seen", make, f"The alarm about {watch.proposal[:8]}")
        self._runs_monitored = total

    def _replays(self, projects: tuple[str, ...]) -> Iterator[Job | None]:
        """A lesson that has just gone live without the regression tasks faces them now."""
        with self._context.store.read() as db:
            newest = journal.length(db)
            known = proposals.everything(db, projects) if newest != self._entries_seen else []
        self._entries_seen = newest
        for each in known:
            if each.status is not ProposalStatus.APPLIED or each.regression is not Checks.NOT_RUN:
                continue
            recent = each.applied_at is not None and now() - each.applied_at < _JUST_APPLIED
            key = f"replay-{fingerprint(each.id, each.applied_at)}"
            due = recent and each.change.kind is ComponentKind.LESSON and not self._cursor(key)
            if due and Library(self._context.root).checked(Split.REGRESSION):
                request = {"proposal": each.id, "regression_only": True}
                make = partial(submission.prepare, self._context, "trial", request)
                yield self._move(key, None, "seen", make, f"The replay of {each.id[:8]}")

    def _cursor(self, key: str) -> str | None:
        with self._context.store.read() as db:
            return key_values.get(db, key)

    def _move(
        self, key: str, cursor: str | None, moved: str, make: Callable[[], Job] | None, what: str
    ) -> Job | None:
        """Of the workers that saw `cursor`, one moves it and queues the job."""
        job, problem = None, None
        try:
            job = make() if make else None
        except StoreError:
            raise
        except WoodshedError as error:
            problem = f"{what} queued nothing. {error}"
        with self._context.store.write() as db:
            if key_values.get(db, key) != cursor:
                return None
            key_values.put(db, key, moved)
            added = job and submission.add(db, job)
        if problem:
            notify(self._context, "trigger.failed", key, problem)
        return job if added is job else None


def _by_clock(line: str, timezone: str | None, cursor: str | None) -> tuple[str, bool]:
    """Times that were missed, as by a sleeping laptop, are made up for once."""
    at = now()
    if cursor and at < cron.following(line, timezone, datetime.fromisoformat(cursor)):
        return cursor, False
    return at.isoformat(), cursor is not None


def _concerns(trigger: Trigger, entry: Entry, projects: tuple[str, ...]) -> bool:
    details = entry.details
    about = details.get("projects") or [details.get("project")]
    ours = about == [None] or any(each in projects for each in about)
    # Its own jobs' events would keep it firing for ever.
    return ours and trigger.hears(entry.action) and details.get("trigger") != trigger.name


def _stats(root: Path, patterns: tuple[str, ...]) -> Iterator[tuple[str, int, int]]:
    for pattern in patterns:
        whole = f"{pattern}/**" if (root / pattern).is_dir() else pattern
        for name in glob.iglob(whole, root_dir=root, recursive=True):  # noqa: PTH207
            try:
                found = (root / name).stat()
            except OSError:  # Deleted since it was listed.
                continue
            if not (root / name).is_dir():
                yield ascii(name), found.st_mtime_ns, found.st_size
