"""What each of Woodshed's own tools does."""

from woodshed.context import Context
from woodshed.core.components.tool import Access
from woodshed.core.errors import NotFoundError
from woodshed.core.profiles import PERSONAL, Change, Profile
from woodshed.core.proposals import Checks
from woodshed.core.recall import within_budget
from woodshed.core.records import fingerprint, now
from woodshed.core.runs import Feedback, Judge
from woodshed.core.text import count, excerpt
from woodshed.core.toolsets import ToolReply
from woodshed.features.maintenance import passes
from woodshed.features.practice_requests.api import PracticeRequests
from woodshed.features.practice_requests.records import PracticeRequest
from woodshed.features.profiles.api import Profiles
from woodshed.features.trials.api import Trials
from woodshed.features.trials.terms import Terms
from woodshed.integrations import plugins
from woodshed.loop.propose import own_edits
from woodshed.store import feedback, journal, profiles, proposals, runs
from woodshed.workspace.recall import Recall
from woodshed.workspace.toolbox import arguments as calls
from woodshed.workspace.toolbox import notebook, reports


class OwnTools:
    def __init__(self, context: Context, profile: str | None, agent: str | None) -> None:
        self._context = context
        self._named = Profiles(context).get(profile) if profile else None
        self._agent = agent
        self._version: Profile | None = None
        self._judged = False
        self.recall = Recall(context)
        self.client: str | None = None

    def start_practice(self, profile: Profile, *, judged: bool) -> None:
        self._named = self._version = profile
        self._judged, self.client = judged, profile.agent

    def sources(self) -> list[str | Profile]:
        return [self._version] if self._version else list(self._names())

    def reaches(self, agents: tuple[str, ...]) -> bool:
        return not agents or self.client is None or self.client in agents

    def answer(self, call: object) -> ToolReply:
        match call:
            case calls.AppendCall() | calls.EditCall():
                return self._edit(call)
            case calls.ToolRequestCall():
                return self._request_tool(call)
            case calls.HistoryCall():
                return self._read_history(call)
            case calls.RecallCall():
                text = self._remember(call)
            case calls.MaintenanceCall():
                text = self._maintain(call)
            case calls.FindingsCall() if call.id:
                text = reports.show_finding(self._context, call.id)
            case calls.FindingsCall():
                text = reports.list_findings(self._context, call.limit)
            case calls.FeedbackCall():
                text = self._take_feedback(call)
            case calls.PracticeCall():
                text = self._practise(call)
        return ToolReply(text=text)

    def _names(self) -> list[str]:
        """The first is the one that edits go to. A practice profile stands alone."""
        if self._named and self._named.agent:
            return [self._named.name]
        here = (self._named.name,) if self._named else self._context.projects()
        return list(dict.fromkeys((*here, PERSONAL)))

    @property
    def _actor(self) -> str:
        return f"agent:{self.client}" if self.client else "agent"

    def _remember(self, call: calls.RecallCall) -> str:
        found = self.recall.search(call.query, self.sources(), failures=not self._judged)
        found = [each for each in found if self.reaches(each.agents)]
        if not found:
            return "Nothing on record bears on that."
        lines = (each.line for each in within_budget(found, call.max_tokens))
        return "\n".join(lines) or "Raise `max_tokens`."

    def _edit(self, call: calls.AppendCall | calls.EditCall) -> ToolReply:
        context, names = self._context, self._names()
        with context.store.write() as db:
            profile, change = _change([profiles.live(db, name) for name in names], call)
            room = context.settings.notebook.max_chars
            proposal = own_edits.file(db, profile, change, call.reason, self._actor, room)
        caller = self.client if self.client in plugins.names("agents") else None
        model = self._version.model if self._version else None
        terms = Terms(agent=self._agent or profile.agent or caller, model=model)
        text = notebook.face_regression(
            context, proposal, lambda key: Trials(context).replay(key, terms)
        )
        with context.store.read() as db:
            harmful = proposals.find(db, proposal.id).regression is Checks.FAILED
        return ToolReply(text=text, failed=harmful)

    def _read_history(self, call: calls.HistoryCall) -> ToolReply:
        from woodshed.workspace.deep import OVER_MCP, Deep

        deep = Deep(self._context, self.client or "an agent", OVER_MCP)
        return deep.call(call.operation, call.arguments)

    def _maintain(self, call: calls.MaintenanceCall) -> str:
        if call.proposed_change:
            passes.suggest(self._context, call.proposed_change, self._actor)
        if call.action == "analyze":
            return reports.analyze(self._context, call.sessions)
        if call.action == "list_proposals":
            return reports.list_proposals(self._context, self._names())
        return reports.how_to_decide(self._context, self._names(), call.action, call.proposal_id)

    def _take_feedback(self, call: calls.FeedbackCall) -> str:
        context, names, typed = self._context, self._names(), call.id.strip().lower()
        projects = context.projects()
        known = {each.id: "finding" for each in reports.own_findings(context)}
        with context.store.write() as db:
            known |= {each.id: "run" for each in runs.field(db, projects)}
            known |= {e.id: e.kind for name in names for e in profiles.live(db, name).components}
            found = [key for key in known if key.startswith(typed)]
            if len(found) != 1:
                raise NotFoundError(f"No one component, finding or run has the id {typed!r}.")
            subject, kind = found[0], known[found[0]]
            given = Feedback(
                id=fingerprint("self-review", subject, self._actor, length=16),
                judge=Judge.MODEL,
                name="self-review",
                score=float(call.helpful),
                raw="helpful" if call.helpful else "not helpful",
                at=now(),
                run=subject if kind == "run" else None,
                finding=subject if kind == "finding" else None,
                comment=excerpt(call.comment, 2000) or None,
                author=names[0],
            )
            if given.run or given.finding:
                feedback.put(db, [given])
            action = f"{kind}.self_reviewed"
            journal.add(db, self._actor, action, subject, raw=given.raw, comment=given.comment)
        return f"Recorded as self-review of the {kind} {subject}."

    def _request_tool(self, call: calls.ToolRequestCall) -> ToolReply:
        from woodshed.features.tools.api import Tools

        made = Tools(self._context).request(
            call.text,
            examples=call.examples,
            source=call.source or None,
            tests=call.tests or None,
            access=Access(call.access),
            profile=self._names()[0],
            by_agent=True,
        )
        failed = made.proposal is not None and made.proposal.checks is Checks.FAILED
        return ToolReply(text=made.message, failed=failed)

    def _practise(self, call: calls.PracticeCall) -> str:
        requests, profile = PracticeRequests(self._context), self._names()[0]
        if call.action == "list":
            return "\n".join(map(_request, requests.list(profile)[-30:])) or "There are none."
        if call.action == "complete":
            key = call.id.strip().lower()
            return _request(requests.complete(key, call.result, by=self._actor, profile=profile))
        request = requests.create(profile, call.goal, call.tag, by=self._actor)
        tasks = count(len(requests.tasks_for(request)), "practice task")
        return f"{_request(request)}\nIt waits for your user's `woodshed worker`, and has {tasks}."


def _change(live: list[Profile], call: calls.AppendCall | calls.EditCall) -> tuple[Profile, Change]:
    """An edit goes to whichever notebook holds the lesson."""
    if isinstance(call, calls.AppendCall):
        return live[0], own_edits.appending(live[0], call.text)
    holder = next((each for each in live if own_edits.named(each, call.lesson)), live[0])
    return holder, own_edits.editing(holder, call.lesson, call.text)


def _request(request: PracticeRequest) -> str:
    tag = f" (tag: {request.tag})" if request.tag else ""
    result = f" Result: {request.result}" if request.result else ""
    return f"[{request.status} {request.id}] {request.goal}{tag}{result}"
