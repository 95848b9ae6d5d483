"""Standing rules: what a user has forbidden or laid down in more than one run."""

import re
from collections.abc import Iterator, Sequence

from woodshed.core.findings import Fix
from woodshed.core.sentences import is_lasting, prohibits
from woodshed.core.text import code, count
from woodshed.loop.diagnose.corrections.habits import Habit, in_one_day, quoted, runs_of, typical
from woodshed.loop.diagnose.corrections.remarks import Clause, Said
from woodshed.loop.diagnose.corrections.terms import COMMONPLACE, GENERAL, pairs_of, terms_of

_MOSTLY = 0.75
_ENOUGH_FOR_NOW = re.compile(r"(?i)\b(?:more|further) \w")
"""As in "no more changes", which bounds one conversation."""


def rules_in(said: Sequence[Said], min_runs: int) -> Iterator[Habit]:
    groups: list[list[Said]] = []
    for each in said:
        if each.clause.rule and not each.remark.opening:
            alike = (group for group in groups if _same_rule(group[0].clause, each.clause))
            if (group := next(alike, None)) is None:
                groups.append(group := [])
            group.append(each)
    for group in groups:
        best = typical(group) if runs_of(group) >= min_runs else None
        if best and runs_of(_contrary(best.clause, said)) <= runs_of(group):
            yield _habit(group, best.clause)


def _same_rule(first: Clause, second: Clause) -> bool:
    if first.rules_out and first.rules_out == second.rules_out:
        return True
    bans = [set(each.banned) - GENERAL for each in (first, second)]
    # "Use A, not B" and "use B, not A" have the same words.
    if all(bans) and bans[0].isdisjoint(bans[1]):
        return False
    if prohibits(first.text) != prohibits(second.text) and not all(bans):
        return False
    if any(set(pair) - GENERAL for pair in pairs_of(first.banned) & pairs_of(second.banned)):
        return True
    fewer, more = sorted((set(each.terms) - GENERAL for each in (first, second)), key=len)
    if len(fewer) < 2:
        return bool(fewer) and fewer == more
    # "Write messages in English" is not "write messages in the imperative".
    same_end = first.terms[-1] in second.terms or second.terms[-1] in first.terms
    return len(fewer & more) >= _MOSTLY * len(fewer) and same_end


def _contrary(rule: Clause, said: Sequence[Said]) -> list[Said]:
    """Requests for the very thing. If they outnumber "don't commit", that was for the moment."""
    banned = set(rule.banned) - GENERAL
    return [
        each
        for each in said
        if banned and not (each.clause.banned or each.clause.question or each.clause.rule)
        if banned <= set(each.clause.terms) and len(each.clause.terms) <= len(rule.terms) + 1
    ]


def _is_minor(group: list[Said], rule: Clause) -> bool:
    """A bare "don't" is often for the moment, so it needs a subject and a third run."""
    if any(each.clause.rules_out or is_lasting(each.clause.text) for each in group):
        return False
    if _ENOUGH_FOR_NOW.search(rule.text):
        return True
    return runs_of(group) < 3 or in_one_day(group) or COMMONPLACE.issuperset(rule.terms)


def _habit(group: list[Said], clause: Clause) -> Habit:
    rule = clause.text
    text = rule[0].upper() + rule[1:] + ("。" if "\u3000" <= rule[-1] <= "\u9fff" else ".")
    command = next((each.clause.rules_out for each in group if each.clause.rules_out), None)
    if command and command not in rule and prohibits(rule):
        text += f" That rules out {code(command)}."
    basis = f"The user said so in {count(runs_of(group), 'run')}."
    return Habit(
        key=("rule", *sorted(set(group[0].clause.terms))),
        said=group,
        title=f"You had to say {quoted(rule, 90)}",
        fix=Fix(text=text, basis=basis, avoid=command),
        minor=_is_minor(group, clause),
        subject=_shared_words(group, clause),
    )


def _shared_words(group: list[Said], rule: Clause) -> str:
    shared = set(rule.terms).intersection(*(each.clause.terms for each in group)) - GENERAL
    return " ".join(word for word in rule.text.split() if not shared.isdisjoint(terms_of(word)))
