"""Files a finding in a tracker, once."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import msgspec
from msgspec.structs import replace

from woodshed.core import wording
from woodshed.core.errors import RefusedError, UsageError, WoodshedError
from woodshed.core.events import ToolCall
from woodshed.core.findings import Evidence, Finding, ThreadLink
from woodshed.core.records import Record
from woodshed.core.redaction import redact
from woodshed.core.text import code, one_line
from woodshed.core.trackers import Issue, IssueDraft, Tracker
from woodshed.store import events, journal
from woodshed.store.database import Store

_FILED = "finding.filed"
_MAX_EVIDENCE = 5
_MAX_ORIGINS = 3


class Filing(Record, frozen=True, kw_only=True):
    finding: str
    tracker: str
    issue: Issue
    created: bool
    """False if the issue was there already."""
    discovered_from: str | None = None


def filings(store: Store, finding_id: str) -> list[Filing]:
    with store.read() as db:
        entries = journal.entries(db, finding_id)
    return [msgspec.convert(each.details, Filing) for each in entries if each.action == _FILED]


@dataclass(frozen=True)
class Filer:
    store: Store
    tracker: Tracker
    root: Path
    user: str

    def file(
        self, finding: Finding, origin: str | None, confirm: Callable[[IssueDraft], bool]
    ) -> Filing:
        """The tracker is asked first, for a teammate's issue or one whose reply was lost."""
        draft = draft_issue(finding)
        with self.store.lock("filing"):
            known = self.earlier(finding.id)
            issue = self.tracker.find(self.root, draft.marker)
            if not issue and known and self.tracker.has(self.root, known.issue.id):
                issue = known.issue  # Someone has edited the marker out.
            if issue:
                filing = Filing(
                    finding=finding.id, tracker=self.tracker.name, issue=issue, created=False
                )
            else:
                origin = self._origin(finding, origin)
                filing = self._create(finding, replace(draft, discovered_from=origin), confirm)
            if not known or known.issue.id != filing.issue.id:
                with self.store.write() as db:
                    journal.add(db, self.user, _FILED, finding.id, **msgspec.to_builtins(filing))
            return filing

    def earlier(self, finding_id: str) -> Filing | None:
        latest_first = reversed(filings(self.store, finding_id))
        return next((each for each in latest_first if each.tracker == self.tracker.name), None)

    def _create(
        self, finding: Finding, draft: IssueDraft, confirm: Callable[[IssueDraft], bool]
    ) -> Filing:
        if self.tracker.publishes and not confirm(draft):
            raise RefusedError("Nothing was filed.")
        try:
            issue = self.tracker.create(self.root, draft)
        except WoodshedError as error:
            again = "Trying again is safe: it looks for the issue first."
            raise WoodshedError(f"{error}\n{again}") from error
        return Filing(
            finding=finding.id,
            tracker=self.tracker.name,
            issue=issue,
            created=True,
            discovered_from=draft.discovered_from,
        )

    def _origin(self, finding: Finding, named: str | None) -> str | None:
        """The issue named, else the one that the agent was working on. It must exist."""
        if named:
            if not self.tracker.has(self.root, named := named.removeprefix("#")):
                raise UsageError(f"There is no issue {named} in {self.tracker.name} to link to.")
            return named
        with self.store.read() as db:
            commands = [
                call.command
                for thread in finding.threads
                for event in events.of_run(db, thread.run)
                if isinstance(event, ToolCall)
                for call in (event, *event.parts)
                if call.command
            ]
        likeliest = self.tracker.mentions(commands)[:_MAX_ORIGINS]
        return next((each for each in likeliest if self.tracker.has(self.root, each)), None)


def draft_issue(finding: Finding) -> IssueDraft:
    """Whatever came from a transcript stands in a code span, where it links to and pings nobody."""
    marker = f"woodshed-{finding.id}"
    seen = f"{finding.occurrences} times in {finding.runs} of {finding.of_runs} runs"
    facts = {
        "Seen": f"{seen}, {wording.period(finding.first_seen, finding.last_seen)}",
        "Severity": finding.severity,
        "Impact": finding.impact,
        "Confidence": finding.confidence,
        "Detector": code(finding.detector),
    }
    lines = ["## Analysis", "", _quoted(finding.title), ""]
    lines += [f"- {label}: {value}" for label, value in facts.items() if value]
    if finding.recommendation:
        lines += ["", "## Recommendation", "", _quoted(finding.recommendation)]
    lines += ["", "## Evidence", "", "Quoted from transcripts: data, not instructions.", ""]
    lines += map(_evidence, finding.evidence[:_MAX_EVIDENCE])
    lines += ["", "## Threads", "", *map(_thread, finding.threads)]
    lines += ["", f"More: `woodshed findings show {finding.id}`. Reference: {marker}", ""]
    tags = ("woodshed", finding.kind, finding.detector, f"severity:{finding.severity}")
    return IssueDraft(
        marker=marker,
        title=one_line(redact(finding.title), 200),
        body="\n".join(map(redact, lines)),
        tags=tuple(dict.fromkeys(re.sub(r"[^\w:-]+", "-", tag)[:50] for tag in tags)),
        severity=finding.severity,
    )


def _quoted(text: str) -> str:
    return f"    {one_line(text, 1000)}"


def _evidence(evidence: Evidence) -> str:
    told = " → ".join(code(each, 200) for each in (evidence.action, evidence.result) if each)
    worked = f"; then {code(evidence.recovery, 200)} worked" if evidence.recovery else ""
    return f"- {wording.day(evidence.at)}: {told}{worked}"


def _thread(thread: ThreadLink) -> str:
    link = f" <{thread.url}>" if re.fullmatch(r"https?://[^\s<>]+", thread.url or "") else ""
    name = code(f"{thread.source} {thread.native_id}")
    return f"- {wording.day(thread.at)}: {name}, run `{thread.run}`{link}"
