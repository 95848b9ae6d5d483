"""A pass of a reader over one project's history, for every surface that offers it."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from woodshed.core.errors import UsageError, WoodshedError
from woodshed.core.findings import BackTest, Finding, FindingStatus, Fix, Occurrence
from woodshed.core.instructions.files import Loading
from woodshed.core.records import fingerprint, now
from woodshed.core.remarks import DETECTOR, Pass, Rewording, Ruling, Tally
from woodshed.core.text import count, excerpt, one_line
from woodshed.core.toolsets import ToolReply
from woodshed.integrations import git
from woodshed.integrations.agents.instruction_files import instruction_files
from woodshed.integrations.files import write_atomically
from woodshed.loop.diagnose.deep import brief, lines, lookup
from woodshed.loop.diagnose.deep import operations as op
from woodshed.loop.diagnose.deep.handing_in import Checker
from woodshed.loop.diagnose.deep.steps import Stories
from woodshed.store import proposals, remarks, runs
from woodshed.workspace import improvement
from woodshed.workspace.context import Context

FROM_A_SHELL = (
    "Run `woodshed deep OPERATION 'JSON'`, or give `-` and the JSON on standard input, as from a "
    "here-document. A JSON list does the operation once for each item."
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

    def call(self, operation: str, arguments: Mapping[str, Any] | str) -> ToolReply:
        """A refusal, like wrong arguments, is a failed reply that gives the reason."""
        given: Mapping[str, Any] = {}
        try:
            given = op.decoded(arguments) if isinstance(arguments, str) else arguments
            reply = ToolReply(text=self._answer(op.parse(operation, given)))
        except WoodshedError as error:
            reply = ToolReply(text=excerpt(str(error), 2000), failed=True)
        if operation == "submit" and (self._named or projects_here(self._context)):
            self._note_refusal(given, reply)
        return reply

    def brief(self, *, again: bool = False) -> str | None:
        """Of the runs in the store. None if an earlier pass has read them all."""
        checker, last = self._checker(), self._last_pass()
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
            instructions={path: text for path, (text, shown) in self._files.items() if shown},
            listing=self._listing(),
        )
        text = brief.brief(checker.stories, project, new, self._how_to_call)
        self._keep(replace(last, offered=offered, refused={}))
        return text

    def finish(self) -> Tally:
        """Marks the runs of the latest brief as read."""
        last = self._last_pass()
        self._keep(replace(last, read=last.read | last.offered))
        self._brief_file.unlink(missing_ok=True)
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
            dropped=dict(self._last_pass().refused.values()),
            rulings=tuple(rulings),
        )

    def _answer(self, asked: object) -> str:
        if isinstance(asked, op.Brief):
            return self._page(asked)
        if isinstance(asked, op.Findings) and asked.refresh:
            improvement.improve(self._context, (), None, None, None)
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
            case op.Instructions():
                return lookup.instructions(checker.instruction_file(asked.path), asked.start)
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

    def _page(self, asked: op.Brief) -> str:
        """The first page reads what is new and writes the brief, and the others are cut from it."""
        if asked.page == 1:
            improvement.improve(self._context, (), None, None, None)
            if (text := self.brief(again=asked.again)) is None:
                return 'An earlier pass has read every run. To read them anew, give "again": true.'
            write_atomically(self._brief_file, text.encode())
        elif not self._brief_file.is_file():
            raise UsageError("Ask for page 1 of the brief first.")
        pages = lines.pages(self._brief_file.read_text("utf-8"))
        if asked.page > len(pages):
            raise UsageError(f"The brief has {count(len(pages), 'page')}.")
        more = f' Read on with `brief` and {{"page": {asked.page + 1}}}.'
        place = f"Page {asked.page} of {len(pages)}.{more if asked.page < len(pages) else ''}"
        return f"{pages[asked.page - 1]}\n\n({place})"

    @property
    def _projects(self) -> tuple[str, ...]:
        if projects := self._named or projects_here(self._context):
            return projects
        raise UsageError(
            f"No runs of the project at {self._context.root} are on record. A reader takes one "
            "project at a time: start in its folder."
        )

    @property
    def _at_hand(self) -> bool:
        return not set(self._projects).isdisjoint(self._context.projects())

    @property
    def _brief_file(self) -> Path:
        return self._context.store.folder / f"brief-{fingerprint(self._projects)}.txt"

    @cached_property
    def _files(self) -> dict[str, tuple[str, bool]]:
        """Each instruction file's text, and whether it belongs in the brief."""
        found = instruction_files(self._context.root) if self._at_hand else []
        return {each.path: (each.text, each.loading is not Loading.SKILL) for each in found}

    def _listing(self) -> list[str]:
        listed = git.output(self._context.root, "ls-tree", "-z", "--name-only", "HEAD")
        top = (listed or b"").decode(errors="replace").split("\0") if self._at_hand else []
        return [
            *filter(None, top),
            *(path for path, (_, shown) in self._files.items() if not shown),
        ]

    def _checker(self) -> Checker:
        context = self._context
        with context.store.read() as db:
            stories = Stories(context.store, runs.field(db, self._projects))
        return Checker(
            store=context.store,
            stories=stories,
            projects=self._projects,
            reader=self._reader,
            min_runs=context.settings.diagnose.min_runs,
            instructions={path: text for path, (text, _) in self._files.items()},
            back_test=self._back_test,
        )

    def _back_test(self, fix: Fix, finding: Finding, seen: Sequence[Occurrence]) -> BackTest:
        return BackTest(holds=True, summary="PENDING")

    def _last_pass(self) -> Pass:
        with self._context.store.read() as db:
            found = remarks.of_kind(db, Pass, self._projects)
        project = self._projects[0]
        return (
            found[0]
            if found
            else Pass(
                id=fingerprint("pass", project), project=project, reader=self._reader, at=now()
            )
        )

    def _keep(self, state: Pass) -> None:
        with self._context.store.write() as db:
            remarks.put(db, replace(state, reader=self._reader, at=now()))

    def _note_refusal(self, arguments: Mapping[str, Any], reply: ToolReply) -> None:
        """A mended claim keeps its title or its matchers, and takes its refusal back."""
        last = self._last_pass()
        title = one_line(excerpt(str(arguments.get("title", "")), 400), 160)
        match = fingerprint(str(arguments.get("match")))
        refused = {
            key: said for key, said in last.refused.items() if key != match and said[0] != title
        }
        refused |= {match: (title, one_line(reply.text, 300))} if reply.failed else {}
        if refused != last.refused:
            self._keep(replace(last, refused=refused))
