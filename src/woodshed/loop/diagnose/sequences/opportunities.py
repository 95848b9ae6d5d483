"""Finds work that one tool could do: a pipeline or a chain typed again and again, or a gap."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

import msgspec

from woodshed.core.detectors import History
from woodshed.core.events import Event, Status, ToolCall
from woodshed.core.findings import Cost, Finding, FindingKind, Occurrence, Severity
from woodshed.core.opportunities import Opening, Opportunity, Use
from woodshed.core.plans.parameters import Generaliser
from woodshed.core.plans.statements import Words
from woodshed.core.records import fingerprint
from woodshed.core.runs import Run
from woodshed.core.signatures import ErrorType
from woodshed.core.text import GAP, code, count
from woodshed.loop.diagnose.attempts import attempts_of
from woodshed.loop.diagnose.evidence import count_runs, finding_of, grouped
from woodshed.loop.diagnose.failures.recoveries import WINDOW, aftermath_of
from woodshed.loop.diagnose.sequences.actions import EDIT, SHIP, Deed, requests_of
from woodshed.loop.diagnose.sequences.plans import shape_of

_MIN_RUNS = 3
_MIN_SHARE = 0.05
_MIN_STEPS = 3
_MAX_STEPS = 6
_MAX_PARAMETERS = 4
_MAX_USES = 5
_MAX_TOLD = 2
"""For one project: those of the most runs."""
_BEYOND_A_TOOL = re.compile(
    r"(?:^|[|&(] )(?:gh|curl|wget|ssh|docker|kubectl|aws|az|gcloud"
    r"|git (?:fetch|pull|stash|rebase|merge))\b| (?:install|ci|add|sync)(?: |$)"
    r"|(?:^|[ =\"'])(?:~|/(?!dev/)\w+/|[A-Za-z]:[/\\])|\$\w"
)
"""A tool has no network, and sees no file outside the project and no variable."""
_PAGES = re.compile(r"(?:cat|nl|head|tail)\b|sed -n ['\"]?\d|cut -c")
_TAKE_A_PROGRAM = {"awk", "sed", "jq", "yq", "perl", "python", "python3", "node"}


class OpportunityDetector:
    name = "opportunity"
    per_project = True
    version = 4

    def scan(self, run: Run, events: Sequence[Event]) -> Iterator[Occurrence]:
        for request in requests_of(events):
            for deed in request.deeds:
                if deed.statement and len(deed.statement.stages) > 1 and not deed.call.failed:
                    yield from _pipeline(run, deed, deed.statement.stages)
            jobs = [each for each in request.deeds if each.name not in (None, SHIP)]
            if len({each.name for each in jobs} - {EDIT}) < _MIN_STEPS:
                continue
            for broken, chain in groupby(jobs, lambda each: each.name == EDIT or each.call.failed):
                if not broken:
                    yield from _chain(run, list(chain))
        yield from _gaps(run, events)

    def conclude(self, occurrences: Sequence[Occurrence], history: History) -> Iterator[Finding]:
        groups = grouped(occurrences, lambda each: (each.project, each.cause))
        told: dict[str, list[set[str]]] = defaultdict(list)
        for key, seen in sorted(groups.items(), key=lambda pair: -_worth(pair[1])):
            group = max(grouped(seen, _spelling).values(), key=count_runs)
            jobs, earlier = set(group[0].details["jobs"]), told[key[0]]
            least = max(_MIN_RUNS, history.min_runs, _MIN_SHARE * history.count_runs(key[:1]))
            if count_runs(group) < least or len(earlier) == _MAX_TOLD:
                continue
            found = _opportunity(group)
            if len(found.parameters) > _MAX_PARAMETERS or any(jobs & each for each in earlier):
                continue
            earlier.append(jobs)
            shown = code(found.template, 90)
            title = f"One tool could do {shown}, typed {count(len(group), 'time')}"
            advice = "Give it one name: a script, a task or a tool."
            if found.opening is Opening.GAP:
                title = f"The agent needs {code(group[0].cause[1])}, and has nothing in its place"
                advice = "Install it, or give the agent a tool that does its job."
            yield finding_of(
                group,
                history,
                id=fingerprint(self.name, *key),
                kind=FindingKind.OPPORTUNITY,
                detector=self.name,
                title=title,
                severity=Severity.LOW,
                recommendation=advice,
                no_fix="It calls for a tool: `woodshed propose --kind tool` drafts one.",
                details={
                    "opportunity": msgspec.json.decode(msgspec.json.encode(found)),
                    "summary": [["Command", code(found.template, 600)]],
                },
            )


def _worth(seen: Sequence[Occurrence]) -> int:
    return count_runs(seen) * len(seen[0].details["jobs"])


def _spelling(seen: Occurrence) -> tuple[str, ...]:
    """The same jobs may come in any order. The most usual one is the tool's."""
    if seen.cause[0] != Opening.SEQUENCE:
        return ()
    return (*seen.details["jobs"], *shape_of(seen.details["words"]))


def _pipeline(run: Run, deed: Deed, stages: Sequence[Words]) -> Iterator[Occurrence]:
    """A command with one plain filter is how anyone reads output, and no reason for a tool."""
    programs = [stage for stage in stages if stage[0] in _TAKE_A_PROGRAM]
    working = [stage for stage in stages if not _PAGES.match(" ".join(stage))]
    filters = {stage[0] for stage in working[1:]} - {"grep"}
    if not filters or (len(stages) < _MIN_STEPS and not programs):
        return
    call, words = deed.call, deed.words(run.folder)
    if _BEYOND_A_TOOL.search(re.sub(r"'[^']*'", "", " ".join(words))):
        return
    line, output = call.command or "", call.output or ""
    alone = not re.search(r"&&|\|\||\n|;", re.sub(r"'[^']*'", "", line))
    # A last `head` is part of what the pipeline gives, so it goes back on.
    if alone and (last := re.search(r"\|\s*((?:head|tail)(?: -n)?(?: -?\d+)?)\s*$", line)):
        words += ("|", *last[1].split())
    # With another awk or jq program it is another job, not another argument.
    scripts = [word for stage in programs for word in stage if re.search(r"[{$|(]", word)]
    exact = alone and line.count("|") == " ".join(words).count("|") and GAP not in output
    counted = [re.sub(r"^-\d+$", "-1", word) for word in words]  # As in `head -20`.
    shape = fingerprint(shape_of(counted), scripts)
    yield _seen(run, call, (Opening.PIPELINE, shape), words, 1, call.output if exact else None)


def _chain(run: Run, deeds: Sequence[Deed]) -> Iterator[Occurrence]:
    """Jobs that ran one after the other, with no edit or failure between them."""
    own = (each for each in deeds if not _BEYOND_A_TOOL.search(" ".join(each.words(run.folder))))
    steps = {deed.name or "": deed for deed in own}
    if _MIN_STEPS <= len(steps) <= _MAX_STEPS:
        commands = [deed.words(run.folder) for deed in steps.values()]
        if any(each[0] == "cd" for each in commands):
            commands = [("(", *each, ")") if each[0] == "cd" else each for each in commands]
        words = tuple(word for each in commands for word in ("&&", *each))[1:]
        cause = (Opening.SEQUENCE, fingerprint(sorted(steps)))
        calls = len({each.call.id for each in steps.values()})
        yield _seen(run, deeds[-1].call, cause, words, calls, jobs=list(steps))


def _gaps(run: Run, events: Sequence[Event]) -> Iterator[Occurrence]:
    failed = Status.FAILURE
    suspects = {
        each.id
        for each in events
        if each.status is failed and type(each) is ToolCall
        if (text := each.output) and (" not found" in text or "No such tool" in text)
    }
    attempts = attempts_of(events) if suspects else []
    for position, attempt in enumerate(attempts):
        call = attempt.call
        if call.id not in suspects or (failure := attempt.failure) is None:
            continue
        missing = call.tool if "No such tool" in (call.output or "")[:100] else None
        if failure.signature.type is ErrorType.COMMAND_NOT_FOUND and failure.command:
            after = aftermath_of(attempt, failure, attempts[position + 1 :][:WINDOW], run.folder)
            if not after.retried and all(each.affinity < 0.5 for each in after.recoveries):
                missing = failure.signature.subject
        if missing:
            words = failure.command.words if failure.command else (call.tool,)
            yield _seen(run, call, (Opening.GAP, missing), words, 1, failure.signature.message)


def _seen(
    run: Run,
    call: ToolCall,
    cause: tuple[str, str],
    words: Words,
    calls: int,
    output: str | None = None,
    jobs: Sequence[str] = (),
) -> Occurrence:
    return Occurrence(
        cause=cause,
        run=run.id,
        event=call.id,
        at=call.at,
        action=" ".join(words),
        result=(output or "")[:120],
        cost=Cost(calls=calls),
        details={"words": words, "output": output, "jobs": list(jobs or cause[1:])},
    )


def _opportunity(group: Sequence[Occurrence]) -> Opportunity:
    opening = Opening(group[0].cause[0])
    distinct = list({each.action: each for each in group}.values())[::-1]
    generaliser = Generaliser()
    template = group[-1].action
    if opening is not Opening.GAP:
        template = generaliser.template([each.details["words"] for each in distinct])
    uses = tuple(
        Use(
            run=each.run,
            event=each.event,
            command=each.action,
            arguments={name: values[place] for name, values in generaliser.values.items()},
            output=each.details["output"],
        )
        for place, each in enumerate(distinct[:_MAX_USES])
    )
    return Opportunity(
        opening=opening, template=template, parameters=generaliser.parameters(), uses=uses
    )
