"""Answers a reader who wants to see more than the brief holds."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from woodshed.core.findings import Finding
from woodshed.core.remarks import Matcher
from woodshed.core.text import count
from woodshed.loop.diagnose.deep.brief import finding_line, ranking
from woodshed.loop.diagnose.deep.lines import PAGE_BYTES, day, line, paged, period, quoted, within
from woodshed.loop.diagnose.deep.matching import Hit, Search
from woodshed.loop.diagnose.deep.steps import Stories, Story

_SEARCH_BYTES = 7000
_RUN_BYTES = 16_000


@dataclass(frozen=True)
class Sighting:
    root: str
    at: datetime | None
    line: str


def sighting(story: Story, hit: Hit) -> Sighting:
    shown = line(story, hit.step, 180 if hit.step.call else 260, hit.text_at, hit.output_at)
    return Sighting(story.run.root, hit.step.event.at, f"{day(hit.step.event.at)} {shown}")


def spread(oldest_first: Sequence[Sighting]) -> list[str]:
    """The latest of each run, then the one before it in each, and so on."""
    place: Counter[str] = Counter()
    keyed = []
    for each in reversed(oldest_first):
        place[each.root] += 1
        keyed.append((place[each.root], each.line))
    return [text for _, text in sorted(keyed, key=lambda pair: pair[0])]


def search(stories: Stories, matchers: Sequence[Matcher], offset: int) -> str:
    looking, found, failed = Search(matchers), [], 0
    for story in stories:
        hits = looking.hits(story)
        found += [sighting(story, hit) for hit in hits]
        failed += sum(hit.step.failed for hit in hits)
    if not found:
        return "No step fits."
    runs = len({each.root for each in found})
    head = (
        f"{count(len(found), 'step')}{f' ({failed} failed)' if failed else ''} in {runs} of "
        f"{count(len(stories.roots), 'run')}, {period(each.at for each in found)}."
    )
    return "\n".join([head, *paged(spread(found), offset, _SEARCH_BYTES, "offset", 0)])


def around(stories: Stories, address: str, before: int, after: int) -> str:
    story, step = stories.at(address)
    steps = story.steps[max(step.number - 1 - before, 0) : step.number + after]
    limit = min(400, PAGE_BYTES // 4 // len(steps))
    lines = (line(story, each, 4000 if each is step else limit) for each in steps)
    return "\n".join([_heading(story), *lines])


def run(stories: Stories, name: str, start: int) -> str:
    story = stories.named(name.partition(".")[0])
    lines = [line(story, each, 400 if each.who == "user" else 110) for each in story.steps]
    return "\n".join([_heading(story), *paged(lines, start - 1, _RUN_BYTES, "start", 1)])


def ranked(stories: Stories, found: Sequence[Finding]) -> str:
    return "\n".join(within(PAGE_BYTES, ranking(found, stories), "findings")) or "There are none."


def evidence(stories: Stories, finding: Finding) -> str:
    lines = [finding_line(finding, stories)]
    lines += [f"Basis {quoted(finding.fix.basis, 400)}"] if finding.fix else []
    known = {run.id: run for run in stories.runs}
    for each in finding.evidence:
        story = stories.of(known[each.run]) if each.run in known else None
        steps = [step for step in story.steps if step.event.id == each.event] if story else []
        step = next((step for step in steps if step.failed), steps[0] if steps else None)
        where = story.address(step) if story and step else stories.name(each.run)
        worked = f" then {quoted(each.recovery, 200)}" if each.recovery else ""
        told = f"{quoted(each.action, 200)} -> {quoted(each.result, 200)}"
        lines.append(f"{day(each.at)} {where} {told}{worked}")
    return "\n".join(lines)


def _heading(story: Story) -> str:
    run = story.run
    helper = ", a subagent" if run.parent else ""
    steps = count(len(story.steps), "step")
    return f"Run {story.name} ({run.source}{helper}), {day(run.started_at)}, {steps}."
