"""A pass of a reader over one project's history, for every surface that offers it."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from woodshed.context import Context
from woodshed.core.errors import UsageError, WoodshedError
from woodshed.core.findings import FindingStatus
from woodshed.core.records import fingerprint
from woodshed.core.remarks import DETECTOR, Rewording, Ruling, Tally
from woodshed.core.text import count, excerpt
from woodshed.core.toolsets import ToolReply
from woodshed.integrations.files import write_atomically
from woodshed.loop.diagnose.deep import brief, lines, lookup
from woodshed.loop.diagnose.deep import operations as op
from woodshed.loop.diagnose.deep.checking import Checker
from woodshed.loop.diagnose.deep.files import Files
from woodshed.loop.diagnose.deep.passes import Passes
from woodshed.loop.diagnose.deep.steps import Stories
from woodshed.store import proposals, remarks, runs
from woodshed.workspace import improvement
from woodshed.workspace.instructions import audit_instructions

FROM_A_SHELL = (
    "Run `woodshed deep OPERATION 'JSON'`, or give `-` and the JSON on standard input, as from a "
    "here-document. A JSON list does the operation once for each item, and is much faster than "
    "separate commands: send up to six at a time."
)
OVER_MCP = "Call the tool `read_history` with the `operation` and its `arguments`."


def projects_here(context: Context) -> tuple[str, ...]:
    """Also where the runs came from another machine, and were filed under this one's name."""
    names = context.projects()
    with context.store.read() as db:
        return names if runs.field(db, names, limit=1) else ()


class Deep:
    """`reader` is the name under which what it hands in is kept."""

    def __init__(
        self,
        context: Context,
        reader: str = "an agent",
        how_to_call: str = FROM_A_SHELL,
        projects: Sequence[str] = (),
    ) -> None:
        self._context = context
        self._reader = reader
        self._how_to_call = how_to_call
        self._named = tuple(projects)
        self._kept: tuple[object, Stories] | None = None

    def call(self, operation: str, arguments: Mapping[str, Any] | str) -> ToolReply:
        """A refusal, like wrong arguments, is a failed reply that gives the reason."""
        given: Mapping[str, Any] = {}
        try:
            given = op.decoded(arguments) if isinstance(arguments, str) else arguments
            reply = ToolReply(text=self._answer(op.parse(operation, given)))
        except WoodshedError as error:
            reply = ToolReply(text=excerpt(str(error), 2000), failed=True)
        if operation == "submit" and (self._named or projects_here(self._context)):
            self._passes.note_reply(given, reply)
        return reply

    def call_each(self, operation: str, each: Sequence[Mapping[str, Any]]) -> list[ToolReply]:
        """The replies together are no longer than a client shows of one."""
        replies = [self.call(operation, arguments) for arguments in each]
        texts = lines.sharing(lines.PAGE_BYTES + 1000, [reply.text for reply in replies])
        return [replace(reply, text=text) for reply, text in zip(replies, texts, strict=True)]

    def brief(self, *, again: bool = False) -> str | None:
        """Of the runs in the store. None if an earlier pass has read them all."""
        checker, last = self._checker(), self._passes.last()
        with self._context.store.read() as db:
            revisions = runs.revisions(db)
            decided = proposals.everything(db, self._projects)
        offered = {run.id: revisions[run.id] for run in checker.stories.runs}
        new = {key for key, at in offered.items() if again or last.read.get(key) != at}
        if not new:
            return None
        project = brief.Project(
            name=self._projects[0],
            findings=checker.current(),
            proposals=decided,
            files=checker.files,
            audited=audit_instructions(self._context).files if checker.files.root else (),
        )
        written = brief.brief(checker.stories, project, new, self._how_to_call)
        write_atomically(self._file("brief"), written.text.encode())
        write_atomically(self._file("said"), written.rest.encode())
        self._passes.save(replace(last, offered=offered, refused={}))
        return written.text

    def finish(self) -> Tally:
        """Marks the runs of the latest brief as read."""
        last = self._passes.last()
        self._passes.save(replace(last, read=last.read | last.offered))
        for name in ("brief", "said"):
            self._file(name).unlink(missing_ok=True)
        return self.tally()

    def tally(self) -> Tally:
        found = self._checker().current()
        with self._context.store.read() as db:
            reworded = remarks.of_kind(db, Rewording, self._projects)
            rulings = remarks.of_kind(db, Ruling, self._projects)
        open_ones = [each for each in found if each.status is FindingStatus.OPEN]
        return Tally(
            accepted=tuple(each.id for each in open_ones if each.detector == DETECTOR),
            disputed=tuple(each.id for each in found if each.status is FindingStatus.DISPUTED),
            reworded=tuple(each.finding for each in reworded),
            dropped=dict(self._passes.last().refused.values()),
            rulings=tuple(rulings),
        )

    def _answer(self, asked: object) -> str:
        if isinstance(asked, op.Brief) and asked.page == 1:
            improvement.improve(self._context, (), None, None, None)
            if self.brief(again=asked.again) is None:
                return 'An earlier pass has read every run. To read them anew, give "again": true.'
        if isinstance(asked, op.Brief | op.Said):
            return self._page("brief" if isinstance(asked, op.Brief) else "said", asked.page)
        checker = self._checker()
        match asked:
            case op.Search():
                return lookup.search(checker.stories, asked.match, asked.offset)
            case op.Around():
                return lookup.around(checker.stories, asked.at, asked.before, asked.after)
            case op.ShowRun():
                return lookup.run(checker.stories, asked.id, asked.start)
            case op.Findings() if asked.id:
                return lookup.evidence(checker.stories, checker.finding(asked.id))
            case op.Findings():
                return lookup.ranked(checker.stories, checker.current())
            case op.File():
                return self._checkout.show(asked.path, asked.start, asked.holding)
            case op.Submit():
                return checker.submit(asked)
            case op.Dispute():
                return checker.dispute(asked)
            case op.Reword():
                return checker.reword(asked)
            case op.Judge():
                return checker.judge(asked)
        tally = self.finish()
        report = improvement.report(self._context, self._projects)
        return (
            f"{tally.describe()} {count(len(report.proposals), 'proposal')} now wait. Only the "
            "owner can decide, with `woodshed review` in a terminal of their own."
        )

    def _page(self, name: str, number: int) -> str:
        if not self._file(name).is_file():
            raise UsageError("Ask for page 1 of the brief first.")
        text = self._file(name).read_text("utf-8")
        return lines.page(text, number, name) if text else "The brief holds all of it."

    @property
    def _projects(self) -> tuple[str, ...]:
        if projects := self._named or projects_here(self._context):
            return projects
        raise UsageError(
            f"No runs of the project at {self._context.root} are on record. A reader takes one "
            "project at a time: start in its folder."
        )

    @property
    def _checkout(self) -> Files:
        at_hand = not set(self._projects).isdisjoint(self._context.projects())
        return Files(self._context.root if at_hand else None)

    def _file(self, name: str) -> Path:
        """Holds a long text between the calls that fetch its pages."""
        return self._context.store.folder / f"{name}-{fingerprint(self._projects)}.txt"

    def _stories(self) -> Stories:
        store, projects = self._context.store, self._projects
        with store.read() as db:
            state = projects, runs.revisions(db)
            if self._kept is None or self._kept[0] != state:
                self._kept = state, Stories(store, runs.field(db, projects))
        return self._kept[1]

    @property
    def _passes(self) -> Passes:
        return Passes(self._context.store, self._projects, self._reader)

    def _checker(self) -> Checker:
        context = self._context
        return Checker(
            store=context.store,
            stories=self._stories(),
            projects=self._projects,
            reader=self._reader,
            min_runs=context.settings.diagnose.min_runs,
            files=self._checkout,
            checkout=context.checkout_test,
        )
