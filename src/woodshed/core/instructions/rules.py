"""Reads from a statement what it asks that runs can show. What is hedged or unclear gives no rule.

Commands are found by their form, in any language. Obligations and bans are read in English.
"""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from woodshed.core.checks import purpose_of
from woodshed.core.instructions.commands import Written, written_in
from woodshed.core.instructions.statements import Statement
from woodshed.core.text import CODE_SPAN


class Gate(StrEnum):
    COMMIT = "committing"
    PUSH = "pushing"
    PULL_REQUEST = "opening a pull request"
    FINISH = "finishing"


@dataclass(frozen=True)
class Offer:
    """Here is how to do a job."""

    command: Written
    is_order: bool = False
    """It tells the agent to, so a run without it may have skipped it."""
    has_condition: bool = False
    """Runs show whether it ran, but not whether it should have."""


@dataclass(frozen=True)
class Duty:
    """After changing files, run one of these commands before the gate."""

    commands: tuple[Written, ...]
    gate: Gate
    after: tuple[str, ...] = ()


@dataclass(frozen=True)
class Ban:
    command: Written
    instead: Written | None = None


@dataclass(frozen=True)
class CommitFlag:
    flag: str
    wanted: bool


@dataclass(frozen=True)
class Untouchable:
    pattern: str


@dataclass(frozen=True)
class ConventionalCommits:
    pass


Rule = Offer | Duty | Ban | CommitFlag | Untouchable | ConventionalCommits

_S = r"§(\d+)"
_LIST = r"§\d+(?:(?:,? (?:or|and|and then|then) |, ?| ?/ ?| → )§\d+)*"
_NEVER = r"(?:never|do not|don['’]t|must not)"
_OPENING = r"(?:[^\w§]+ )?(?:(?:important|critical|note|rule|always|please"
_OPENING += r"|you must|you should|you|must):? )*"
_NEGATIVE = re.compile(
    r"(?i)\b(?:not|never|no|avoid|instead|rather|wrong|bad|incorrect|deprecated|forbidden|banned"
    r"|prohibited|blocked|denied|dangerous|destructive|broken|fails?|nicht|kein\w*|nie|nunca|jamais"
    r"|pas|não|non)\b|n['’]ts?\b|[❌✗🚫]"
    r"|禁|不[要可得能]|勿|ない|ません|避け|非推奨|금지|않|마세요|\b(?:не|нельзя)\b"
)
_HEDGE = re.compile(
    r"(?i)\b(?:if|unless|except|only|without(?! errors?| warnings?)|when\w*|until|where"
    r"|optional\w*|may|can|could|consider|prefer\w*|usually|e\.g"
    r"|relevant|affected|needed|necessary|appropriate|human|user)\b"
)
_OBLIGES = re.compile(
    r"(?i)\b(?:after|before|always|must|when\w*|every|each|if|first|then|once|required?)\b"
    r"|\bonly \w"
)
_THREAT = re.compile(r"(?i)\b\w+ will fail (?:if you (?:skip|don['’]t)|without|otherwise)[\w ]*")
"""What happens if the rule is broken. It is neither a ban nor a condition."""
_BARE_TOOL = re.compile(
    r"(?<![\w`/.§-])(?:p?npm|npx|yarn|bunx?|pip3?|uv|poetry|conda)(?=$|[,;)]|\.(?!\w)"
    r"| (?:or|and|instead|rather|not|here|directly|in this|\(not))"
)
_CLUES = re.compile(r"(?i)conventional|`-|(?:edit|modify|change|touch) .{0,40}`")
_OTHER_SCRIPT = re.compile(r"[\u0370-\u1dff\u2e80-\ud7ff]")
_BEFORE = r"(?i)\b(?:before|prior to) "
_BEFORE += r"(?:(?:every|each|any|an?|the|you|trying to|making|creating|opening) )*"
_GATES = {
    Gate.COMMIT: re.compile(_BEFORE + r"(?:git )?commit"),
    Gate.PUSH: re.compile(_BEFORE + r"push"),
    Gate.PULL_REQUEST: re.compile(_BEFORE + r"(?:submitting an? )?(?:pr\b|pull request)"),
    Gate.FINISH: re.compile(
        _BEFORE + r"(?:finish|(?:declar|claim|consider|mark|report)\w* .{0,25}(?:done|complete))"
    ),
}
_AFTER_CHANGE = re.compile(
    r"(?i)\bafter (?:(?:any|every|each|all|making|you|code) )*"
    rf"(?:(?:modif|chang|edit|touch)\w*(?: to| in)? (?P<named>{_LIST})"
    rf"|(?P<first>{_LIST}) (?:file )?(?:change|edit)s?|(?:changes?|edits?)(?=[.,:)]|$))"
)
_ENDS = r"(?=$|[.;:!(]| [(—–-]|,? (?:and |but )?(?:always |just )?(?:use|run) | (?:here|instead)\b"
_ENDS += r"| in this (?:repo|project|codebase))"
_BANS = re.compile(
    rf"(?i)^{_OPENING}{_NEVER} (?:ever )?(?:(?:use|run|call|invoke|execute) )?(?P<bad>{_LIST})"
    rf"(?: directly)?{_ENDS}"
)
_BYPASSES = ("--no-verify", "git commit --no-verify")
_NO_BYPASS = re.compile(
    rf"(?i)^{_OPENING}{_NEVER} (?:use |commit with |(?:skip|bypass) [\w -]*hooks? (?:with |\())?"
    r"(?P<bad>§\d+)"
)
_SWAP = re.compile(
    rf"(?i)^{_OPENING}(?:use|run) (?P<good>§\d+),? \(?(?:instead of|rather than|not|never) "
    rf"(?P<bad>{_LIST})\)?{_ENDS}"
)
_KEEP_OUT = re.compile(
    rf"(?i)^{_OPENING}{_NEVER} (?:manually |directly |hand-)?(?:edit|modify|change|touch) "
    rf"(?:(?:the|any|generated|files|in|under) )*(?P<paths>{_LIST})"
    rf"(?: (?:files?|folders?|director(?:y|ies)|directly|manually|by hand))*{_ENDS}"
)
_COMMIT_FLAG = re.compile(
    rf"(?i)^{_OPENING}(?P<never>{_NEVER} )?(?:use|pass|add) {_S}(?: \([^)]*\))? "
    r"(?:when committing|(?:on|for|with) (?:every |all )?commits?)\b"
)
_CONVENTIONAL = re.compile(
    r"(?i)^\[?conventional commits\]?(?:\(\S+\))?(?:[:.]|$| [—–(-])"
    r"|\b(?:use|follow)s? (?:the )?\[?conventional[ -]commit"
)
_TELLS = re.compile(rf"(?i)(?:^|\b(?:run|use|execute|with|using):? |: |\| )(?P<given>{_LIST})")
_TELLS_TO_RUN = re.compile(
    rf"(?i)(?:^|, |: ){_OPENING}(?:run|execute) (?P<given>{_LIST})|^(?P<bare>{_LIST})(?=$| [—–(-])"
)


def read(statement: Statement, programs: Collection[str]) -> tuple[list[Rule], list[Written]]:
    """Its rules, and all that it tells the agent to run, on whatever condition."""
    if not (statement.in_code or _may_hold_a_rule(statement.text, programs)):
        return [], []
    reading = _Reading(statement, programs)
    rules = reading.in_code() if statement.in_code else reading.in_prose()
    return list(dict.fromkeys(rules)), reading.told


def _may_hold_a_rule(text: str, programs: Collection[str]) -> bool:
    """A quick no for most prose."""
    spans = (span[2] for span in CODE_SPAN.finditer(text))
    if any(" " in each or "/" in each or each in programs for each in spans):
        return True
    return bool(_CLUES.search(text) or _BARE_TOOL.search(text))


class _Reading:
    """Code spans become `§0`, `§1`…, so that patterns see only the prose around them."""

    def __init__(self, statement: Statement, programs: Collection[str]) -> None:
        self._statement, self._programs = statement, programs
        self._spans: list[str] = []
        text = statement.text
        self._text = self._prose(text.partition(" #")[2] if statement.in_code else text)
        lead, _, comment = statement.lead.partition(" # ")
        last = _sentences(self._prose(lead))[-1]
        self._lead = f"{last if last.endswith(':') else ''} {self._prose(comment)}".strip()
        self._around = f"{self._prose(statement.heading)}. {self._lead}"
        self._lead_orders = bool(last)

    @cached_property
    def told(self) -> list[Written]:
        if _NEGATIVE.search(self._around):
            return []
        if self._statement.in_code:
            found = written_in(self._statement.text, self._programs)
            return [] if _NEGATIVE.search(self._text) else found
        return [
            command
            for sentence in _sentences(self._text)
            if not _NEGATIVE.search(sentence) and not _OTHER_SCRIPT.search(sentence + self._around)
            for match in _TELLS.finditer(sentence)
            if match.start("given")
            or re.match(r"$|[:.]| (?:[—–|#-]|\((?!§))", sentence[match.end() :])
            for command in self._commands(match["given"])
            if _is_more_than_a_name(command) or "run " in match[0].lower()
        ]

    def in_code(self) -> Iterator[Rule]:
        told = self.told
        if duties := [duty for each in told if (duty := self._duty((each,), self._text))]:
            yield from duties
        else:
            obliges = bool(_OBLIGES.search(f"{self._text}. {self._around}"))
            yield from (Offer(each, self._lead_orders, obliges) for each in told)

    def in_prose(self) -> Iterator[Rule]:
        rules: list[Rule] = []
        firm = not _HEDGE.search(self._lead) and not re.search(r"(?i)unless|except", self._text)
        for sentence in _sentences(self._text) if firm else ():
            bare = _BARE_TOOL.sub(lambda found: self._mark(found[0]), sentence)
            rules += self._prohibitions(re.sub(r"^[\w /-]{1,30}: ", "", bare), sentence)
            if _NEGATIVE.search(sentence + self._around):
                continue
            if _CONVENTIONAL.search(sentence) and not _HEDGE.search(sentence):
                about = re.sub(r"(?i)conventional[ -]commit", "", sentence + self._around)
                if re.search(r"(?i)commit", about) or not re.search(r"\bPR|[Tt]itle", about):
                    rules.append(ConventionalCommits())
            if match := _TELLS_TO_RUN.search(sentence):
                given = match["given"] or match["bare"]
                commands = tuple(self._commands(given))
                groups = [commands] if " or " in given else [(each,) for each in commands]
                rules += filter(None, (self._duty(each, sentence) for each in groups if each))
        yield from rules
        if not rules:
            obliges = _OBLIGES.search(f"{self._text}. {self._around}") or _NEGATIVE.search(
                self._text
            )
            is_entry = re.match(r"(?:[^§]{1,50}(?::| \|) )?§", self._text)
            is_order = self._statement.is_step or not is_entry
            yield from (Offer(each, is_order, bool(obliges)) for each in self.told)

    def _prohibitions(self, sentence: str, as_written: str) -> Iterator[Rule]:
        if (match := _COMMIT_FLAG.match(sentence)) and self._spans[int(match[2])].startswith("-"):
            yield CommitFlag(self._spans[int(match[2])], wanted=not match["never"])
        elif _HEDGE.search(re.split(r" [—–-] |[;:]", sentence)[0]):
            return
        elif match := _KEEP_OUT.match(sentence):
            paths = (each for each in self._named(match["paths"]) if _is_path(each))
            yield from (Untouchable(each.removeprefix("./")) for each in paths)
        elif match := _SWAP.match(sentence) or _BANS.match(sentence):
            bad = [written_in(each, self._programs) for each in self._named(match["bad"])]
            later = sentence[match.end() :] + self._text.partition(as_written)[2]
            named = match.groupdict().get("good") or " ".join(
                re.findall(r"(?i)(?<!not )(?<!never )(?<!t )\b(?:use|run) (§\d+)", later)
            )
            instead = next(iter(self._commands(named)), None)
            yield from (Ban(each[0], instead) for each in bad if len(each) == 1)
            if "--no-verify" in self._named(match["bad"]):
                yield CommitFlag("--no-verify", wanted=False)
        elif (match := _NO_BYPASS.match(sentence)) and self._named(match["bad"])[0] in _BYPASSES:
            yield CommitFlag("--no-verify", wanted=False)

    def _duty(self, commands: tuple[Written, ...], sentence: str) -> Duty | None:
        """The sentence names the moment, or else what introduces it does."""
        scope = f"{sentence}. {self._around}"
        change = _AFTER_CHANGE.search(sentence) or _AFTER_CHANGE.search(self._around)
        gate = _gate(sentence) or (None if "before" in sentence.lower() else _gate(self._around))
        conditions = len(re.findall(r"(?i)\b(?:after|for)\b", scope)) - bool(change)
        if _HEDGE.search(scope) or conditions or not (gate or change):
            return None
        if not gate and "before" in scope.lower():
            return None
        named = self._named(change["named"] or change["first"] or "") if change else []
        if not all(map(_is_path, named)) or any(each.command.looks for each in commands):
            return None
        if any(each.name[0] == "git" for each in commands):
            return None
        return Duty(commands, gate or Gate.FINISH, tuple(map(_pattern, named)))

    def _prose(self, text: str) -> str:
        marked = CODE_SPAN.sub(lambda span: self._mark(span[2]), text[:4000].replace("§", ""))
        return _THREAT.sub("", re.sub(r"\*+|^\[[ x]\] ", "", marked)).strip()

    def _mark(self, span: str) -> str:
        self._spans.append(span)
        return f"§{len(self._spans) - 1}"

    def _named(self, marks: str) -> list[str]:
        return [self._spans[int(number)] for number in re.findall(_S, marks)]

    def _commands(self, marks: str) -> list[Written]:
        return [each for span in self._named(marks) for each in written_in(span, self._programs)]


def _is_more_than_a_name(command: Written) -> bool:
    """`pytest` alone does a job, and `git` alone does not."""
    return len(command.words) > 1 or "/" in command.words[0] or bool(purpose_of(command.command))


def _sentences(text: str) -> list[str]:
    return re.split(r"(?<!e\.g\.)(?<!i\.e\.)(?<=[.!;]) ", text)


def _gate(text: str) -> Gate | None:
    return next((gate for gate, pattern in _GATES.items() if pattern.search(text)), None)


def _is_path(text: str) -> bool:
    return re.fullmatch(r"[\w./*@-]+", text) is not None and not set(text).isdisjoint("./*")


def _pattern(path: str) -> str:
    if re.fullmatch(r"\.\w+", path):
        return f"*{path}"
    path = path.removeprefix("./")
    return f"{path}*" if path.endswith("/") else path
