"""Steps that the agent keeps leaving out: requests, in whatever words, that lead to one deed."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from woodshed.core.components import Check
from woodshed.core.findings import Fix
from woodshed.core.text import code, count
from woodshed.loop.diagnose.corrections.deeds import REPLIED, Deed, Kind
from woodshed.loop.diagnose.corrections.habits import (
    Habit,
    is_rare,
    quoted,
    runs_of,
    share,
    typical,
)
from woodshed.loop.diagnose.corrections.remarks import Said
from woodshed.loop.diagnose.corrections.terms import (
    COMMONPLACE,
    DOCUMENTATION,
    VERSION_CONTROL,
    terms_of,
)

_MIN_RUNS = 3
_SHORT_TERMS = 7
_MOMENTS = {
    "merge": "merge a pull request",
    "create": "open a pull request",
    "commit": "commit or push",
    "push": "commit or push",
}
_THE_WORK_ITSELF = frozenset(terms_of("plan execute implement brainstorm develop work build start"))
"""A skill of such a name is asked for as a go-ahead, and is no step that was left out."""
_LAST_STEPS = (Kind.RECORD, Kind.DOCUMENTATION)
_CUES = {
    Kind.DOCUMENTATION: " ".join(DOCUMENTATION),
    Kind.FOLD: "commit fold fixup amend コミット 提交",
    Kind.REVIEWS: "review comment feedback レビュー コメント 指摘",
    Kind.RED_CI: "ci check fail",
}
"""Of a message's clauses, the one with most of these is quoted."""

_Found = list[tuple[Said, Deed]]


@dataclass(frozen=True)
class _Requests:
    """Those that led to one deed."""

    name: str
    said: list[Said]
    deeds: list[Deed]
    varies: bool
    """The user has named other values for the same argument."""

    @property
    def words(self) -> str:
        return quoted((typical(self.said) or self.said[-1]).clause.text, 90)

    @property
    def detail(self) -> str:
        return Counter(each.detail for each in self.deeds).most_common(1)[0][0]

    @property
    def runs_with_detail(self) -> int:
        pairs = zip(self.said, self.deeds, strict=True)
        return runs_of(said for said, deed in pairs if deed.detail == self.detail)

    def moment(self) -> str | None:
        """What the agent went on to do in a third of them or more, the furthest first."""
        for verb, moment in _MOMENTS.items():
            then = sum(any(line.endswith(verb) for line in each.before) for each in self.deeds)
            if 3 * then >= len(self.deeds):
                return moment
        return None

    def fix(self, text: str, check: Check | None = None, personal: bool = False) -> Fix:
        runs = count(runs_of(self.said), "run")
        basis = f"The user had to ask in {runs}, in words such as {self.words}."
        return Fix(text=text, basis=basis, component=check, personal=personal)


@dataclass(frozen=True)
class _Advice:
    title: str
    fix: Fix | None
    subject: str = ""
    """What a line of an instruction file would name, if it said the same."""


def steps_in(said: Sequence[Said], of_runs: int, min_runs: int) -> Iterator[Habit]:
    by_deed: dict[tuple[Kind, str], dict[str, tuple[Said, Deed]]] = defaultdict(dict)
    order = {id(each): place for place, each in enumerate(said)}
    for each in said:
        for deed in each.remark.deeds:
            known, event = by_deed[deed.kind, deed.name], each.occurrence.event
            if event not in known or _names(each, deed) > _names(*known[event]):
                known[event] = each, deed
    settings = Counter(tuple(name.split()[:2]) for kind, name in by_deed if kind is Kind.ARGUMENT)
    for (kind, name), found in by_deed.items():
        if kind is Kind.SKILL:
            found = _mentions(name, said) | found
        kept = _left_out(kind, list(found.values()))
        kept.sort(key=lambda each: order[id(each[0])])
        varies = settings[tuple(name.split()[:2])] > 1
        requests = _Requests(name, [each for each, _ in kept], [deed for _, deed in kept], varies)
        enough = runs_of(requests.said) >= max(min_runs, _MIN_RUNS)
        if enough and (advice := _ADVICE[kind](requests)):
            # What a run opens with is its task, and nothing that the agent left out.
            opens = share(requests.said, lambda each: each.remark.opening) > 0.5
            minor = is_rare(requests.said, of_runs) or opens or advice.fix is None
            key = ("step", kind, name)
            last = kind in _LAST_STEPS or (kind is Kind.SKILL and requests.moment() is not None)
            yield Habit(key, requests.said, advice.title, advice.fix, minor, advice.subject, last)


def _mentions(skill: str, said: Sequence[Said]) -> dict[str, tuple[Said, Deed]]:
    """A skill that is loaded already is asked for again with no call to show for it."""
    start = terms_of(skill.rpartition(":")[2])[:2]
    deed = Deed(kind=Kind.SKILL, name=skill)
    return {
        each.occurrence.event: (each, deed)
        for each in said
        if len(start) == 2 and COMMONPLACE.isdisjoint(start) and not each.clause.banned
        if set(start) <= set(each.clause.terms) and not each.clause.question
    }


def _names(said: Said, deed: Deed) -> int:
    """How much of the deed's name the clause holds."""
    name = _CUES.get(deed.kind) or f"{deed.name} {deed.detail}"
    return len(set(said.clause.terms) & set(terms_of(name)))


def _left_out(kind: Kind, found: _Found) -> _Found:
    """Without the requests that were simply the task."""
    later = [(said, deed) for said, deed in found if not said.remark.opening]
    short = [(said, deed) for said, deed in later if len(said.clause.terms) <= _SHORT_TERMS]
    if kind is Kind.RECORD:
        return _about_a_record(found)
    if kind is Kind.CHECK:
        return short
    if kind is Kind.DOCUMENTATION:
        orders = ((said, deed) for said, deed in later if not said.clause.question)
        return [(said, deed) for said, deed in orders if _names(said, deed)]
    if kind is Kind.FOLD:
        # "Commit it" may end in an amend for reasons of the agent's own.
        return [(said, deed) for said, deed in later if _says_more_than_commit(said)]
    if kind is Kind.SKILL:
        if not _THE_WORK_ITSELF.isdisjoint(terms_of(found[0][1].name.rpartition(":")[2])):
            return []
        # A skill that mostly opens runs, or is called by its name alone, is a way to start work.
        later = [(said, deed) for said, deed in later if not said.clause.text.startswith("/")]
        return later if len(later) >= 0.7 * len(found) else []
    return later


def _says_more_than_commit(said: Said) -> bool:
    return len(said.clause.terms) > 1 and set(said.clause.terms) - VERSION_CONTROL != set()


def _about_a_record(found: _Found) -> _Found:
    """It is named, or called by one other name in most runs, as "changelog" for HISTORY.md."""
    words = Counter(
        term for said, _ in found for term in set(said.clause.terms) - COMMONPLACE - DOCUMENTATION
    )
    usual = {term for term, times in words.items() if times >= max(_MIN_RUNS, len(found) / 2)}
    kept = [
        (said, deed)
        for said, deed in found
        if deed.named or not usual.isdisjoint(said.clause.terms)
        if said.remark.after_edits or len(said.clause.terms) <= _SHORT_TERMS
    ]
    # In a run about it, to ask for more of it is the task.
    unasked = (
        said
        for said, deed in kept
        if said.remark.after_edits and (not _names(said, deed) or not _is_the_task(said, deed))
    )
    return kept if runs_of(unasked) >= 2 else []


def _is_the_task(said: Said, deed: Deed) -> bool:
    return set(said.clause.terms) & set(terms_of(deed.name)) <= set(said.remark.topic)


def _check(requests: _Requests) -> _Advice | None:
    if requests.runs_with_detail < 2:
        return None  # Another test each time is no one step.
    command = requests.detail
    moment = requests.moment() or "hand back"
    text = f"After every change to the code, run {code(command)} before you {moment}"
    text += ", and mend what it reports."
    reminder = Check(id="", text=text, commands=(command.rpartition("&& ")[2],))
    title = f"You keep having to ask for {code(command, 60)} after the agent's edits"
    return _Advice(title, requests.fix(text, reminder))


def _skill(requests: _Requests) -> _Advice:
    skill, moment = code(requests.name, 60), requests.moment()
    when = f"before you {moment}" if moment else "for all work that its description covers"
    return _Advice(
        f"You keep having to ask for the {skill} skill",
        requests.fix(f"Use the {skill} skill {when}, without being asked."),
        requests.name,
    )


def _argument(requests: _Requests) -> _Advice | None:
    tool, key = (code(each, 60) for each in requests.name.split(" ")[:2])
    value = code(requests.detail)
    if requests.varies:
        return _value_for_one_kind_of_work(requests, tool, key)
    return _Advice(
        f"You keep having to name {value} as the {key} of {tool}",
        requests.fix(f"When you call {tool}, set {key} to {value}, unless the user names another."),
        requests.detail,
    )


def _value_for_one_kind_of_work(requests: _Requests, tool: str, key: str) -> _Advice | None:
    """There is no one default, but the user may name this value for the same work each time."""
    value = set(terms_of(requests.detail))
    own = [each for each in requests.said if value <= set(each.clause.terms)]
    words = Counter(term for each in own for term in set(each.clause.terms) - value - {"use"})
    for term, _ in words.most_common(1):
        same = [each for each in own if term in each.clause.terms]
        if runs_of(same) >= max(_MIN_RUNS, runs_of(own) * 0.6) and (best := typical(same)):
            said = quoted(best.clause.text, 90)
            text = f"Do this without being told, through the {key} of {tool}: {said}."
            return _Advice(f"You keep having to say {said}", requests.fix(text), requests.detail)
    return None


def _record(requests: _Requests) -> _Advice:
    path, name = code(requests.name), requests.name.rstrip("/").rpartition("/")[2].lstrip(".")
    if requests.name.endswith("/"):
        moment = requests.moment() or "hand back"
        text = (
            f"When your change calls for a {code(name)} entry, add it in {path} before you {moment}"
        )
    else:
        text = f"When your work changes what {path} records, update it before you hand back"
    own_name = all(each.named for each in requests.deeds)
    return _Advice(
        f"You keep having to ask for an update of {path}" + f": {requests.words}" * (not own_name),
        requests.fix(f"{text}, without being asked."),
        name if requests.name.endswith("/") else f"update {name}",
    )


def _documentation(_requests: _Requests) -> _Advice:
    """No fix, since such requests seldom mean the same documents."""
    return _Advice("You keep having to ask for the documentation after the agent's edits", None)


def _issue_link(requests: _Requests) -> _Advice:
    place = "commit message" if requests.name == "git commit" else "pull request's description"
    link = code(f"{requests.detail} #<issue number>")
    return _Advice(
        f"You keep having to ask for {code(requests.detail + ' #…')} in the {place}",
        requests.fix(f"When your work settles an issue, put {link} in the {place}."),
        f"{requests.detail} issue commit",
    )


def _fold(requests: _Requests) -> _Advice:
    return _Advice(
        "You keep having to ask for a change to be folded into the commit that it belongs to",
        requests.fix(
            "When a change mends a commit of the branch that you are working on, fold it into that "
            "commit with `git commit --fixup <commit>` and `git rebase -i --autosquash`, unless "
            "the commit is already on the default branch."
        ),
        "fixup",
    )


def _reviews(requests: _Requests) -> _Advice:
    replies = 3 * sum(each.detail == REPLIED for each in requests.deeds) >= len(requests.deeds)
    then = (
        "mend what is valid, and reply to each review comment" if replies else "mend what is valid"
    )
    return _Advice(
        f"You keep having to send the agent to the reviews of its pull request: {requests.words}",
        requests.fix(
            "After you open or update a pull request, let the review bots finish "
            "(`gh pr checks --watch`), read `gh pr view --comments` and "
            "`gh api --paginate 'repos/{owner}/{repo}/pulls/<number>/comments'`, then "
            f"{then} before you hand back."
        ),
        "wait review comments",
    )


def _red_ci(requests: _Requests) -> _Advice:
    text = (
        "After you push to a pull request, wait for `gh pr checks --watch --fail-fast`, and mend "
        "what fails before you hand back."
    )
    if requests.detail and requests.runs_with_detail >= max(2, runs_of(requests.said) / 2):
        text = f"Run {code(requests.detail)} before you push. {text}"
    return _Advice(
        "You keep having to tell the agent about its failing CI",
        requests.fix(text),
        "gh pr checks watch",
    )


def _language(requests: _Requests) -> _Advice:
    text = f"Answer in {requests.name}, summaries included, unless the user asks otherwise."
    title = f"You keep having to ask for the answer in {requests.name}"
    return _Advice(title, requests.fix(text, personal=True))


_ADVICE: dict[Kind, Callable[[_Requests], _Advice | None]] = {
    Kind.CHECK: _check,
    Kind.SKILL: _skill,
    Kind.ARGUMENT: _argument,
    Kind.RECORD: _record,
    Kind.DOCUMENTATION: _documentation,
    Kind.ISSUE_LINK: _issue_link,
    Kind.FOLD: _fold,
    Kind.REVIEWS: _reviews,
    Kind.RED_CI: _red_ci,
    Kind.LANGUAGE: _language,
}
