"""One document that stands for all of a project's runs, with the reader's instructions first."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from importlib.resources import files

from woodshed.core import wording
from woodshed.core.findings import Finding, FindingStatus, Severity
from woodshed.core.instructions.verdicts import AuditedFile, AuditedLine
from woodshed.core.proposals import Proposal, ProposalStatus
from woodshed.core.remarks import DETECTOR
from woodshed.core.text import count
from woodshed.loop.diagnose.deep.activity import Activity
from woodshed.loop.diagnose.deep.failed import Failed
from woodshed.loop.diagnose.deep.files import Files
from woodshed.loop.diagnose.deep.lines import day, numbered, period, quoted, size, within
from woodshed.loop.diagnose.deep.said import Said
from woodshed.loop.diagnose.deep.steps import Stories

MAX_TOKENS = 60_000
_BYTES_A_TOKEN = 3.3
"""Fewer than in prose: commands, ids and paths split into many tokens."""

_DECIDED = (ProposalStatus.REJECTED, ProposalStatus.ROLLED_BACK, ProposalStatus.APPLIED)


@dataclass(frozen=True)
class Project:
    """What there is to know beside the runs."""

    name: str
    findings: Sequence[Finding]
    proposals: Sequence[Proposal]
    files: Files
    audited: Sequence[AuditedFile]


@dataclass(frozen=True)
class Brief:
    text: str
    rest: str
    """The user's messages that had no room in it."""


def tokens_in(text: str) -> int:
    """An estimate."""
    return round(size(text) / _BYTES_A_TOKEN)


def brief(stories: Stories, project: Project, new: Collection[str], how_to_call: str) -> Brief:
    """What only runs outside `new` hold is left out. Counts are over all runs."""
    said, failed, activity = Said(), Failed(), Activity()
    for story in stories:
        for part in (said, failed, activity):
            part.add(story, story.run.id in new)
    room = int(MAX_TOKENS * _BYTES_A_TOKEN)
    template = files(__package__).joinpath("reader.md").read_text("utf-8")
    start = [
        template.replace("{how_to_call}", how_to_call),
        *_overview(stories, project, new),
        "\n## 1. What has been found",
        *_found(project, stories, room // 12),
        "\n## 2. The instruction files, as they are today",
        *_instructions(project, stories, room // 11),
    ]
    end = [
        "\n## 4. What failed",
        *failed.lines(room * 27 // 100),
        "\n## 5. Where calls, time and context went",
        *activity.lines(room // 14),
        "\nThe brief ends here.",
    ]
    left = room - sum(map(size, [*start, *end]))
    text = "\n".join([*start, "\n## 3. What the user said", *said.lines(left), *end])
    return Brief(text, "\n".join(said.rest))


def finding_line(finding: Finding, stories: Stories) -> str:
    runs = dict.fromkeys(stories.name(each.run) for each in finding.evidence)
    by = "a reader" if finding.detector == DETECTOR else f"the rule {finding.detector}"
    minor = ", minor" if finding.severity is Severity.LOW or not finding.is_problem else ""
    fix = f"Fix {quoted(finding.fix.text, 400)}" if finding.fix else "No fix."
    if finding.fix and finding.fix.component:
        fix += f" (installed as: {finding.fix.component.kind})"
    fix += f" {quoted(finding.no_fix, 120)}" if finding.no_fix and not finding.fix else ""
    return (
        f"{finding.id} ({by}{minor}; {finding.runs} runs, such as {' '.join(list(runs)[:2])}; "
        f"{wording.cost(finding.cost)}; {period((finding.first_seen, finding.last_seen))}) "
        f"{quoted(finding.title, 200)} {fix}"
    )


def ranking(found: Sequence[Finding], stories: Stories) -> list[str]:
    """Those that the report leaves out are marked, and come last."""
    open_ones = [each for each in found if each.status is FindingStatus.OPEN]
    return [f"{rank}. {finding_line(each, stories)}" for rank, each in enumerate(open_ones, 1)]


def _overview(stories: Stories, project: Project, new: Collection[str]) -> list[str]:
    roots = [run for run in stories.runs if not run.parent]
    agents = Counter(run.source for run in roots)
    folders = Counter(run.folder for run in roots if run.folder)
    lines = [
        f"# The history of {quoted(project.name, 200)}",
        f"{count(len(stories.roots), 'run')}, {period(run.started_at for run in stories.runs)} "
        f"(dates are yy-mm-dd): {', '.join(f'{n} of {name}' for name, n in agents.items())}.",
        "Folders, written as `.` below: "
        + ", ".join(f"{n} in {quoted(folder, 80)}" for folder, n in folders.most_common(4)),
        f"The checkout holds {quoted(' '.join(project.files.listing), 2000)}"
        if project.files.listing
        else "The checkout is not at hand.",
    ]
    if len(new) < len(stories.runs):
        fresh = {run.root for run in stories.runs if run.id in new}
        lines.append(
            f"An earlier pass read all but {count(len(fresh), 'run')}. Only what those hold is "
            "shown, with counts over all runs. Search for it: it may have happened before."
        )
    return lines


def _found(project: Project, stories: Stories, room: int) -> list[str]:
    closed = [
        f"* {each.status}: {quoted(each.title, 160)}"
        for each in project.findings
        if each.status is not FindingStatus.OPEN
    ]
    decided = [
        f"* {each.status}: {quoted(each.change.component.describe(), 240)}"
        + "".join(f" because {quoted(said.note, 160)}" for said in each.decisions if said.note)
        for each in project.proposals
        if each.status in _DECIDED
    ]
    settled = within(room // 3, decided + closed, "of them")
    lines = ["### Settled: do not raise these again", *settled] if settled else []
    ranked = within(room - sum(map(size, lines)), ranking(project.findings, stories), "findings")
    return ["### Open, in the order that the owner sees them", *(ranked or ["None."]), *lines]


def _instructions(project: Project, stories: Stories, room: int) -> list[str]:
    """Those at the top of the repository first. A short file leaves its room to longer ones."""
    texts = project.files.loaded_by({run.source for run in stories.runs})
    first = min(filter(None, (run.started_at for run in stories.runs)), default=None)
    audited = {file.path: file.lines for file in project.audited}
    lines: list[str] = []
    for nested in (False, True):
        paths = [path for path in texts if ("/" in path) == nested]
        for place, path in enumerate(sorted(paths, key=lambda path: len(texts[path]))):
            share = (room - sum(map(size, lines))) // (len(paths) - place)
            if share > 0:
                notes = _notes(audited.get(path, ()), project.files.written(path), first)
                shown = numbered(texts[path], 400, notes=notes)
                lines += [f"### {quoted(path, 200)}", *_outline(shown, share)]
    legend = "A date holds from its line to the next date. What rules found of a line is there too."
    return [f"In brackets: when it was written. {legend}", *lines] if lines else ["There are none."]


def _notes(
    audited: Sequence[AuditedLine], written: Mapping[int, datetime], first: datetime | None
) -> dict[int, str]:
    """The dates tell a rule that ended a problem from one that agents break."""
    notes: dict[int, list[str]] = defaultdict(list)
    last = None
    for number, at in written.items():
        if (when := "before the first run" if first and at < first else day(at)) != last:
            notes[number].append(last := when)
    for each in audited:
        if each.verdict.needs_attention:
            notes[each.line].append(f"{each.verdict.label} {quoted(each.reason, 140)}")
    return {number: f" [{'; '.join(said)}]" for number, said in notes.items()}


def _outline(lines: list[str], room: int) -> list[str]:
    """All of it, or else its start and the headings of the rest."""
    if sum(map(size, lines)) <= room:
        return lines
    start = within(room * 3 // 4, lines, "lines, under these headings")
    headings = [each for each in lines[len(start) - 1 :] if "«#" in each]
    return start + within(room // 4, headings, "headings")
