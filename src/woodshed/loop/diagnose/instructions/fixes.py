"""An edit for a line that misleads, and a hook for a rule that writing down has not kept."""

import re
from collections.abc import Sequence

from woodshed.core.components import Check, Edit, Guard
from woodshed.core.findings import BackTest, Fix
from woodshed.core.guards import OPEN, shape_of
from woodshed.core.instructions.commands import Written, written_in
from woodshed.core.instructions.rules import Ban, CommitFlag, Duty
from woodshed.core.redaction import redact
from woodshed.core.text import CODE_SPAN, code, count, one_line
from woodshed.loop.diagnose.instructions.audit import Line
from woodshed.loop.diagnose.instructions.decay import Decay
from woodshed.loop.diagnose.instructions.judging import GATES, PROSE, Judgement

_SHORT_LINE_CHARS = 120


def edit(line: Line, decay: Decay) -> Fix | None:
    path, old = line.file.path, line.statement.source
    once = f"\n{line.file.text}\n".count(f"\n{old}\n") == 1
    ours = "<!--" in old
    if ours or not once or redact(old) != old or not path.endswith((".md", ".mdc")):
        return None
    if decay.new:
        new = _replaced(line, decay.old, decay.new)
        text = f"In {path}, change {code(decay.old)} to {code(decay.new)}."
    elif decay.is_gone and _says_nothing_else(line):
        new, text = "", f"Remove the line about {code(decay.old)} from {path}."
    else:
        return None
    if new == old:
        return None
    return Fix(
        text=text,
        basis=decay.reason,
        exact=bool(decay.failed and decay.new),
        avoid=decay.old,
        component=Edit(id="", path=path, old=old, new=new),
        backtest=BackTest(holds=True, summary=decay.reason),
    )


def _replaced(line: Line, old: str, new: str) -> str:
    """A program's name may be a word of the prose too, so that changes only where it is code."""
    said = line.statement
    if old in new and new in said.source:
        return said.source
    # A path is known without the `./` that the line may have.
    pattern = re.compile(rf"(?:(?<![\w./-])|(?<=(?<![\w.])\./)){re.escape(old)}(?![\w-]|[.:][a-z])")

    def mend(text: str) -> str:
        return pattern.sub(lambda _: new, text)

    if old in line.paths:
        return mend(said.source)
    if said.in_code:
        command, mark, comment = said.source.partition(" #")
        return mend(command) + mark + comment
    return CODE_SPAN.sub(lambda span: mend(span[0]), said.source)


def _says_nothing_else(line: Line) -> bool:
    """It is one entry of a list of places or commands. An order would be lost with its line."""
    said = line.statement
    if said.in_code:
        return len(line.told) == 1
    lines = line.file.text.split("\n")
    below = lines[said.line] if said.line < len(lines) else ""
    has_children = len(below) - len(below.lstrip()) > len(said.source) - len(said.source.lstrip())
    entry = said.in_list and not said.is_step and said.text.lstrip("*").startswith("`")
    alone = len(CODE_SPAN.findall(said.text)) == 1 and len(said.text) <= _SHORT_LINE_CHARS
    return entry and alone and not has_children


def enforcement(line: Line, judgements: Sequence[Judgement]) -> Fix | None:
    """Several judgements are the steps of one checklist, or the bans of one line."""
    rule = judgements[0].rule
    made: tuple[str, Check | Guard] | None
    if isinstance(rule, Duty):
        made = _check(line, rule, judgements)
    elif isinstance(rule, Ban):
        made = _guard(line, rule.command, rule.instead)
    elif isinstance(rule, CommitFlag) and not rule.wanted:
        made = _guard(line, written_in(f"git commit {rule.flag}", ["git"])[0], None)
    else:
        return None
    if made is None:
        return None
    broken = {one.work.run.id for each in judgements for one in each.broken}
    kept = {one.work.run.id for each in judgements for one in each.followed} - broken
    summary = f"It would have spoken in the {count(len(broken), 'run')} that broke the rule."
    return Fix(
        text=made[0],
        basis=" ".join(each.reason for each in judgements),
        component=made[1],
        backtest=BackTest(holds=True, summary=summary, followed=len(kept)),
    )


def commands_of(judgements: Sequence[Judgement]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(each.text for each in _duty_commands(judgements)))


def _duty_commands(judgements: Sequence[Judgement]) -> list[Written]:
    return [one for each in judgements if isinstance(each.rule, Duty) for one in each.rule.commands]


def _check(line: Line, duty: Duty, judgements: Sequence[Judgement]) -> tuple[str, Check] | None:
    if not all(map(_is_plain, _duty_commands(judgements))):
        return None
    commands, after = commands_of(judgements), duty.after or line.file.paths
    needs_all = len(commands) > len(duty.commands)
    what = (" and " if needs_all else " or ").join(map(code, commands))
    gate = " ".join(GATES.get(duty.gate, ()))
    check = Check(
        id="",
        text=f"You have changed files. {line.file.path} says to run {what} before {duty.gate}.",
        commands=commands,
        needs_all=needs_all,
        after=after,
        exempt=() if duty.after else tuple(PROSE),
        before=gate or None,
    )
    moment = f"run {code(gate)}" if gate else "finish"
    return f"Add a hook that reminds the agent of {what} when it is about to {moment}.", check


def _guard(line: Line, bad: Written, good: Written | None) -> tuple[str, Guard] | None:
    """A guard cannot tell a folder's own rule from the others', nor a search from a filter."""
    if not _is_plain(bad) or line.file.paths or bad.command.looks:
        return None
    guard = Guard(
        id="",
        avoid=_anywhere(bad),
        use=f"{good.text} {OPEN}" if good and _is_plain(good) else "",
        error="",
        text=redact(f"{line.file.path} says: {one_line(line.statement.text, 300)}"),
    )
    about = f"Add a hook that stops {code(bad.text)} before it runs, and quotes the rule."
    return (about, guard) if guard.shapes[0] else None


def _is_plain(command: Written) -> bool:
    return (
        command.is_whole and bool(shape_of(command.text)) and redact(command.text) == command.text
    )


def _anywhere(command: Written) -> str:
    """Its flags and arguments may stand among others."""
    words, named = command.command.words, len(command.command.name)
    return f" {OPEN} ".join([" ".join(words[:named]), *words[named:]]) + f" {OPEN}"
