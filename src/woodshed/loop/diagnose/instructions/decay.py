"""Finds lines that name what is gone, and commands that fail when they are run as written."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

from woodshed.core.checks import purpose_of
from woodshed.core.instructions.commands import Written
from woodshed.core.instructions.statements import Statement
from woodshed.core.instructions.verdicts import LineVerdict
from woodshed.core.text import CODE_SPAN, code, count
from woodshed.core.wording import day
from woodshed.integrations.removals import Removal, Removals
from woodshed.loop.diagnose.instructions.judging import Judgement, Sighting, uses
from woodshed.loop.diagnose.instructions.work import Kind, Work

_PATH = re.compile(r"(?:\./)?((?:[\w.@-]+/)+[\w.@-]*|(?<=\./)[\w-]+\.\w+)(?::\d+)?")
_FILE = re.compile(r"([\w.-]*\w\.(?:md|ya?ml|json|toml|ini|cfg|txt|sh|py|[mc]?[jt]s|go|rs|rb))")
_LINK = re.compile(r"\]\(([^)#\s]+)")
_SPEAKS_OF_THE_PAST = re.compile(
    r"(?i)\b(?:remov|delet|renam|replac|retir|supersed|former|previous|legacy|deprecat|dropp|moved"
    r"|old\b|was\b|were\b|no longer|used to|gone|creat|generat|e\.g|example|never|not\b)|n['’]t|~~"
)
_MANIFESTS = {
    **dict.fromkeys(("npm run", "bun run", "pnpm run", "yarn run"), "package.json"),
    "make": "Makefile",
    "just": "justfile",
}
_LOOK_AHEAD = 4


@dataclass(kw_only=True)
class Decay(Judgement):
    old: str
    """What is wrong, as the line spells it."""
    new: str | None = None
    gone_at: datetime | None = None
    is_gone: bool = True


def paths_named(statement: Statement, told: Sequence[Written]) -> list[str]:
    """Those that it takes to be there."""
    prose = CODE_SPAN.sub("", f"{statement.heading} {statement.text}")
    if _SPEAKS_OF_THE_PAST.search(prose):
        return []
    words = [word for each in told for word in each.command.values]
    if not statement.in_code:
        words += [span[2] for span in CODE_SPAN.finditer(statement.text)]
        words += [*_LINK.findall(prose), *re.findall(r"\*\*([^*]+)\*\*", prose)]
    matches = (_PATH.fullmatch(word) or _FILE.fullmatch(word) for word in words)
    found = (match[1].rstrip("/") for match in matches if match)
    return list(dict.fromkeys(each for each in found if ".." not in each and each != "."))


def gone_path(path: str, said: Statement, removal: Removal, works: Sequence[Work]) -> Decay | None:
    """A bare name may mean any file of that name, unless git or a run ties it to this one."""
    failed = _missed(path, works, removal.at.timestamp())
    placed = "/" in path or f"{path}/" in said.text or f"./{path}" in said.text
    if not (placed or failed or removal.successor):
        return None
    went = f"It is now {code(removal.successor)}." if removal.successor else ""
    return Decay(
        LineVerdict.STALE,
        f"{code(path)} is gone since {day(removal.at)} (commit {removal.commit}). {went}".strip(),
        failed=failed,
        old=path,
        new=removal.successor,
        gone_at=removal.at,
    )


def misnamed_path(path: str, works: Sequence[Work], removals: Removals, least: int) -> Decay | None:
    """Git never had it. Runs looked for it, and then read a file of much the same name."""
    failed = _missed(path, works, 0)
    votes = Counter(each for sighting in failed for each in _next_reads(path, sighting))
    for new, runs in votes.most_common(1):
        if runs >= least and removals.is_file(new) and not removals.is_ignored(path):
            reason = (
                f"{code(path)} does not exist. {count(len(failed), 'run')} looked for it, "
                f"and {runs} then read {code(new)}."
            )
            return Decay(LineVerdict.CAUSES_FAILURES, reason, failed=failed, old=path, new=new)
    return None


def _missed(path: str, works: Sequence[Work], since: float) -> list[Sighting]:
    name = posixpath.basename(path)
    tries = (
        Sighting(work, step, step.error)
        for work in works
        for step in work.errors
        if step.error and step.folder == "" and step.seconds > since
        if step.kind is Kind.READ or name in step.error
        if any(f"{word.removeprefix('./')}/".startswith(f"{path}/") for word in step.words)
    )
    return list({each.work.run.id: each for each in tries}.values())


def _next_reads(path: str, failure: Sighting) -> set[str]:
    """The same name in another folder, or another ending in the same folder."""
    later = [each for each in failure.work.files if each.seconds >= failure.step.seconds]
    read = (each.words[0] for each in later[: _LOOK_AHEAD + 1] if each.worked)
    name, stem = posixpath.basename(path), posixpath.splitext(path)[0]
    return {e for e in read if name == posixpath.basename(e) or stem == posixpath.splitext(e)[0]}


def gone_script(command: Written, removals: Removals) -> Decay | None:
    if not (script := _script(command)) or removals.has_script(*script) is not False:
        return None
    if not (removal := removals.of_script(*script)):
        return None
    reason = (
        f"{script[0]} has had no {code(script[1])} since {day(removal.at)} "
        f"(commit {removal.commit})."
    )
    return Decay(LineVerdict.STALE, reason, old=command.text, gone_at=removal.at)


def _script(command: Written) -> tuple[str, str] | None:
    name = command.command.name
    if len(name) == 2 and name[0] in ("pnpm", "yarn", "bun") and ":" in name[1]:
        return "package.json", name[1]
    manifest = _MANIFESTS.get(" ".join(name[:-1]))
    return (manifest, name[-1]) if manifest else None


def failing(
    command: Written, given: Sequence[Work], every: Sequence[Work], removals: Removals, least: int
) -> Decay | None:
    """It could not start in runs that were `given` it, and has worked in no run since."""
    program, script = command.words[0], _script(command)
    here = removals.exists(program) if "/" in program else script and removals.has_script(*script)
    folder = (command.command.folder or "").strip("./")
    if here or (folder and not script) or not command.is_whole:
        return None
    tried = [
        Sighting(work, step, step.error)
        for work in given
        if work.errors
        for step in uses(command, work)
        if step.error and step.folder == folder
        if step.words == command.words or posixpath.basename(command.name[-1]) in step.error
    ]
    if not tried:
        return None
    starts = (
        e.seconds
        for work in every
        for e in uses(command, work)
        if e.worked is not None and not e.error
    )
    # Where no manifest has the script, a call that seemed to start only hid its error.
    last_start = 0 if script and here is False else max(starts, default=0)
    failed = list({e.work.run.id: e for e in tried if e.step.seconds > last_start}.values())
    if len(failed) < least:
        return None
    new = _successor(command, failed, removals, least)
    reason = (
        f"{code(command.text)} failed in {count(len(failed), 'run')} with "
        f"{code(failed[-1].note)}, and has not worked since."
    )
    return Decay(
        LineVerdict.CAUSES_FAILURES,
        reason + (f" The agents then ran {code(new)}, which worked." if new else ""),
        failed=failed,
        old=command.text,
        new=new,
        is_gone=here is False and ("/" not in program or not removals.is_ignored(program)),
    )


def _successor(
    command: Written, failed: Sequence[Sighting], removals: Removals, least: int
) -> str | None:
    tries = [found for each in failed if (found := set(_next_tries(command, each)))]
    for words, runs in Counter(each for found in tries for each in found).most_common(1):
        local = "/" in words[0]
        plain = all(re.fullmatch(r"[\w.:=@-][\w./:=@-]*", word) for word in words)
        if (
            runs >= max(least, len(tries) / 2, len(failed) / 3)
            and plain
            and (not local or removals.exists(words[0]))
        ):
            return "./" * local + " ".join(words)
    return None


def _next_tries(command: Written, failure: Sighting) -> Iterable[tuple[str, ...]]:
    """The same job, in another place or under another name, with the line's own arguments."""
    steps = [each for each in failure.work.commands if each.purpose != "look"]
    later = [each for each in steps if each.seconds > failure.step.seconds][:_LOOK_AHEAD]
    old, purpose = command.words, purpose_of(command.command)
    for step in later:
        new = step.words
        if not step.worked or step.folder != "" or len(new) < len(old):
            continue
        program, *rest = new[-len(old) :]
        same_name = posixpath.basename(program).rstrip("3") == posixpath.basename(old[0])
        one_word = len(new) == len(old) and sum(map(str.__ne__, new, old)) == 1
        same_job = one_word and purpose is not None and step.purpose == purpose
        if same_job or (same_name and tuple(rest) == old[1:]):
            yield new
