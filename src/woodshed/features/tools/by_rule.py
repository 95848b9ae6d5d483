"""Turns a mined pipeline or sequence into a tool, with no model.

The script is a constant. Arguments reach it as quoted variables, which a shell never parses.
"""

import posixpath
import re
from collections.abc import Collection, Sequence
from itertools import count, pairwise

from msgspec.structs import replace

from woodshed.core.components.plan import Parameter
from woodshed.core.components.tool import Access, Allowance, Argument, Specification, Tool
from woodshed.core.opportunities import Opening, Opportunity
from woodshed.core.plans.parameters import slots
from woodshed.core.text import code
from woodshed.features.tools.modules import UnusableError, heading, identifier, tool_of
from woodshed.features.tools.records import RecordedUse, call_text

_WORD = re.compile(r"""(?:[^\s'"\\]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")+""")
_PLAIN = re.compile(r"[A-Za-z][A-Za-z0-9-]*")
_JOINS = {"|", "&&", "(", ")"}
_TAKE_ANY_TEXT = set("grep egrep rg find ls cat wc cut sort uniq tr head tail echo git".split())
_SHELLS = {"sh", "bash", "zsh", "dash", "ksh"}
_RUN_THEIR_ARGUMENTS = _SHELLS | set("eval ssh watch let [ [[ -exec -execdir -ok parallel".split())
_WRAPPERS = {"xargs", "env", "time", "timeout", "nice", "sudo", "exec", "command"}
_TAKE_A_PROGRAM = {"awk", "gawk", "sed", "jq", "yq"}
_WITH_VALUE = {"-F", "-v", "-i"}
_INTERPRETER = re.compile(r"python[\d.]*|node|perl|ruby|php|bun|deno")
_OWN_NAMES = {"os", "re", "subprocess", "str", "int", "ran", "output", "values"}
_FOR_BUILDS = Allowance(seconds=600, memory_mb=4096, disk_mb=1024)

_SOURCE = """\
import os
{re}import subprocess

SCRIPT = {script!r}


{heading}
{guards}    values: dict[str, str] = {{{values}}}
    ran = subprocess.run(
        ["bash", "-o", "pipefail", "-c", SCRIPT], env=os.environ | values, capture_output=True
    )
    output = (ran.stdout + ran.stderr).decode(errors="replace")
{verdict}
        raise RuntimeError(output)
    return output
"""
_PIPELINE_FAILED = """\
    # A search with no match, or a stage that `head` cut short, is no failure.
    if ran.returncode and ran.stderr and not ran.stdout:"""
_GUARD = """\
    if not re.fullmatch({pattern!r}, {name}):
        raise ValueError({message!r})
"""
_PROGRAMS_TEST = """\
def test_its_programs_are_installed() -> None:
    assert callable({name})
    for program in {programs!r}:
        assert shutil.which(program), f"no {{program}}: add its folder to practice.toolchain"
"""
_ARGUMENT_TESTS = """
def test_{argument}_is_never_shell_syntax() -> None:
    for hostile in ["x; touch hacked", "$(touch hacked)", "'`touch hacked`'", "x\\ntouch hacked"]:
        with contextlib.suppress(ValueError, RuntimeError):
            {name}({hostile})
        assert not Path("hacked").exists(), hostile

def test_{argument}_is_never_an_option() -> None:
    with contextlib.suppress(ValueError):
        {name}({option})
        raise AssertionError("--version was let through")
"""


def wrap(opportunity: Opportunity, taken: Collection[str]) -> tuple[Tool, list[RecordedUse]]:
    """The tool, under a name that is not `taken`, and the uses to replay."""
    commands = _commands(opportunity.template)
    names = {each.name: _argument_name(each.name) for each in opportunity.parameters}
    patterns = {each.name: _pattern(each, commands) for each in opportunity.parameters}
    arguments = {
        each.name: Argument(
            name=names[each.name],
            type="int" if all(re.fullmatch(r"0|[1-9]\d*", v) for v in each.examples) else "str",
            description=f"Such as {' or '.join(map(code, each.examples[:3]))}.",
        )
        for each in opportunity.parameters
    }
    uses = [
        RecordedUse(
            arguments={
                names[key]: int(value) if arguments[key].type == "int" else value
                for key, value in use.arguments.items()
            },
            result=use.output,
            has_result=use.output is not None,
            command=use.command,
        )
        for use in opportunity.uses
    ]
    builds = opportunity.opening is Opening.SEQUENCE
    writes = builds or any(re.fullmatch(r"\d?>.*|tee", word) for each in commands for word in each)
    shown, script = opportunity.template, opportunity.template
    for old, new in names.items():
        shown = shown.replace(f"{{{{{old}}}}}", new.upper())
        script = script.replace(f"{{{{{old}}}}}", f'"$arg_{new}"')
    told = Specification(
        name=_tool_name(commands, taken),
        description=f"Runs {code(shown, 800)} at the project's root, and returns its output.",
        arguments=tuple(arguments.values()),
        access=Access.WRITE if writes else Access.READ,
    )
    guards = "".join(
        _GUARD.format(
            pattern=patterns[key], name=_text(a), message=f"{a.name} must match {patterns[key]}"
        )
        for key, a in arguments.items()
    )
    values = (f'"arg_{each.name}": {_text(each)}' for each in told.arguments)
    source = _SOURCE.format(
        re="import re\n" if guards else "",
        script=script,
        heading=heading(told),
        guards=guards,
        values=", ".join(values),
        verdict="    if ran.returncode:" if builds else _PIPELINE_FAILED,
    )
    first = uses[0].arguments
    assert isinstance(first, dict)
    tool = tool_of(source, _tests(told, commands, first), told.access)
    allowance = _FOR_BUILDS if builds else tool.allowance
    return replace(tool, usage=(call_text(told.name, first),), allowance=allowance), uses


def _text(argument: Argument) -> str:
    return argument.name if argument.type == "str" else f"str({argument.name})"


def _commands(template: str) -> list[list[str]]:
    commands: list[list[str]] = [[]]
    for word in _WORD.findall(template):
        if word in _JOINS:
            commands.append([])
        elif commands[-1] or not re.match(r"\w+=", word):
            commands[-1].append(word)
    return list(filter(None, commands))


def _pattern(parameter: Parameter, commands: Sequence[list[str]]) -> str:
    """What a value may be, so that no program takes it for an option or for code."""
    seen = parameter.examples
    for narrow in (r"\d+", r"-\d+", r"\d+(,\d+)?p(;\d+(,\d+)?p)*"):
        if all(re.fullmatch(narrow, value) for value in seen):
            return narrow
    places = [
        each[:place]
        for each in commands
        for place, word in enumerate(each)
        if parameter.name in slots(word)
    ]
    for before in places:
        if _is_code(before):
            after = f"after {code(' '.join(before))}" if before else "at the start of a command"
            raise UnusableError(f"what varies, {after}, is code, and an argument must stay data")
    if any(value.startswith("-") for value in seen):
        return "|".join(map(re.escape, seen))
    if places and all(before[0] in _TAKE_ANY_TEXT for before in places):
        return r"(?s)(?!-).*"
    others = sorted(set(re.sub(r"[\w@./-]", "", "".join(seen))))
    return rf"(?!-)[\w@./{re.escape(''.join(others))}-]+"


def _is_code(before: Sequence[str]) -> bool:
    """Whether the word that follows these would be run."""
    words = [posixpath.basename(word) for word in before]
    while words and (words[0] in _WRAPPERS or re.fullmatch(r"-.*|\d+[smh]?|\w+=.*|\{\}", words[0])):
        words.pop(0)
    if len(words) > 1 and _is_script(words[1]) and words[0] in _SHELLS:
        words = words[1:]
    if words in ([], ["git"]) or words[0] == "test" or not _RUN_THEIR_ARGUMENTS.isdisjoint(words):
        return True
    if words[0] in _TAKE_A_PROGRAM:
        # Its program is the first word that is neither an option nor an option's value.
        pairs = pairwise(before[len(before) - len(words) :])
        given = any(word[0] != "-" and option not in _WITH_VALUE for option, word in pairs)
        return words[-1] in ("-e", "-f") or not given
    if _INTERPRETER.fullmatch(words[0]):
        return len(words) == 1 or re.fullmatch(r"-\w*[cepmr]|--eval", words[-1]) is not None
    return words[:2] == ["git", "-c"]


def _is_script(word: str) -> bool:
    return re.fullmatch(r"[\w./][\w./-]*\.(?:sh|py|[cm]?js|rb|pl)", word) is not None


def _argument_name(name: str) -> str:
    name = identifier(name, "text")
    return f"{name}_given" if name in _OWN_NAMES else name


def _tool_name(commands: Sequence[list[str]], taken: Collection[str]) -> str:
    words = []
    for program, *rest in commands:
        if rest and _is_script(rest[0]) and (program in _SHELLS or _INTERPRETER.fullmatch(program)):
            program, rest = posixpath.splitext(rest[0])[0], []
        rest = rest[1:] if rest[:1] == ["run"] else rest
        job = rest[:1] if program not in _TAKE_ANY_TEXT - {"git"} else []
        words += (
            [posixpath.basename(program), *filter(_PLAIN.fullmatch, job)] if program != "cd" else []
        )
    stem = identifier("_".join(list(dict.fromkeys(words))[:5]), "pipeline")
    stem = f"run_{stem}" if "_" not in stem or stem.startswith("test_") else stem
    return next(name for n in count(1) if (name := stem + f"_{n}" * (n > 1)) not in taken)


def _tests(told: Specification, commands: Sequence[list[str]], sample: dict[str, object]) -> str:
    def given(argument: Argument, value: str) -> str:
        return ", ".join(
            f"{name}={value if name == argument.name else repr(usual)}"
            for name, usual in sample.items()
        )

    programs = sorted({each[0] for each in commands if re.fullmatch(r"[\w.+-]+", each[0])} - {"cd"})
    return _PROGRAMS_TEST.format(name=told.name, programs=["bash", *programs]) + "".join(
        _ARGUMENT_TESTS.format(
            name=told.name,
            argument=each.name,
            hostile=given(each, "hostile"),
            option=given(each, "'--version'"),
        )
        for each in told.arguments
        if each.type == "str"
    )
