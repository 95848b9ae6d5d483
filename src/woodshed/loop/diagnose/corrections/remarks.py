"""Each thing that a user said in a run, with where it was said and what the agent did next."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from woodshed.core import sentences, shell
from woodshed.core.events import Actor, ToolCall
from woodshed.core.findings import Occurrence
from woodshed.core.records import Record
from woodshed.loop.diagnose.corrections.deeds import Deed, deeds_of
from woodshed.loop.diagnose.corrections.terms import GENERAL, terms_of
from woodshed.loop.diagnose.corrections.turns import Turn, turns_of
from woodshed.loop.diagnose.friction.lines import Role
from woodshed.loop.diagnose.friction.trace import Trace

_MAX_COMMANDS = 6
_MAX_COMMAND_CHARS = 120
_LOOK_BACK_EVENTS = 24
_MAX_CLAUSE_TERMS = 16


class Clause(Record, frozen=True, kw_only=True, omit_defaults=True):
    text: str
    terms: tuple[str, ...]
    banned: tuple[str, ...] = ()
    """The terms that stand under a negation."""
    question: bool = False
    report: bool = False
    """It tells how things stand, and asks for nothing."""
    rule: bool = False
    for_now: bool = False
    rules_out: str | None = None
    """The recent command that it forbids by name."""


class Remark(Record, frozen=True, kw_only=True, omit_defaults=True):
    clauses: tuple[Clause, ...]
    opening: bool = False
    """The agent had done nothing yet, so it is a brief and corrects nothing."""
    after_edits: bool = False
    after_push: bool = False
    topic: tuple[str, ...] = ()
    """Its terms that the run's brief and edited files hold too."""

    deeds: tuple[Deed, ...] = ()
    commands: tuple[str, ...] = ()
    """The first that the agent ran next."""
    edited: bool = False
    """The agent then edited files itself."""
    changed: bool = False
    """It edited files, or ran a command that changes them."""
    only_documents: bool = False
    handovers: tuple[str, ...] = ()


class Said(NamedTuple):
    """One clause of a remark, as `conclude` gets it back."""

    occurrence: Occurrence
    remark: Remark
    clause: Clause


def remarks_in(trace: Trace, folder: str | None) -> Iterator[tuple[Turn, Remark]]:
    acts = (at for at, each in enumerate(trace.events) if each.actor is Actor.AGENT)
    first_act = next(acts, len(trace.events))
    topic: set[str] = set()
    edited = pushed = False
    for turn in turns_of(trace, folder):
        for path in turn.edited(turn.start, turn.index):
            edited = True
            topic.update(terms_of(" ".join(path.split("/")[-2:])))
        pushed = pushed or bool(set(turn.handovers(turn.start, turn.index)) - {"git commit"})
        if clauses := tuple(_clauses(turn)):
            asked = {term for each in clauses for term in each.terms if term not in each.banned}
            steps = turn.steps(turn.index, turn.end)
            changes = (step.role is Role.CHANGE and step.job[:4] != "git " for step in steps)
            worked = (step.line for step in steps if not step.call.failed)
            lines = dict.fromkeys(line for line in worked if len(line) <= _MAX_COMMAND_CHARS)
            paths = turn.edited(turn.index, turn.end)
            remark = Remark(
                clauses=clauses,
                opening=turn.index < first_act,
                after_edits=edited,
                after_push=pushed,
                topic=tuple(sorted(topic & asked)),
                deeds=deeds_of(turn, asked),
                commands=tuple(lines)[:_MAX_COMMANDS],
                edited=bool(paths),
                changed=bool(paths) or any(changes),
                only_documents=bool(paths) and all(each.endswith(".md") for each in paths),
                handovers=turn.handovers(turn.index, turn.end),
            )
            yield turn, remark
        if turn.index < first_act:
            topic.update(terms_of(turn.message.text))


def _clauses(turn: Turn) -> Iterator[Clause]:
    for sentence in map(sentences.bare, sentences.own_sentences(turn.message.text)):
        for text in sentences.clauses_of(sentence):
            terms = terms_of(text.replace(sentences.LINK, ""))
            rule, banned = sentences.is_rule(text), sentences.ruled_out(text)
            if terms and (rule or len(terms) <= _MAX_CLAUSE_TERMS):
                yield Clause(
                    text=text,
                    terms=tuple(terms),
                    banned=tuple(terms_of(" ".join(banned))),
                    question=sentences.is_question(sentence),
                    report=sentences.is_report(text),
                    rule=rule,
                    for_now=sentences.is_for_now(text),
                    rules_out=_command_named(turn, text, banned) if rule else None,
                )


def _command_named(turn: Turn, rule: str, banned: Sequence[str]) -> str | None:
    """`git stash` for "do not stash anything"."""
    parts = (part for clause in banned for part in re.split(r" n?or ", clause))
    wanted = [terms for part in parts if (terms := set(terms_of(part)) - GENERAL)]
    about_running = re.search(r"(?i)\b(?:use|run|using|running)\b", rule)
    for call in reversed(turn.trace.events[max(turn.index - _LOOK_BACK_EVENTS, 0) : turn.index]):
        # Having run the tests is no offence against "never test".
        if not isinstance(call, ToolCall) or not (call.rejected or about_running):
            continue
        for command in shell.parse(call.command or ""):
            words = [set(terms_of(word)) for word in command.words]
            for terms in wanted:
                # Every word must be in it: "never commit secrets" does not rule out `git commit`.
                if terms <= set().union(*words) and not command.looks:
                    last = max(at for at, each in enumerate(words) if each & terms)
                    return " ".join(command.words[: last + 1])
    return None
