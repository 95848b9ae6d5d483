"""Takes what a reader hands in, or refuses it with the reason. It never approves or applies."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from woodshed.core import wording
from woodshed.core.errors import NotFoundError, RefusedError
from woodshed.core.findings import BackTest, Finding, FindingStatus, Fix, Occurrence
from woodshed.core.proposals import ProposalStatus, moved
from woodshed.core.records import fingerprint, now
from woodshed.core.redaction import redact
from woodshed.core.remarks import DETECTOR, Claim, Dispute, Rewording, Ruling, gist, is_covered
from woodshed.core.text import count, one_line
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
    back_test: Callable[[Fix, Finding, Sequence[Occurrence]], BackTest]

    def submit(self, given: operations.Submit) -> str:
        title = _words(given.title, "title", MAX_TITLE_CHARS)
        text = given.fix and _words(given.fix, "fix", MAX_FIX_CHARS)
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
        if text:
            fix = Fix(
                text=text,
                basis=f"A model ({self.reader}) found this and wrote the fix. Its quotes were "
                "checked, and the count is Woodshed's own.",
                personal=given.personal,
            )
            claim = replace(claim, fix=self._tested(fix, self._drawn(claim, seen), seen))
        finding = self._drawn(claim, seen)
        with self.store.write() as db:
            self._withdraw(db, own[1:])
            remarks.put(db, claim)
            findings.put(db, [Stored(finding=finding)])
            if not own:
                journal.add(
                    db, self.reader, f"finding.new.{DETECTOR}", claim.id, projects=finding.projects
                )
        return "\n".join(self._receipt(finding, same, spread(found.sightings)))

    def dispute(self, given: operations.Dispute) -> str:
        finding = self._undecided(given.id)
        with self.store.write() as db:
            if finding.detector == DETECTOR:
                self._withdraw(db, [finding.id])
                return f"Withdrew {finding.id}."
            key, at = fingerprint("dispute", finding.id), now()
            stored = findings.everything(db)[finding.id]
            earlier = any(each.id == key for each in remarks.of_kind(db, Dispute))
            if earlier and stored.finding.status is FindingStatus.OPEN:
                raise RefusedError(f"The owner reopened {finding.id} after an earlier dispute.")
            dispute = Dispute(
                id=key,
                project=self.projects[0],
                reader=self.reader,
                at=at,
                finding=finding.id,
                reason=one_line(redact(given.reason), 400),
                runs=finding.runs,
            )
            remarks.put(db, dispute)
            disputed = replace(stored.finding, status=FindingStatus.DISPUTED)
            findings.put(db, [replace(stored, finding=disputed, closed_at=at)])
            self._take_back_proposals(db, finding.id)
        return f"Disputed {finding.id}. The owner can reopen it."

    def reword(self, given: operations.Reword) -> str:
        finding = self._undecided(given.id)
        title = given.title and _words(given.title, "title", MAX_TITLE_CHARS)
        text = _words(given.fix, "fix", MAX_FIX_CHARS)
        origins = Origins(text, self.files.instructions.values())
        for story in self.stories:
            origins.see(story)
        origins.check()
        with self.store.read() as db:
            drawn = findings.everything(db)[finding.id].finding
        fix = self._tested(_reworded(drawn.fix, text, self.reader), finding, ())
        with self.store.write() as db:
            rewording = Rewording(
                id=fingerprint("rewording", finding.id),
                project=self.projects[0],
                reader=self.reader,
                at=now(),
                finding=finding.id,
                title=title or (finding.title if finding.title != drawn.title else None),
                fix=fix,
                was=gist(drawn.fix),
            )
            remarks.put(db, rewording)
        return f"Reworded {finding.id}."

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
            # One message can hold two wishes, so a wider claim does not swallow a reader's own.
            alike = other.detector != DETECTOR or len(events) <= 2 * other.occurrences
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

    def _drawn(self, claim: Claim, seen: Sequence[Occurrence]) -> Finding:
        with self.store.read() as db:
            history = StoredHistory(db, self.stories.runs[::-1], self.min_runs)
            return finding_for(claim, seen, history)

    def _tested(self, fix: Fix, finding: Finding, seen: Sequence[Occurrence]) -> Fix:
        result = self.back_test(fix, finding, seen)
        if not result.holds:
            raise RefusedError(f"The fix does not hold: {result.summary}")
        return replace(fix, backtest=result)

    def _withdraw(self, db: Transaction, ids: Sequence[str]) -> None:
        known = findings.everything(db) if ids else {}
        remarks.delete(db, ids, self.reader)
        findings.put(db, [replace(known[key], current=False) for key in ids])
        for key in ids:
            self._take_back_proposals(db, key)

    def _take_back_proposals(self, db: Transaction, finding: str) -> None:
        for each in proposals.everything(db):
            if each.finding == finding and each.waiting:
                proposals.put(db, moved(each, ProposalStatus.SUPERSEDED), self.reader, "superseded")

    def _receipt(self, finding: Finding, same: Sequence[Finding], seen: list[str]) -> list[str]:
        in_order = [each.id for each in self.current() if each.status is FindingStatus.OPEN]
        lines = [
            f"Accepted as {finding.id}, in place {in_order.index(finding.id) + 1}: "
            f"{count(finding.occurrences, 'step')} in {finding.runs} of {finding.of_runs} runs, "
            f"{period((finding.first_seen, finding.last_seen))}, {wording.cost(finding.cost)}."
        ]
        if finding.fix and finding.fix.backtest:
            lines.append(f"Back-test: {finding.fix.backtest.summary}")
        lines += [f"It replaces {each.id} {quoted(each.title, 100)}." for each in same]
        sample = seen[:: max(len(seen) // _SAMPLE, 1)][:_SAMPLE]
        return [*lines, "If one of these is something else, submit it again, narrower:", *sample]


def _words(text: str, noun: str, limit: int) -> str:
    line = one_line(text)
    if not 10 <= len(line) <= limit:
        raise RefusedError(f"The {noun} has {len(line):,} characters. It may have 10 to {limit}.")
    if redact(line) != line or "REDACTED" in line.upper():
        raise RefusedError(f"The {noun} holds a secret, or the mark that stands for one.")
    return line


def _reworded(fix: Fix | None, text: str, reader: str) -> Fix:
    """The rule's own commands stay with it only while the new words still name them."""
    basis = f"A model ({reader}) wrote these words."
    if fix is None:
        return Fix(text=text, basis=basis)
    kept = not fix.use or fix.use.split("…")[0].strip() in text
    if not kept:
        return Fix(text=text, basis=basis, personal=fix.personal, agents=fix.agents)
    return replace(fix, text=text, basis=f"{fix.basis} {basis}", exact=False)
