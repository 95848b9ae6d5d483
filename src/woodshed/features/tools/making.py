"""Takes a tool from its reason, through its author and its checks, into the review queue."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from woodshed.context import Context
from woodshed.context.models import configured_model, job_budget, open_model
from woodshed.core.components.tool import Access, Tool
from woodshed.core.errors import UsageError
from woodshed.core.findings import Finding, FindingStatus
from woodshed.core.models import Backend, BadReplyError, Budget, Model
from woodshed.core.opportunities import Opening, opportunity_of
from woodshed.core.profiles import PERSONAL
from woodshed.core.proposals import Author, Checks, Proposal, ProposalStatus
from woodshed.core.records import Record
from woodshed.core.tasks import Split
from woodshed.core.text import code, count, one_line
from woodshed.features.tools import by_rule, queue, tables
from woodshed.features.tools.by_model import Writer, Written
from woodshed.features.tools.checks import check_tool
from woodshed.features.tools.modules import UnusableError, tool_of
from woodshed.features.tools.queue import Origin
from woodshed.features.tools.records import Check, CheckReport, RecordedUse, ToolRequest
from woodshed.features.tools.runner import ToolRunner
from woodshed.features.trials.api import Trials
from woodshed.store import findings, profiles, proposals

ModelChoice = str | Backend | None
_NO_MODEL = "Only a model can write it: add --model NAME, or set WOODSHED_MODEL."


class Made(Record, frozen=True, kw_only=True):
    id: str
    """Of the proposal; without one, of the request or the finding."""
    message: str
    proposal: Proposal | None = None
    checks: tuple[Check, ...] = ()


@dataclass
class Toolmaker:
    context: Context
    runner: Callable[[], ToolRunner]

    def everything(self, failing: Sequence[tuple[str, Tool]], model: ModelChoice) -> list[Made]:
        scope = self.context.scope()
        with self.context.store.read() as db:
            found = findings.current(db, scope)
            tried = {p.finding for p in proposals.everything(db) if isinstance(p.change.add, Tool)}
        budget = job_budget(self.context)
        due = [f for f in found if f.status is FindingStatus.OPEN and opportunity_of(f)]
        return [
            *(self._from_finding(each, model, budget) for each in due if each.id not in tried),
            *(self.from_request(each, model, budget) for each in self.requests()),
            *(self._mend(profile, tool, model, budget) for profile, tool in failing),
        ]

    def requests(self) -> list[ToolRequest]:
        with self.context.store.read() as db:
            waiting = tables.open_requests(db)
        return [each for each in waiting if self._belongs_here(each.profile)]

    def from_finding(self, finding_id: str, model: ModelChoice) -> Made:
        with self.context.store.read() as db:
            finding = findings.find(db, finding_id)
        return self._from_finding(finding, model, None)

    def from_source(self, request: ToolRequest, source: str, tests: str) -> Made:
        try:
            tool = tool_of(source, tests, request.access or Access.NONE)
        except UnusableError as error:
            raise UsageError(f"That is not a tool yet: {error}.") from error
        author = Author.AGENT if request.by_agent else Author.PERSON
        origin = self._origin(request, author, f"The {author} who asked also wrote it.")
        return self._propose(tool, origin, request.examples)

    def from_request(
        self, request: ToolRequest, model: ModelChoice, budget: Budget | None = None
    ) -> Made:
        if not (opened := self._model(model, request.id, budget)):
            return Made(id=request.id, message=f"{one_line(request.text, 80)} {_NO_MODEL}")

        def check(tool: Tool) -> tuple[Check, ...]:
            return self._check(tool, self._uses(request.profile, tool, request.examples))

        try:
            written = Writer(opened, check).write(request)
        except (BadReplyError, UnusableError) as error:
            return Made(id=request.id, message=f"No tool came of it: {error}")
        origin = self._origin(request, Author.MODEL, _authorship(opened, written))
        made = self._propose(written.tool, origin, request.examples, written.checks)
        with self.context.store.write() as db:
            if request.id in (each.id for each in tables.open_requests(db)):
                tables.close_request(db, request, self.context.machine.user)
        return made

    def check_again(self, proposal: Proposal) -> Made:
        tool = proposal.change.add
        if not isinstance(tool, Tool) or not proposal.waiting:
            raise UsageError(f"Proposal {proposal.id} is no tool that waits for a decision.")
        with self.context.store.read() as db:
            before = tables.report(db, proposal)
        uses = before.uses if before else self._uses(proposal.profile, tool, ())
        return self._record(proposal, self._check(tool, uses), uses)

    def _from_finding(self, finding: Finding, model: ModelChoice, budget: Budget | None) -> Made:
        opportunity = opportunity_of(finding)
        if opportunity is None or finding.status is not FindingStatus.OPEN:
            why = f"It is {finding.status}." if opportunity else "It is no opportunity for a tool."
            return Made(id=finding.id, message=f"{why} Describe one with --request TEXT.")
        profile = finding.projects[0]
        if opportunity.opening is Opening.GAP:
            text = f"Do the job of the command {code(opportunity.template)}, which is missing."
            request = ToolRequest(id=finding.id, text=text, profile=profile, finding=finding.id)
            return self.from_request(request, model, budget)
        with self.context.store.read() as db:
            others = [each for each in proposals.everything(db) if each.finding != finding.id]
        taken = {each.change.add.name for each in others if isinstance(each.change.add, Tool)}
        try:
            tool, uses = by_rule.wrap(opportunity, taken)
        except UnusableError as error:
            return Made(id=finding.id, message=f"No rule can make this a safe tool: {error}.")
        origin = Origin(
            profile=profile,
            author=Author.RULE,
            rationale=f"Agents typed it {count(finding.occurrences, 'time')} in {finding.runs} of "
            f"{count(finding.of_runs, 'run')}. A rule wrote the tool from those uses.",
            projects=finding.projects,
            finding=finding.id,
            runs=tuple(sorted({each.run for each in opportunity.uses})),
        )
        return self._propose(tool, origin, uses)

    def _mend(self, profile: str, tool: Tool, model: ModelChoice, budget: Budget) -> Made:
        with self.context.store.read() as db:
            calls = tables.calls(db, tool.digest)
            earlier = [p for p in proposals.everything(db) if p.change.remove == tool and p.waiting]
        if passed := [p for p in earlier if p.author is Author.MODEL and p.checks is Checks.PASSED]:
            return self._made(passed[0])
        if not (opened := self._model(model, tool.id, budget)):
            if earlier:
                return self.check_again(earlier[0])
            return Made(id=tool.id, message=f"{tool.name} needs a better version. {_NO_MODEL}")
        uses = queue.past_uses(calls, tool, mended=True)
        try:
            writer = Writer(opened, lambda each: self._check(each, uses))
            written = writer.mend(tool, queue.failures(tool, calls))
        except (BadReplyError, UnusableError) as error:
            return Made(id=tool.id, message=f"{tool.name} was not mended: {error}")
        with self.context.store.read() as db:
            origin = queue.mending(db, profile, tool, Author.MODEL, _authorship(opened, written))
            proposal = queue.draft(db, written.tool, origin)
        if written.tool == tool:
            return Made(id=tool.id, message=f"{opened.name} left {tool.name} as it was.")
        return self._record(proposal, written.checks, uses)

    def _propose(
        self,
        tool: Tool,
        origin: Origin,
        given: Sequence[RecordedUse],
        checks: tuple[Check, ...] | None = None,
    ) -> Made:
        with self.context.store.read() as db:
            proposal = queue.draft(db, tool, origin)
            before = tables.report(db, proposal)
        if not proposal.waiting:
            return self._made(proposal)
        # Asking again without an example does not take back the example that it failed.
        kept = [each for each in before.uses if each not in given] if before else []
        uses = self._uses(origin.profile, tool, [*given, *kept])
        if checks is None or kept:
            checks = self._check(tool, uses)
        return self._record(proposal, checks, uses)

    def _record(
        self, proposal: Proposal, checks: tuple[Check, ...], uses: Sequence[RecordedUse]
    ) -> Made:
        report = CheckReport(digest=proposal.digest, checks=checks, uses=tuple(uses))
        with self.context.store.write() as db:
            proposal = queue.record(db, proposal, report, self.context.machine.user)
        if proposal.checks is Checks.PASSED and proposal.regression is Checks.NOT_RUN:
            proposal = _without_tasks(self.context, proposal)
        return self._made(proposal)

    def _made(self, proposal: Proposal) -> Made:
        with self.context.store.read() as db:
            report = tables.report(db, proposal)
        checks = report.checks if report else ()
        return Made(
            id=proposal.id, proposal=proposal, checks=checks, message=_message(proposal, checks)
        )

    def _check(self, tool: Tool, uses: Sequence[RecordedUse]) -> tuple[Check, ...]:
        return check_tool(tool, self.runner, uses)

    def _uses(self, profile: str, tool: Tool, given: Sequence[RecordedUse]) -> list[RecordedUse]:
        """A new version also replays the calls of the one that it replaces."""
        with self.context.store.read() as db:
            old = queue.live_twin(db, profile, tool)
            past = queue.past_uses(tables.calls(db, old.digest), old, mended=False) if old else []
        return [*given, *(each for each in past if each not in given)]

    def _origin(self, request: ToolRequest, author: Author, how: str) -> Origin:
        here = request.profile in self.context.projects() or request.finding
        return Origin(
            profile=request.profile,
            author=author,
            rationale=f"{'An agent asked' if request.by_agent else 'Asked'} for: "
            f"{one_line(request.text, 400).rstrip('.')}. {how}",
            projects=(request.profile,) if here else (),
            finding=request.finding,
        )

    def _model(self, model: ModelChoice, subject: str, budget: Budget | None) -> Model | None:
        if not (model or configured_model(self.context)):
            return None
        return open_model(self.context, model, purpose="tool", subject=subject, budget=budget)

    def _belongs_here(self, profile: str) -> bool:
        with self.context.store.read() as db:
            practises = profiles.live(db, profile).agent is not None
        return practises or profile in (*self.context.projects(), PERSONAL)


def _without_tasks(context: Context, proposal: Proposal) -> Proposal:
    """That there are no regression tasks can be said at once. Running them costs, so it waits."""
    if context.library.checked(Split.REGRESSION):
        return proposal
    return replace(proposal, regression=Trials(context).replay(proposal.id).checks)


def _authorship(model: Model, written: Written) -> str:
    said = f"{model.name} wrote it, with {count(written.repairs, 'repair round')}."
    if written.dropped:
        claims = ", ".join(code(each, 300) for each in written.dropped)
        said += f" It fails these of its own tests, which were dropped, so judge them: {claims}."
    return said


def _message(proposal: Proposal, checks: Sequence[Check]) -> str:
    assert isinstance(proposal.change.add, Tool)
    name, short = proposal.change.add.name, proposal.id[:8]
    if proposal.status is not ProposalStatus.PENDING:
        return f"{name} was proposed before, as {short}, and is {proposal.status}."
    if proposal.checks is Checks.PASSED:
        return f"{name} passed its checks, and waits for a person: `woodshed review {short}`."
    last = checks[-1]
    if proposal.checks is Checks.FAILED:
        found = " ".join(last.problems[:3])
        return f"{name} failed its {last.step}, so proposal {short} cannot be approved. {found}"
    return (
        f"{name} has not passed: its {last.step} could not run. {last.summary}\n"
        f"Then run `woodshed tools check {short}`."
    )
