"""An edit for a line that misleads, and a hook for a rule that writing down has not kept."""

import re

from woodshed.core.components import Check, Edit, Guard
from woodshed.core.findings import BackTest, Fix
from woodshed.core.guards import OPEN, shape_of
from woodshed.core.instructions.commands import Written
from woodshed.core.instructions.rules import Ban, Duty
from woodshed.core.redaction import redact
from woodshed.core.text import CODE_SPAN, code, count
from woodshed.loop.diagnose.instructions.audit import Line
from woodshed.loop.diagnose.instructions.decay import Decay
from woodshed.loop.diagnose.instructions.judging import Judgement

_SHORT_LINE_CHARS = 120


def edit(line: Line, decay: Decay) -> Fix | None:
    path, old = line.file.path, line.statement.source
    once = f"\n{line.file.text}\n".count(f"\n{old}\n") == 1
    ours = "<!--" in old
    if ours or not once or redact(old) != old or not path.endswith((".md", ".mdc")):
        return None
    if decay.new:
        # Plain spelling drops a `./` that the line may have.
        pattern = rf"(?:(?<![\w./-])|(?<=\./)){re.escape(decay.old)}(?![\w-]|[.:]\w)"
        new = re.sub(pattern, decay.new.replace("\\", r"\\"), old)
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


def enforcement(line: Line, judgement: Judgement) -> Fix | None:
    rule, path = judgement.rule, line.file.path
    broken, kept = len(judgement.broken), len(judgement.followed)
    summary = (
        f"The written rule was broken in {broken} of the {count(broken + kept, 'run')} that show."
    )
    backtest = BackTest(holds=True, summary=summary, followed=kept)
    if isinstance(rule, Duty) and all(map(_is_plain, rule.commands)):
        commands = tuple(each.text for each in rule.commands)
        what = " or ".join(map(code, commands))
        text = (
            f"Run {what} before {rule.gate}, as {path} says. You have changed files since it ran."
        )
        check = Check(id="", text=text, commands=commands, after=rule.after or line.file.paths)
        about = f"Remind the agent to run {what} when it is about to finish without it."
        return Fix(text=about, basis=judgement.reason, component=check, backtest=backtest)
    if isinstance(rule, Ban) and _is_plain(rule.command):
        use = rule.instead.text if rule.instead and _is_plain(rule.instead) else ""
        guard = Guard(
            id="",
            avoid=_anywhere(rule.command),
            use=use and f"{use} {OPEN}",
            error=f"{path} says: {line.statement.text}",
        )
        if line.file.paths or not guard.shapes[0]:
            return None
        about = f"Stop {code(rule.command.text)} before it runs, and quote the rule to the agent."
        return Fix(
            text=about,
            basis=judgement.reason,
            avoid=guard.avoid,
            component=guard,
            backtest=backtest,
        )
    return None


def _is_plain(command: Written) -> bool:
    return (
        command.is_whole and bool(shape_of(command.text)) and redact(command.text) == command.text
    )


def _anywhere(command: Written) -> str:
    """Its flags and arguments may stand among others."""
    words, named = command.command.words, len(command.command.name)
    return f" {OPEN} ".join([" ".join(words[:named]), *words[named:]]) + f" {OPEN}"
