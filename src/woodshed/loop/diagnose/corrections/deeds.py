"""What the agent did because it was asked to. Wordings that lead to one deed are one request."""

import re
from collections.abc import Iterator
from enum import StrEnum

from woodshed.core import shell
from woodshed.core.checks import purpose_of
from woodshed.core.events import Action, ToolCall
from woodshed.core.records import Record
from woodshed.loop.diagnose.corrections.terms import (
    A_PERSONS_CALL,
    COMMONPLACE,
    DOCUMENTATION,
    FAILING,
    GENERAL,
    terms_of,
)
from woodshed.loop.diagnose.corrections.turns import HANDOVER, Turn
from woodshed.loop.diagnose.friction.lines import job_of
from woodshed.loop.diagnose.friction.trace import is_outside

_FIRST_COMMANDS = 4
_NEXT_EVENTS = 120
_SHORT_TERMS = 4
_MAX_VALUE_CHARS = 30

_FORMATS_OR_VERIFIES = re.compile(r"\b(?:fmt|format|gofmt|prettier|black|verify|validate|check)\b")
_DOCUMENT = re.compile(r"(?i)(?:([^/]+)/)?([^/]+)\.(?:md|mdx|rst|txt|adoc)$")
_FOR_AGENTS = re.compile(r"(?i)(?:claude|agents|gemini|skill|memory)\.md$|\.(?:claude|codex)/")
_CLOSES = re.compile(r"(?i)(?<![a-z])(?:closes|closed|fixes|resolves)(?![a-z])")
_CLOSES_ISSUE = re.compile(r"(?i)\b(closes|fixes|resolves):? #\d+")
_FOLDS = re.compile(r"--fixup\b|--autosquash\b|--amend --no-edit|git add\b.*--amend", re.DOTALL)
_READS_REVIEWS = re.compile(
    r"\bgh (?:api\b.*(?:pulls/\S+/(?:comments|reviews)|reviewThreads)"
    r"|pr view\b.*(?:--comments|--json \S*(?:comments|reviews)))",
    re.DOTALL,
)
_REPLIES = re.compile(r"/replies\b|in_reply_to=|addPullRequestReviewThreadReply")
REPLIED = "replied"
_READS_CI_LOG = re.compile(r"\bgh (?:run view\b.*--log|api \S*actions/jobs/)")
_NO_SETTING = re.compile(
    r"(?i)title|name$|id$|description|subject|query|pattern|prompt|text|body|content|status|state"
    r"|url|path|args|action|form|message|summary|type|command|^to$"
)
_COMMIT = frozenset(terms_of("commit amend fold fixup squash コミット 提交 커밋"))
LANGUAGES = {
    "Chinese": ("用中文|^中文", "[\u4e00-\u9fff]"),
    "Japanese": ("日本語で|^日本語", "[\u3040-\u30ff]"),
    "Korean": ("한국어로|한글로", "[\uac00-\ud7af]"),
    "Russian": ("по-русски|на русском", "[\u0400-\u04ff]"),
}
"""How each is asked for, and its script."""


class Kind(StrEnum):
    CHECK = "check"
    """A test, linter, formatter or build that had not run since the last edit."""
    SKILL = "skill"
    ARGUMENT = "argument"
    """A tool got a value that the user had just named."""
    RECORD = "record"
    """One document, or one folder of them, that is kept up, such as a changelog."""
    DOCUMENTATION = "documentation"
    ISSUE_LINK = "issue link"
    FOLD = "fold"
    """A change went into an earlier commit."""
    REVIEWS = "reviews"
    """It read the reviews of the pull request that it had pushed, and changed the code."""
    RED_CI = "red CI"
    LANGUAGE = "language"


class Deed(Record, frozen=True, kw_only=True, omit_defaults=True):
    kind: Kind
    name: str = ""
    detail: str = ""
    """The whole command, the value, the path or the closing word."""
    named: bool = True
    """The user's words name it. Otherwise it is only the first thing that the agent did."""
    before: tuple[str, ...] = ()
    """The commits, pushes and merges that came next."""


def deeds_of(turn: Turn, asked: set[str]) -> tuple[Deed, ...]:
    """`asked` are the terms of the message that stand under no negation."""
    found: dict[tuple[Kind, str], Deed] = {}
    for find in (_checks, _calls, _documents, _commits, _after_a_push, _languages):
        for deed in find(turn, asked):
            found.setdefault((deed.kind, deed.name), deed)
    return tuple(found.values())


def _checks(turn: Turn, asked: set[str]) -> Iterator[Deed]:
    edits = turn.edits(-1, turn.index)
    if not edits:
        return
    passed = (step for step in turn.steps(edits[-1][0], turn.index) if not step.failed)
    since = [step.call.command or "" for step in passed]
    # A short request whose whole answer is one check needs no word in common with it.
    short = len(asked) <= _SHORT_TERMS and asked - COMMONPLACE and turn.follows_a_reply
    alone = short and len(turn.steps(turn.index, turn.end)) == 1
    for step in turn.steps(turn.index, turn.end)[:_FIRST_COMMANDS]:
        if turn.edits(turn.index, step.index):
            return  # From here on it checks its new work.
        for command in shell.parse(step.call.command or ""):
            job = job_of(command.words)
            word = job.split()[-1]
            if not _is_check(command, job) or any(job in line for line in since):
                continue
            named = not asked.isdisjoint(set(terms_of(word)[:1]) - GENERAL)
            if named or alone:
                yield Deed(
                    kind=Kind.CHECK,
                    name=job.replace(" run ", " "),
                    detail=_in_its_folder(command),
                    named=named,
                    before=turn.handovers(step.index - 1, turn.end),
                )


def _is_check(command: shell.Command, job: str) -> bool:
    if command.piped or command.nested or command.looks or command.program in ("git", "gh"):
        return False
    return bool(purpose_of(command) or _FORMATS_OR_VERIFIES.search(job))


def _in_its_folder(command: shell.Command) -> str:
    inside = command.folder and not re.match(r"[/~$.]|\w:", command.folder)
    return f"cd {command.folder} && {command.text}" if inside else command.text


def _calls(turn: Turn, asked: set[str]) -> Iterator[Deed]:
    for index in range(turn.index, min(turn.end, turn.index + _NEXT_EVENTS)):
        call = turn.trace.events[index]
        if not isinstance(call, ToolCall) or call.action is not Action.OTHER or call.failed:
            continue
        for key, value in call.arguments.items():
            if not isinstance(value, str):
                continue
            if call.tool.lower() == "skill" and key in ("skill", "name"):
                terms = set(terms_of(value.rpartition(":")[2]))
                if 2 * len(terms & asked) >= len(terms) and terms & asked - COMMONPLACE:
                    yield Deed(kind=Kind.SKILL, name=value, before=turn.handovers(index, turn.end))
            elif len(value) <= _MAX_VALUE_CHARS and not _NO_SETTING.search(key):
                terms = set(terms_of(value))
                if terms - COMMONPLACE and terms <= asked and not re.search(r"\d{2}", value):
                    yield Deed(kind=Kind.ARGUMENT, name=f"{call.tool} {key} {value}", detail=value)


def _documents(turn: Turn, asked: set[str]) -> Iterator[Deed]:
    done, paths = turn.edited(turn.start, turn.index), turn.edited(turn.index, turn.end)
    documents = [each for each in map(_DOCUMENT.search, paths) if each]
    only_documents = len(documents) == len(paths)
    about_documents = paths and not asked.isdisjoint(DOCUMENTATION)
    if about_documents and not all(map(_DOCUMENT.search, turn.edited(-1, turn.index))):
        yield Deed(kind=Kind.DOCUMENTATION)
    for match in documents:
        path, folder = match.string, match[1] or ""
        if path in done or _FOR_AGENTS.search(path) or is_outside(path):
            continue
        if _is_named(match[2], asked) and (only_documents or len(asked) <= 2 * _SHORT_TERMS):
            yield Deed(kind=Kind.RECORD, name=path, detail=path)
        elif _is_named(folder, asked) and len(documents) == 1:
            place = path.rpartition("/")[0] + "/"
            before = turn.handovers(turn.start, turn.end)
            yield Deed(kind=Kind.RECORD, name=place, detail=place, before=before)
        elif len(paths) == 1 and len(asked) <= _SHORT_TERMS:
            yield Deed(kind=Kind.RECORD, name=path, detail=path, named=False)


def _is_named(name: str, asked: set[str]) -> bool:
    spellings = (set(terms_of(each)) for each in (name, name.lower()))
    return any(terms - GENERAL - DOCUMENTATION and terms <= asked for terms in spellings)


def _commits(turn: Turn, asked: set[str]) -> Iterator[Deed]:
    closes, about_commits = _CLOSES.search(turn.message.text), not asked.isdisjoint(_COMMIT)
    for step in turn.steps(turn.index, turn.end) if closes or about_commits else ():
        command = step.call.command or ""
        if closes and (link := _CLOSES_ISSUE.search(command)) and (how := HANDOVER.search(command)):
            yield Deed(kind=Kind.ISSUE_LINK, name=how[0], detail=link[1].title())
        if about_commits and _FOLDS.search(command):
            yield Deed(kind=Kind.FOLD)


def _after_a_push(turn: Turn, asked: set[str]) -> Iterator[Deed]:
    pushed = set(turn.handovers(-1, turn.index)) - {"git commit"}
    edits = turn.edits(turn.index, turn.end)
    if not pushed or not edits or not asked.isdisjoint(A_PERSONS_CALL):
        return
    first = [step.call.command or "" for step in turn.steps(turn.index, edits[0][0])]
    first = first[:_FIRST_COMMANDS]
    lines = [step.call.command or "" for step in turn.steps(turn.index, turn.end)]
    if any(map(_READS_REVIEWS.search, first)):
        yield Deed(kind=Kind.REVIEWS, detail=REPLIED if any(map(_REPLIES.search, lines)) else "")
    elif "gh pr create" in pushed and _tells_of_red_ci(asked, first):
        commands = (each for line in lines for each in shell.parse(line))
        checks = [each for each in commands if _is_check(each, job_of(each.words))]
        yield Deed(kind=Kind.RED_CI, detail=_in_its_folder(checks[-1]) if checks else "")


def _tells_of_red_ci(asked: set[str], first: list[str]) -> bool:
    signs = ("ci" in asked, not asked.isdisjoint(FAILING), any(map(_READS_CI_LOG.search, first)))
    return sum(signs) >= 2


def _languages(turn: Turn, asked: set[str]) -> Iterator[Deed]:
    for language, (request, script) in LANGUAGES.items():
        if re.search(request, turn.message.text):
            before = list(turn.trace.replies_between(turn.start, turn.index))[-1:]
            after = list(turn.trace.replies_between(turn.index, turn.end))[-1:]
            written = [len(re.findall(script, each)) > len(each) / 10 for each in (*before, *after)]
            if written == [False, True]:
                yield Deed(kind=Kind.LANGUAGE, name=language)
