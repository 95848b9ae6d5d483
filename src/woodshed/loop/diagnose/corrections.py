"""Finds what the user has had to tell the agent, and that holds beyond one run."""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from woodshed.core import shell
from woodshed.core.detectors import History
from woodshed.core.events import Actor, Event, Message, Status, ToolCall
from woodshed.core.findings import Cost, Finding, FindingKind, Fix, Occurrence
from woodshed.core.records import fingerprint
from woodshed.core.runs import Run
from woodshed.core.similarity import key_words, overlap
from woodshed.core.statements import prohibits, standing_rules
from woodshed.core.text import code, count, one_line
from woodshed.loop.diagnose.costs import Meter
from woodshed.loop.diagnose.evidence import count_runs, finding_of, grouped

_SAME_RULE = 0.6
_LOOK_BACK = 8
_RULED_OUT = re.compile(
    r"(?i)\b(?:do not|don['’]?t|never|stop|not|instead of|rather than)\b([^,;]*)"
)


class CorrectionDetector:
    name = "correction"
    version = 1

    def scan(self, run: Run, events: Sequence[Event]) -> Iterator[Occurrence]:
        meter, calls = Meter(events), list[tuple[int, ToolCall]]()
        acted = False
        for index, event in enumerate(events):
            if isinstance(event, ToolCall):
                calls.append((index, event))
            # What is said before the agent has done anything is a brief, and corrects nothing.
            acted = acted or event.actor is Actor.AGENT
            if not (acted and isinstance(event, Message) and event.actor is Actor.USER):
                continue
            for rule in standing_rules(event.text):
                start, command = _target(rule, calls[-_LOOK_BACK:]) or (index, None)
                cause = (self.name, *sorted(key_words(rule)))
                cost = meter.charge(cause, start)
                yield Occurrence(
                    cause=cause,
                    run=run.id,
                    event=event.id,
                    at=event.at,
                    action=command or "",
                    result=f"the user said: {rule}",
                    cost=replace(cost, calls=max(cost.calls, 1)),
                    details={"rule": rule},
                )

    def conclude(self, occurrences: Sequence[Occurrence], history: History) -> Iterator[Finding]:
        for project, said in grouped(occurrences, lambda each: each.project).items():
            for group in _by_meaning(said):
                command = next((each.action for each in group if each.action), None)
                repeats = list(_repeats(command, group, history)) if command else []
                if count_runs([*group, *repeats]) >= history.min_runs:
                    yield self._finding(project, group, command, repeats, history)

    def _finding(
        self,
        project: str,
        said: list[Occurrence],
        command: str | None,
        repeats: list[Occurrence],
        history: History,
    ) -> Finding:
        rule = str(said[0].details["rule"])
        text = f"{rule[0].upper()}{rule[1:]}."
        basis = f"The user said so in {count(count_runs(said), 'run')}"
        if command and command not in rule and prohibits(rule):
            text += f" That rules out {code(command)}."
        if repeats:
            others = count(count_runs(repeats), "other run")
            basis += f", and the agent went for {code(command or '')} in {others}"
        return finding_of(
            [*repeats, *said],
            history,
            id=fingerprint(project, said[0].cause),
            kind=FindingKind.FRICTION,
            detector=self.name,
            title=f"You had to say “{one_line(rule, 90)}”",
            fix=Fix(text=text, basis=f"{basis}.", avoid=command),
        )


def _target(rule: str, calls: Sequence[tuple[int, ToolCall]]) -> tuple[int, str] | None:
    """The recent command that a rule forbids by name: `git stash` for "do not stash anything"."""
    clauses = [part for clause in _RULED_OUT.findall(rule) for part in re.split(r" n?or ", clause)]
    for index, call in reversed(calls):
        # Having run the tests is no offence against "never test".
        if not (call.rejected or re.search(r"(?i)\b(?:use|run|using|running)\b", rule)):
            continue
        for command in shell.parse(call.command or ""):
            words = [key_words(word.replace(":", " ")) for word in command.words]
            for banned in filter(None, map(key_words, clauses)):
                # Every word must be in it: "never commit secrets" does not rule out `git commit`.
                if banned <= set().union(*words) and not command.looks:
                    last = max(at for at, each in enumerate(words) if each & banned)
                    return index, " ".join(command.words[: last + 1])
    return None


def _by_meaning(said: Sequence[Occurrence]) -> list[list[Occurrence]]:
    groups: list[list[Occurrence]] = []
    for occurrence in said:
        for group in groups:
            if _same_rule(group[0], occurrence):
                group.append(occurrence)
                break
        else:
            groups.append([occurrence])
    return groups


def _same_rule(first: Occurrence, second: Occurrence) -> bool:
    if first.action and first.action == second.action:
        return True
    if overlap(set(first.cause[1:]), set(second.cause[1:])) < _SAME_RULE:
        return False
    # "Use A, not B" and "use B, not A" have the same words.
    banned = [
        key_words(" ".join(_RULED_OUT.findall(each.details["rule"]))) for each in (first, second)
    ]
    if all(banned):
        return not banned[0].isdisjoint(banned[1])
    return not any(prohibits(each.details["rule"]) for each in (first, second))


def _repeats(command: str, said: Sequence[Occurrence], history: History) -> Iterator[Occurrence]:
    """Other runs in which the user turned that command down, or it ran after they forbade it."""
    name, first = tuple(command.split()), said[0]
    seen = {each.root for each in said}
    for run, call in reversed(history.calls([first.project], command)):
        turned_down = call.status is Status.REJECTED
        too_late = bool(first.at and call.at and call.at > first.at)
        ran = any(each.words[: len(name)] == name for each in shell.parse(call.command or ""))
        if ran and (turned_down or too_late) and run.root not in seen:
            seen.add(run.root)
            yield replace(
                first,
                run=run.id,
                root=run.root,
                source=run.source,
                event=call.id,
                at=call.at,
                action=call.command or "",
                result="rejected by the user" if turned_down else "run after the user ruled it out",
                cost=Cost(calls=1, seconds=None if turned_down else call.seconds),
            )
