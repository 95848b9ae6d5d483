"""Finds a project's own ways: what follows a change to certain files, and how it ships.

Most sequences that recur are what any agent does anywhere. A routine has an occasion, and a step
that runs take on that occasion and seldom otherwise.
"""

import math
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from pathlib import PurePosixPath
from statistics import fmean

from woodshed.core.checks import Purpose, purpose_of
from woodshed.core.plans.mining import chance
from woodshed.core.plans.statements import Words
from woodshed.core.shell import Command, unquote
from woodshed.loop.diagnose.sequences.actions import SHIPPING
from woodshed.loop.diagnose.sequences.episodes import OUTSIDE, Episode, Steps, milestone_of

FILES = "{{files}}"

_MIN_RUNS = 3
_MIN_CHANGES = 4
_USUAL = 0.6
"""The share of a routine's runs that take each of its steps."""
_MAX_LUCK = 0.001
"""Strict, since hundreds of pairs of occasion and step are tried."""
_ORDINARY = 0.4
"""Files that a larger share of runs change are the everyday work, and no occasion."""
_LATER_REQUESTS = 3
_MAX_STEPS = 16
_MAX_TOLD = 3
_QUIET = ("-q", "--quiet")
_TESTS = re.compile(r"(?i)(?:^|[/._-])(?:tests?|specs?|e2e|testdata|fixtures?)(?:[/._-]|$)")
_AGENTS_OWN = re.compile(r"^\.(?!github/|changeset/)[^/]+/|(?:AGENTS|CLAUDE|GEMINI)\.md$")
_LISTS = re.compile(r"(?i)(?:^|[/.])(?:change(?:s|sets?|logs?)|migrat\w+|versions|news\w*)(?:/|$)")
_TEXTS = {".md", ".mdx", ".rst", ".json", ".yaml", ".yml", ".po", ".properties", ".xml", ".strings"}
_HOUSEKEEPING = re.compile(r"git |\S+ (?:install|i|ci|sync|env|doc)$|(?:mktemp|seq|break|read)\b")


@dataclass
class Use:
    """One occasion: a change to some files or, with `stretch`, a job and what followed it."""

    episode: Episode
    changed: tuple[str, ...]
    stretch: Steps | None = None

    @cached_property
    def steps(self) -> Steps:
        """The jobs that followed the change, and the files elsewhere that changed with it."""
        if self.stretch is not None:
            return self.stretch
        steps: Steps = {}
        begun, folders = not self.changed, set(map(posixpath.dirname, self.changed))
        for name, step in self.episode.steps.items():
            begun = begun or name in self.changed
            if step[0] and begun and not SHIPPING.match(name):
                steps[name] = step
            elif not step[0] and posixpath.dirname(name) not in folders and _counts(name):
                steps.setdefault(_kind_of(name), step)
        return steps

    def spelling(self, name: str) -> Words:
        """A job's command without its filters, and with one slot for the changed files."""
        written = tuple(
            takewhile(lambda word: word != "|" and ">" not in word, self.steps[name][0])
        )
        if written[:1] == ("cd",) and OUTSIDE.match(unquote(written[1])):
            written = written[3:]
        suffixes = tuple({posixpath.splitext(path)[1] or path for path in self.changed})
        words: list[str] = []
        for word in written:
            if word in name or "*" in word or not unquote(word).endswith(suffixes):
                words.append(word)
            elif words[-1:] != [FILES]:
                words.append(FILES)
        return tuple(words)


@dataclass(frozen=True)
class Routine:
    occasion: str
    """A pattern of paths, or the name of a milestone."""
    is_change: bool
    steps: tuple[str, ...]
    own: frozenset[str]
    """The steps that set it apart."""
    uses: tuple[Use, ...]
    """One for each run that took those."""
    occasions: int
    """The runs that had the occasion."""
    elsewhere: int = 0
    others: int = 0
    """Of `others` runs that changed only other files, `elsewhere` took those steps."""

    @property
    def worth(self) -> float:
        """More for many runs, few exceptions, and steps that are many or known exactly."""
        exact = any(self.own & use.episode.seen.details["counters"].keys() for use in self.uses)
        fit = len(self.uses) / (self.occasions + self.elsewhere)
        return fit * len(self.uses) * math.sqrt(len(self.own) + exact)

    @property
    def subjects(self) -> frozenset[str]:
        return self.own | {self.occasion}


def routines(episodes: Sequence[Episode], min_runs: int) -> list[Routine]:
    """Each once, under the occasion that fits it best. `episodes` are oldest first."""
    least = max(_MIN_RUNS, min_runs)
    changes = sorted(
        _after_changes(episodes, max(_MIN_CHANGES, least)),
        key=lambda each: (-each.worth, each.occasion.count("*"), each.occasion),
    )
    told: list[Routine] = []
    for routine in (*_milestones(episodes, least), *changes):
        if all(routine.subjects.isdisjoint(each.subjects) for each in told):
            told.append(routine)
    return told[:_MAX_TOLD]


def _after_changes(episodes: Sequence[Episode], least: int) -> Iterator[Routine]:
    editing = [each for each in episodes if each.paths]
    uses: dict[str, list[Use]] = defaultdict(list)
    doers: dict[str, set[Episode]] = defaultdict(set)
    for episode in editing:
        changed: dict[str, list[str]] = defaultdict(list)
        for path in episode.paths:
            for pattern in _patterns(path):
                changed[pattern].append(path)
        for pattern, paths in changed.items():
            uses[pattern].append(Use(episode, tuple(paths)))
        for name in Use(episode, ()).steps:
            doers[name].add(episode)
    for pattern, found in uses.items():
        runs, mine = {each.episode.run for each in found}, {each.episode for each in found}
        if len(runs) < least or len(mine) > _ORDINARY * len(editing) or not _counts(pattern):
            continue
        takers, others = _takers(found), len(editing) - len(mine)
        enough = max(least, _USUAL * len(runs))
        usual = [name for name in takers if len(takers[name]) >= enough]
        own = frozenset(
            name
            for name in usual
            if _can_be_own(name, pattern, found)
            if _stands_out(name, len(takers[name]), len(runs), len(doers[name] - mine), others)
        )
        whole = _whole(found, own)
        days = {each.episode.seen.at.date() for each in whole if each.episode.seen.at}
        # The runs of one afternoon share a piece of work, and so its files.
        if own and len(whole) >= enough and len(days) >= _MIN_RUNS:
            elsewhere = len(set.intersection(*(doers[name] for name in own)) - mine)
            closing = [name for name in usual if name not in own and _closes(name, whole)]
            steps = _in_order([*sorted(own), *closing], whole)
            yield Routine(pattern, True, steps, own, whole, len(runs), elsewhere, others)


def _milestones(episodes: Sequence[Episode], least: int) -> Iterator[Routine]:
    """A person leads a release over several requests, so the next few count too."""
    by_run: dict[str, list[Episode]] = defaultdict(list)
    for episode in episodes:
        by_run[episode.seen.run].append(episode)
    uses: dict[str, list[Use]] = defaultdict(list)
    for own in by_run.values():
        seen = set()
        for place, episode in enumerate(own):
            for job in episode.jobs:
                if (work := milestone_of(job)) and work not in seen:
                    seen.add(work)
                    stretch = own[place : place + 1 + _LATER_REQUESTS]
                    uses[work].append(Use(episode, (), _from(job, stretch)))
    for work, found in uses.items():
        runs, takers = {each.episode.run for each in found}, _takers(found)
        usual = [name for name, own in takers.items() if len(own) >= max(least, len(runs) / 2)]
        marks = frozenset(name for name in usual if milestone_of(name) == work)
        whole = _whole(found, marks)
        if marks and len(usual) > 2 and len(whole) >= least:
            yield Routine(work, False, _in_order(usual, whole), marks, whole, len(runs))


def _from(job: str, stretch: Sequence[Episode]) -> Steps:
    steps: Steps = {}
    for episode in stretch:
        for name, step in episode.steps.items():
            if steps or name == job or (episode is stretch[0] and not step[0]):
                steps.setdefault(name if step[0] else _kind_of(name), step)
    return steps


def _patterns(path: str) -> list[str]:
    """The file, its siblings of the same type, and that type in each folder above it."""
    folder, suffix = posixpath.dirname(path), posixpath.splitext(path)[1]
    parts = folder.split("/") if folder else []
    above = ["/".join([*parts[:depth], f"**/*{suffix}"]) for depth in range(len(parts) + 1)]
    return [path, posixpath.join(folder, f"*{suffix}"), *(above if suffix else ())]


def _kind_of(path: str) -> str:
    """Notes and migrations get a new name each time, so they are known by their folder."""
    return siblings if is_entry(siblings := _patterns(path)[1]) else path


def _counts(path: str) -> bool:
    """Tests change with everything, and agents keep their own notes in hidden folders."""
    return not _TESTS.search(path) and not _AGENTS_OWN.search(path)


def _is_job(name: str, uses: Sequence[Use]) -> bool:
    return any(each.steps[name][0] for each in uses if name in each.steps)


def spelling_of(name: str, uses: Sequence[Use]) -> tuple[Words, int]:
    """The most usual way to write a job, and how many runs wrote it so."""
    written = {(each.episode.run, each.spelling(name)): None for each in uses if name in each.steps}
    forms = Counter(words for _, words in reversed(written))
    usual, runs = forms.most_common(1)[0]
    # What a command prints without its quiet flag may be long, or secret.
    quiet = (each for each in forms if tuple(w for w in each if w not in _QUIET) == usual)
    return max(quiet, key=len, default=usual), runs


def _closes(name: str, uses: Sequence[Use]) -> bool:
    """An ordinary job that most of the runs write alike, such as the build."""
    if not _is_job(name, uses) or _HOUSEKEEPING.match(name):
        return False
    words, runs = spelling_of(name, uses)
    return runs >= max(2, len(uses) / 2) and _serves_all(words, name, uses)


def _can_be_own(name: str, pattern: str, uses: Sequence[Use]) -> bool:
    """To run what was changed, or its tests, is no discovery. Nor is code that uses other code."""
    if not _is_job(name, uses):
        if is_entry(name) or is_entry(pattern):
            return True
        return "*" not in pattern and are_versions(pattern, name)
    if any(posixpath.basename(path) in name for each in uses for path in each.changed):
        return False
    if purpose_of(Command(tuple(name.split()))) in (Purpose.TEST, Purpose.TYPES):
        return False
    # A command that each run writes in its own way cannot be handed on.
    words, runs = spelling_of(name, uses)
    agreed = runs >= max(2, len(_takers(uses)[name]) / 3)
    return agreed and not _HOUSEKEEPING.match(name) and _serves_all(words, name, uses)


def _serves_all(words: Words, name: str, uses: Sequence[Use]) -> bool:
    """Not if the runs took it in different folders, as in whichever package they had changed."""
    if words[:1] != ("cd",):
        return True
    written = (each.spelling(name) for each in uses if name in each.steps)
    return len({each[:2] for each in written if each[:1] == ("cd",)}) == 1


def is_entry(pattern: str) -> bool:
    """Of a list that only grows, such as migrations."""
    folder = posixpath.dirname(pattern)
    return "**" not in pattern and "*" in pattern and _LISTS.search(folder) is not None


def are_versions(first: str, second: str) -> bool:
    """Of one text or one table, as translations are."""
    shorter, longer = sorted(
        (PurePosixPath(first), PurePosixPath(second)), key=lambda p: len(p.stem)
    )
    return shorter.suffix == longer.suffix in _TEXTS and longer.stem.startswith(shorter.stem)


def _stands_out(name: str, took: int, runs: int, elsewhere: int, others: int) -> bool:
    """A check or a build must belong to these files, and not merely follow them too."""
    allowed = took / 2 if purpose_of(Command(tuple(name.split()))) else 2 * took
    return elsewhere <= allowed and chance(took, elsewhere, runs, others) <= _MAX_LUCK


def _takers(uses: Sequence[Use]) -> dict[str, set[str]]:
    takers: dict[str, set[str]] = defaultdict(set)
    for use in uses:
        for name in use.steps:
            takers[name].add(use.episode.run)
    return takers


def _whole(uses: Sequence[Use], own: frozenset[str]) -> tuple[Use, ...]:
    return tuple({each.episode.run: each for each in uses if own <= each.steps.keys()}.values())


def _in_order(names: Sequence[str], uses: Sequence[Use]) -> tuple[str, ...]:
    """Those that most of the uses have. Each stands by how often it came before the others."""
    counts = Counter(name for use in uses for name in use.steps if name in names)
    kept = [name for name, times in counts.most_common(_MAX_STEPS) if 2 * times >= len(uses)]
    orders = [[name for name in use.steps if name in kept] for use in uses]

    def place(name: str) -> float:
        return fmean((each.index(name) + 0.5) / len(each) for each in orders if name in each)

    return tuple(sorted(kept, key=place))
