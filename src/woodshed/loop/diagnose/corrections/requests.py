"""Requests that recur in much the same words: follow-ups, preferences and chores."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from woodshed.core.components import Plan
from woodshed.core.components.plan import Step
from woodshed.core.findings import Fix
from woodshed.core.records import fingerprint
from woodshed.core.sentences import prefers
from woodshed.core.similarity import overlap
from woodshed.core.text import code, count
from woodshed.loop.diagnose.corrections.deeds import Kind
from woodshed.loop.diagnose.corrections.habits import (
    Habit,
    in_one_day,
    is_rare,
    quoted,
    runs_of,
    share,
    typical,
)
from woodshed.loop.diagnose.corrections.remarks import Said
from woodshed.loop.diagnose.corrections.terms import A_PERSONS_CALL, COMMONPLACE, pairs_of, terms_of
from woodshed.loop.diagnose.corrections.turns import HANDOVER
from woodshed.loop.diagnose.friction.lines import read_line

_MIN_RUNS = 3
_SAME_WORDS = 0.7
_MAX_CLAUSES = 6
_MAX_WORDINGS = 20
_MOST = 0.6
_WIDE_SHARE = 0.04
_ROUTINE_SHARE = 0.15
"""Asked in so many of all runs, it is how the user works rather than what one task needed."""
_QUOTED = re.compile(r'"([^"]+)"')
_FORGE = re.compile(r"(?:gh|glab) (?:api|pr|mr|run)\b")
_INSTRUCTION_FILE = re.compile(r"(?i)(?:claude|agents|gemini)\.md")


def requests_in(said: Sequence[Said], of_runs: int, min_runs: int) -> Iterator[Habit]:
    """Each clause goes to the most widespread phrase that makes something of it."""
    least = max(min_runs, _MIN_RUNS)
    by_phrase: dict[tuple[str, ...], list[Said]] = defaultdict(list)
    for each in said:
        phrases: list[tuple[str, ...]] = [*sorted(pairs_of(each.clause.terms))]
        for phrase in phrases or [each.clause.terms[:1]]:
            if not COMMONPLACE.issuperset(phrase) and not each.clause.banned:
                by_phrase[phrase].append(each)
    common = [(phrase, group) for phrase, group in by_phrase.items() if len(group) >= least]
    taken: set[str] = set()
    for phrase, group in sorted(common, key=lambda each: -runs_of(each[1])):
        fresh = [each for each in group if each.clause.text not in taken]
        if runs_of(fresh) < least:
            continue
        habit = _same_request(phrase, fresh, of_runs, least) or _preference(phrase, fresh, of_runs)
        if habit and runs_of(habit.said) >= least:
            taken.update(each.clause.text for each in habit.said)
            yield habit


def _same_request(
    phrase: tuple[str, ...], group: list[Said], of_runs: int, least: int
) -> Habit | None:
    """The phrase must be the gist of its clauses. A subject of the project is only mentioned."""
    group = [each for each in group if len(each.remark.clauses) <= _MAX_CLAUSES]
    same = _most_alike(group)
    if not (best := typical(same)) or share(same, lambda each: each.clause.report) > 1 - _MOST:
        return None
    if len({text for each in group for text in _QUOTED.findall(each.clause.text)}) > 1:
        return None  # Its words stay, and its value is another in each task.
    words = set(best.clause.terms)
    same = [each for each in same if each.remark.changed or not each.clause.question]
    if runs_of(same) < least or len(same) < len(group) / 2:
        return None
    if share(same, lambda each: each.remark.changed or each.remark.commands) < _MOST:
        return None
    key, text = ("request", *phrase), best.clause.text
    alone = [each for each in same if len(each.remark.clauses) == 1] or same
    opens_or_merges = share(alone, lambda each: _hands_over(each, "create", "merge")) >= 0.5
    if opens_or_merges or _INSTRUCTION_FILE.search(text):
        return None
    later = [each for each in same if not each.remark.opening]
    follows = len(later) >= 0.75 * len(same) and len(phrase) > 1
    unasked = follows and A_PERSONS_CALL.isdisjoint(words)
    habit = _follow_up(key, later, text, of_runs) if unasked else None
    return habit or _chore(key, same, text, of_runs)


def _most_alike(group: list[Said]) -> list[Said]:
    wordings = Counter(frozenset(each.clause.terms) for each in group).most_common(_MAX_WORDINGS)
    alike = (
        [each for each in group if _says_the_same(set(words), set(each.clause.terms))]
        for words, _ in wordings
    )
    return max(alike, key=runs_of, default=[])


def _says_the_same(words: set[str], other: set[str]) -> bool:
    """The other may add a few words, unless there are too few to make a request of their own."""
    adds_little = len(words) > 2 and words <= other and len(other - words) <= 3
    return adds_little or overlap(words, other) >= _SAME_WORDS


def _hands_over(said: Said, *verbs: str) -> bool:
    return any(each.endswith(verbs) for each in said.remark.handovers)


def _follow_up(key: tuple[str, ...], said: list[Said], text: str, of_runs: int) -> Habit | None:
    """What the user asks for once the agent thinks that it is done."""
    basis = f"The user had to ask in {count(runs_of(said), 'run')}."
    pushed = share(said, lambda each: each.remark.after_push or _hands_over(each, "create"))
    if pushed >= _MOST:
        if runs_of(said) < max(5, _ROUTINE_SHARE * of_runs):
            return None
        fix = "After you open or update a pull request, "
        if share(said, lambda each: each.remark.changed and each.remark.after_push) >= _MOST:
            fix += "wait for its checks and reviews, and then "
        fix += f"do this without being asked, where it applies: {quoted(text)}."
        title = f"You keep having to say {quoted(text, 70)} once a pull request is open"
        return Habit(key, said, title, Fix(text=fix, basis=basis), subject=text)
    if share(said, lambda each: any(map(_FORGE.match, each.remark.commands))) >= 1 - _MOST:
        return None  # The user pushed, so what they point to was not there at the hand-back.
    mends = share(said, lambda each: each.remark.after_edits and each.remark.changed)
    if mends < _MOST or share(said, lambda each: _hands_over(each, "commit", "push")) >= _MOST:
        return None
    documents = share(said, lambda each: each.remark.only_documents) >= _MOST
    work = "a change to the documentation" if documents else "a change"
    fix = f"Before you hand back {work}, see to this without being asked: {quoted(text)}."
    title = f"You keep having to say {quoted(text, 70)} after the agent's edits"
    minor = in_one_day(said) or runs_of(said) < max(4, _WIDE_SHARE * of_runs)
    return Habit(key, said, title, Fix(text=fix, basis=basis), minor, text, last_step=True)


def _chore(key: tuple[str, ...], said: list[Said], text: str, of_runs: int) -> Habit | None:
    """It becomes a skill if the same commands did it in most runs, and not only git or checks."""
    places: dict[str, dict[str, int]] = defaultdict(dict)
    for each in said:
        for place, line in enumerate(each.remark.commands):
            places[line].setdefault(each.occurrence.root, place)
    runs = runs_of(said)
    usual = [line for line, seen in places.items() if len(seen) >= max(_MIN_RUNS, _MOST * runs)]
    usual.sort(key=lambda line: sum(places[line].values()) / len(places[line]))
    own = [line for line in usual if not (line.startswith("git ") or HANDOVER.match(line))]
    by_hand = share(said, lambda each: each.remark.edited) > 1 - _MOST
    if len(usual) < 2 or by_hand or all(read_line(line)[2] for line in own):
        return None
    plan = Plan(
        id="",
        name="-".join(re.findall("[a-z]+", text.lower())[:5]) or f"chore-{fingerprint(key)[:6]}",
        problem=text,
        when=f"Use when the user asks {quoted(text)}, in these or similar words.",
        steps=tuple(Step(name=line, command=line) for line in usual),
    )
    fix = Fix(
        text=f"When the user asks {quoted(text)}, run {', then '.join(map(code, usual))}.",
        basis=f"The agent did it so in most of {count(runs, 'run')}.",
        component=plan,
    )
    minor = is_rare(said, of_runs)
    return Habit(key, said, f"You keep starting the same chore: {quoted(text, 70)}", fix, minor)


def _preference(phrase: tuple[str, ...], group: list[Said], of_runs: int) -> Habit | None:
    """A way of working, named in run after run, and no part of what those runs were about."""
    later = [each for each in group if not each.remark.opening]
    on_topic = any(set(phrase) <= set(each.remark.topic) for each in later)
    if on_topic or len(later) < len(group) - 1:
        return None
    if len(phrase) < 2 or not COMMONPLACE.isdisjoint(set(phrase) - {"use"}):
        return None
    direct = [
        each
        for each in later
        if (prefers(each.clause.text) and set(phrase) <= set(each.clause.terms[:4]))
        or _sets_an_argument(each, phrase)
    ]
    days = Counter(each.occurrence.at and each.occurrence.at.date() for each in later)
    if len(days) < 2 or not (best := typical(direct)):
        return None
    text = re.sub(r"\s*[(（].*", "", best.clause.text)
    fix = Fix(
        text=f"Keep to this without being told, wherever it applies: {quoted(text)}.",
        basis=f"The user brought it up in {count(runs_of(later), 'run')}.",
    )
    title = f"You keep having to say {quoted(text, 70)}"
    words = " ".join(word for word in text.split() if not set(phrase).isdisjoint(terms_of(word)))
    return Habit(("preference", *phrase), later, title, fix, is_rare(later, of_runs), words)


def _sets_an_argument(said: Said, phrase: tuple[str, ...]) -> bool:
    values = (each.detail for each in said.remark.deeds if each.kind is Kind.ARGUMENT)
    return any(not set(terms_of(value)).isdisjoint(phrase) for value in values)
