"""Takes what a reader hands in, or refuses it with the reason. It never approves or applies."""

from collections.abc import Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from woodshed.core import advice, wording
from woodshed.core.components import Edit
from woodshed.core.errors import NotFoundError, RefusedError
from woodshed.core.findings import Finding, FindingStatus, Fix, Occurrence, Severity
from woodshed.core.proposals import ProposalStatus
from woodshed.core.records import fingerprint, now
from woodshed.core.redaction import redact
from woodshed.core.remarks import DETECTOR, Claim, Dispute, Rewording, Ruling, gist, is_covered
from woodshed.core.text import count, one_line
from woodshed.loop.diagnose.backtest import back_test, fix_from_text
from woodshed.loop.diagnose.checkout import CheckoutTest
from woodshed.loop.diagnose.deep import operations
from woodshed.loop.diagnose.deep.detector import finding_for
from woodshed.loop.diagnose.deep.evidence import support
from woodshed.loop.diagnose.deep.files import Files
from woodshed.loop.diagnose.deep.lines import flat, period, quoted
from woodshed.loop.diagnose.deep.lookup import spread
from woodshed.loop.diagnose.deep.origins import Origins
from woodshed.loop.diagnose.deep.steps import Stories
from woodshed.loop.diagnose.evidence import count_runs
from woodshed.loop.diagnose.history import StoredHistory
from woodshed.loop.diagnose.recurrences import occurrences_of
from woodshed.store import findings, journal, proposals, remarks
from woodshed.store.database import Store, Transaction
from woodshed.store.findings import Stored

MAX_TITLE_CHARS = 160
MAX_FIX_CHARS = 330
_SAMPLE = 8
_TURNED_DOWN = (ProposalStatus.REJECTED, ProposalStatus.ROLLED_BACK)


@dataclass
class Checker:
    store: Store
    stories: Stories
    projects: tuple[str, ...]
    reader: str
    min_runs: int
    files: Files
    checkout: CheckoutTest

    def submit(self, given: operations.Submit) -> str:
        title = _words(given.title, "title", MAX_TITLE_CHARS)
        text = _words(given.fix, "fix", MAX_FIX_CHARS)
        if given.kind == "chore" and all(each.who != "user" for each in given.quotes):
            raise RefusedError("A chore needs a quote of the user.")
        named = [self.finding(each) for each in given.replaces]
        origins = Origins(text, self.files.instructions.values())
        found = support("", given.match, given.quotes, self.stories, self.min_runs, origins)
        events = {each.event for each in found.occurrences}
        runs = {each.run for each in found.occurrences}
        for other in named:
            if runs.isdisjoint(each.run for each in other.evidence):
                raise RefusedError(f"It cannot replace {other.id}: they are about different runs.")
        same = self._on_the_same(title, events, named)
        own = [each.id for each in same if each.detector == DETECTOR]
        claim = Claim(
            id=own[0] if own else fingerprint(DETECTOR, self.projects[0], title),
            project=self.projects[0],
            projects=self.projects,
            reader=self.reader,
            at=now(),
            kind=given.kind,
            title=title,
            fix=None,
            match=given.match,
            replaces=self._replaced_by_rule(same, own),
        )
        seen = [replace(each, cause=(DETECTOR, claim.id)) for each in found.occurrences]
        fix = replace(
            self._tested(text, self._drawn(claim, seen), seen),
            basis=f"A model ({self.reader}) found this and wrote the fix. Its quotes were "
            "checked, and the count is Woodshed's own.",
            personal=given.personal,
        )
        finding = self._drawn(replace(claim, fix=fix), seen)
        # Kept without its back-test, it is tested anew in every diagnosis.
        claim = replace(claim, fix=replace(fix, backtest=None))
        with self.store.write() as db:
            self._withdraw(db, own[1:])
            remarks.put(db, claim)
            findings.put(db, [Stored(finding=finding)])
            if not own:
                journal.add(
                    db, self.reader, f"finding.new.{DETECTOR}", claim.id, projects=finding.projects
                )
        return "\n".join(self._receipt(finding, same, events, spread(found.sightings)))

    def dispute(self, given: operations.Dispute) -> str:
        finding = self._undecided(given.id)
        dispute = Dispute(
            id=fingerprint("dispute", finding.id),
            project=self.projects[0],
            reader=self.reader,
            at=now(),
            finding=finding.id,
            reason=one_line(redact(given.reason), 400),
            minor=given.minor,
            runs=finding.runs,
        )
        with self.store.write() as db:
            if finding.detector == DETECTOR and not given.minor:
                self._withdraw(db, [finding.id])
                return f"Withdrew {finding.id}."
            stored = findings.everything(db)[finding.id]
            closed = any(e.id == dispute.id and not e.minor for e in remarks.of_kind(db, Dispute))
            if closed and stored.finding.status is FindingStatus.OPEN:
                raise RefusedError(f"The owner reopened {finding.id} after an earlier dispute.")
            remarks.put(db, dispute)
            status = FindingStatus.OPEN if given.minor else FindingStatus.DISPUTED
            at = None if given.minor else dispute.at
            marked = replace(stored.finding, status=status)
            findings.put(db, [replace(stored, finding=marked, closed_at=at)])
            if given.minor:
                return f"{finding.id} is now minor."
            self._take_back_proposals(db, finding.id)
        return f"Disputed {finding.id}. The owner can reopen it."

    def reword(self, given: operations.Reword) -> str:
        finding = self._undecided(given.id)
        title = given.title and _words(given.title, "title", MAX_TITLE_CHARS)
        if not (title or given.fix):
            raise RefusedError("Give a new `title`, a new `fix`, or both.")
        with self.store.read() as db:
            drawn = findings.everything(db)[finding.id].finding
        fix = self._new_fix(given.fix, drawn) if given.fix else finding.fix
        rewording = Rewording(
            id=fingerprint("rewording", finding.id),
            project=self.projects[0],
            reader=self.reader,
            at=now(),
            finding=finding.id,
            title=title or (finding.title if finding.title != drawn.title else None),
            fix=None if fix == drawn.fix else fix,
            was=gist(drawn.fix),
        )
        with self.store.write() as db:
            remarks.put(db, rewording)
        minor = " It stays minor: to have it weighed anew, `submit` it with `replaces`."
        return f"Reworded {finding.id}.{minor if finding.severity is Severity.LOW else ''}"

    def _new_fix(self, given: str, finding: Finding) -> Fix:
        text, old = _words(given, "fix", MAX_FIX_CHARS), finding.fix
        if old and isinstance(old.component, Edit):
            raise RefusedError("Its fix is an exact change to a file. Give only a `title`.")
        origins = Origins(text, self.files.instructions.values())
        for story in self.stories:
            origins.see(story)
        origins.check()
        with self.store.read() as db:
            seen = occurrences_of(db, finding, self._history(db))
        fix = self._tested(text, finding, seen)
        basis = f"{fix.basis} A model ({self.reader}) wrote these words.".lstrip()
        fix = replace(fix, basis=basis)
        return replace(fix, personal=old.personal, agents=old.agents) if old else fix

    def judge(self, given: operations.Judge) -> str:
        lines = self.files.instruction_file(given.path).split("\n")
        if given.line > len(lines) or not flat(text := lines[given.line - 1]):
            raise RefusedError(f"{given.path} has no text on line {given.line}.")
        seen = support("", given.match, given.quotes, self.stories, self.min_runs).occurrences
        ruling = Ruling(
            id=fingerprint("ruling", self.projects[0], given.path, text),
            project=self.projects[0],
            reader=self.reader,
            at=now(),
            path=given.path,
            line=given.line,
            text=one_line(redact(text), 300),
            verdict=given.verdict,
            runs=count_runs(seen),
            occurrences=len(seen),
        )
        with self.store.write() as db:
            remarks.put(db, ruling)
        return f"Recorded: {quoted(ruling.text, 120)} was {ruling.verdict} in {ruling.runs} runs."

    def current(self) -> list[Finding]:
        with self.store.read() as db:
            return findings.current(db, self.projects)

    def finding(self, typed: str) -> Finding:
        typed = typed.strip().lower()
        found = [each for each in self.current() if typed and each.id.startswith(typed)]
        if len(found) != 1:
            raise NotFoundError(
                f"No one finding of this project has the id {one_line(typed, 40)!r}. "
                "One that has been replaced is gone already."
            )
        return found[0]

    def _undecided(self, typed: str) -> Finding:
        finding = self.finding(typed)
        if finding.status is not FindingStatus.OPEN:
            raise RefusedError(f"Finding {finding.id} is {finding.status} already.")
        with self.store.read() as db:
            if any(
                each.finding == finding.id and each.decisions for each in proposals.everything(db)
            ):
                raise RefusedError(f"The owner has already decided on the fix for {finding.id}.")
        return finding

    def _on_the_same(self, title: str, events: set[str], named: list[Finding]) -> list[Finding]:
        """The findings that a claim takes the place of. What the owner turned down stays down."""
        with self.store.read() as db:
            everything = proposals.everything(db, self.projects)
        rejected = {each.finding for each in everything if each.status in _TURNED_DOWN}
        same = {each.id: each for each in named}
        for other in self.current():
            # One step can show two things, so a much wider claim does not swallow a finding.
            alike = len(events) <= (2 if other.detector == DETECTOR else 4) * other.occurrences
            if other.title == title or (other.is_problem and alike and is_covered(other, events)):
                same[other.id] = other
        for other in same.values():
            if other.status is FindingStatus.DISMISSED or other.id in rejected:
                raise RefusedError(
                    f"The owner has turned down {quoted(other.title, 120)}, on the same events."
                )
            if other.status is FindingStatus.RESOLVED:
                raise RefusedError(
                    f"{quoted(other.title, 120)} is resolved, and has not come back."
                )
        return [each for each in same.values() if each.status is FindingStatus.OPEN]

    def _replaced_by_rule(self, same: Sequence[Finding], own: Sequence[str]) -> tuple[str, ...]:
        with self.store.read() as db:
            earlier = [each for each in remarks.of_kind(db, Claim) if each.id in own]
        ids = [each.id for each in same if each.id not in own]
        return tuple(dict.fromkeys([*ids, *(key for each in earlier for key in each.replaces)]))

    def _history(self, db: Transaction) -> StoredHistory:
        return StoredHistory(db, self.stories.runs[::-1], self.min_runs)

    def _drawn(self, claim: Claim, seen: Sequence[Occurrence]) -> Finding:
        with self.store.read() as db:
            return finding_for(claim, seen, self._history(db))

    def _tested(self, text: str, finding: Finding, seen: Sequence[Occurrence]) -> Fix:
        """A model's words are never `exact`, so they are never approved without a person."""
        fix = replace(fix_from_text(text, finding), exact=False)
        with self.store.read() as db:
            test = back_test(fix, seen, self._history(db), self.projects)
        # A person may lift a safeguard, but a model may not do it in their name.
        reason = advice.objection(text) or (None if test.holds else test.summary)
        if not reason and self.checkout.is_of(self.projects):
            reason = self.checkout.objection(fix)
        if reason:
            raise RefusedError(f"The fix does not hold: {reason}")
        return replace(fix, backtest=test)

    def _withdraw(self, db: Transaction, ids: Sequence[str]) -> None:
        known = findings.everything(db) if ids else {}
        remarks.delete(db, ids, self.reader)
        findings.put(db, [replace(known[key], current=False) for key in ids])
        for key in ids:
            self._take_back_proposals(db, key)

    def _take_back_proposals(self, db: Transaction, finding: str) -> None:
        for each in proposals.everything(db):
            if each.finding == finding and each.waiting:
                proposals.supersede(db, each, self.reader)

    def _receipt(
        self, finding: Finding, same: Sequence[Finding], events: set[str], seen: list[str]
    ) -> list[str]:
        listed = {each.id: each for each in self.current() if each.status is FindingStatus.OPEN}
        finding = listed[finding.id]
        lines = [
            f"Accepted as {finding.id}, in place {list(listed).index(finding.id) + 1}: "
            f"{count(finding.occurrences, 'step')} in {finding.runs} of {finding.of_runs} runs, "
            f"{period((finding.first_seen, finding.last_seen))}, {wording.cost(finding.cost)}."
        ]
        if finding.severity is Severity.LOW:
            lines.append(
                "It is minor, being small or not seen lately, so the report leaves it out."
            )
        if finding.fix and finding.fix.backtest:
            lines.append(f"Back-test: {finding.fix.backtest.summary}")
        lines += [f"It replaces {each.id} {quoted(each.title, 100)}." for each in same]
        lines += [
            f"It shares steps with {each.id} {quoted(each.title, 100)}. Is that a repeat?"
            for each in listed.values()
            if each.id != finding.id and each.is_problem
            if any(evidence.event in events for evidence in each.evidence)
        ]
        sample = seen[:: max(len(seen) // _SAMPLE, 1)][:_SAMPLE]
        return [*lines, "If one of these is something else, submit it again, narrower:", *sample]


def _words(text: str, noun: str, limit: int) -> str:
    line = one_line(text)
    if not 10 <= len(line) <= limit:
        raise RefusedError(f"The {noun} has {len(line):,} characters. It may have 10 to {limit}.")
    if redact(line) != line or "REDACTED" in line.upper():
        raise RefusedError(f"The {noun} holds a secret, or the mark that stands for one.")
    return line
