"""Makes the champion's approach a strategy finding, and proposes it to the other profiles."""

from collections.abc import Callable, Iterator

from msgspec.structs import replace

from woodshed.core.components import Lesson
from woodshed.core.components.example import Example, Solved
from woodshed.core.findings import JAM_DETECTOR, Cost, Evidence, Finding, FindingKind, FindingStatus
from woodshed.core.profiles import Change, Profile
from woodshed.core.proposals import Author, Proposal, Risk
from woodshed.core.records import fingerprint, now
from woodshed.core.redaction import MARK
from woodshed.core.text import code, count, one_line
from woodshed.features.jams.entries import EDIT
from woodshed.features.jams.records import Ledger, Submission
from woodshed.loop.propose.stage import Draft, Proposer
from woodshed.store import events, findings, journal, profiles, proposals
from woodshed.store.database import Transaction
from woodshed.store.findings import Stored

_MAX_STEP_CHARS = 1000


def share(
    db: Transaction, ledger: Ledger, user: str, open_queue: Callable[[Transaction], Proposer]
) -> tuple[str | None, list[Draft]]:
    """The finding, and what became of each proposal. Doing it twice changes nothing."""
    champion, known = ledger.champion, findings.everything(db)
    finding = _finding(db, ledger, champion) if champion else None
    for stored in known.values():
        ours = stored.finding.causes == ((JAM_DETECTOR, ledger.jam.project, ledger.jam.name),)
        if ours and stored.current and stored.finding.id != (finding and finding.id):
            _withdraw(db, stored, user)
    if not (champion and finding):
        return None, []
    earlier = known.get(finding.id, Stored(finding=finding, current=False))
    finding = replace(finding, status=earlier.finding.status)
    if (stored := replace(earlier, finding=finding, current=True)) != earlier:
        findings.put(db, [stored])
        journal.add(db, user, "findings.updated", "", ids=[finding.id])
    if finding.status is not FindingStatus.OPEN:
        return finding.id, []
    if not _can_be_told(champion):
        reason = "The champion's steps are unknown, too long for a lesson, or held a secret."
        return finding.id, [Draft(finding=finding.id, reason=reason)]
    knows = {e.profile for e in ledger.submissions if e.passed and e.approach == champion.approach}
    others = {*ledger.jam.players, *(each.profile for each in ledger.submissions)} - knows
    # A project's profile is installed in real work, where an exercise's answer has no place.
    pupils = [each for name in sorted(others) if (each := profiles.live(db, name)).agent]
    drafts = (draft for each in pupils for draft in _drafts(finding, ledger, champion, each))
    queue = open_queue(db)
    return finding.id, [queue.file(finding, draft) for draft in drafts]


def _finding(db: Transaction, ledger: Ledger, champion: Submission) -> Finding:
    jam, steps = ledger.jam, _steps(champion)
    alike = [e for e in ledger.submissions if e.passed and e.approach == champion.approach]
    evidence = tuple(
        Evidence(
            run=each.run,
            event=next((event.id for event in events.of_run(db, each.run)), ""),
            at=each.created_at,
            action=one_line("; ".join(each.approach), _MAX_STEP_CHARS),
            result=f"{each.profile} passed, with a score of {each.score:.3f}",
        )
        for each in sorted(alike, key=lambda each: each.score)[:5]
    )
    return Finding(
        id=fingerprint(JAM_DETECTOR, jam.id, champion.approach),
        kind=FindingKind.STRATEGY,
        detector=JAM_DETECTOR,
        title=f"The simplest way through the jam {jam.name}, found by {champion.profile}",
        causes=((JAM_DETECTOR, jam.project, jam.name),),
        projects=(jam.project,),
        runs=len(alike),
        of_runs=len(ledger.submissions),
        occurrences=len(alike),
        first_seen=alike[0].created_at,
        last_seen=alike[-1].created_at,
        cost=Cost(),
        weight=0,
        evidence=evidence,
        no_fix="The jam proposes it to its other profiles. `woodshed proposals` lists that.",
        details={
            "jam": jam.id,
            "submission": champion.id,
            "summary": [["Goal", one_line(jam.goal, 300)], ["Steps", one_line(steps, 2000)]],
        },
    )


def _drafts(
    finding: Finding, ledger: Ledger, champion: Submission, pupil: Profile
) -> Iterator[Proposal]:
    jam = ledger.jam
    key = fingerprint(JAM_DETECTOR, jam.project, jam.name, pupil.name)
    text = f'For a job like "{one_line(jam.goal, 160)}": {_steps(champion)}.'
    taught: list[Lesson | Example] = [Lesson(id=key, text=text)]
    # Small models follow an example where they ignore a lesson.
    if pupil.agent == "builtin" and not any(step.startswith(EDIT) for step in champion.approach):
        solved = Solved(request=jam.goal, solution="\n".join(champion.approach))
        taught.append(Example(id=fingerprint(key, "example"), solved=(solved,)))
    theirs = [each for each in ledger.submissions if each.profile == pupil.name]
    record = f"{sum(each.passed for each in theirs)} of {count(len(theirs), 'run')}"
    source = " It is the jam's own solution." if champion.agent == "oracle" else ""
    for component in taught:
        former = next((each for each in pupil.components if each.id == component.id), None)
        if former != component:
            yield Proposal(
                id=fingerprint(finding.id, component.id),
                finding=finding.id,
                profile=pupil.name,
                projects=finding.projects,
                runs=tuple(each.run for each in finding.evidence),
                change=Change(add=component, remove=former),
                title=f"Teach {pupil.name} how {champion.profile} won the jam {jam.name}",
                rationale=f"It passed with a score of {champion.score:.3f}.{source} "
                f"{pupil.name} passed in {record}.",
                author=Author.AGENT,  # Its steps are an agent's, so it faces the regression tasks.
                risk=Risk.MEDIUM,
                risk_reason="These steps worked on one task. Read each: an agent will copy them.",
                created_at=now(),
            )


def _steps(champion: Submission) -> str:
    def told(step: str) -> str:
        if step.startswith(EDIT):
            return f"edit {code(step.removeprefix(EDIT))}"
        lines = [code(line, len(line) + 1) for line in step.split("\n") if line.strip()]
        return (
            f"run {lines[0]}" if len(lines) == 1 else f"run the lines {', '.join(lines)} together"
        )

    return ", then ".join(map(told, champion.approach))


def _can_be_told(champion: Submission) -> bool:
    """Half a command would be worse than none."""
    steps = "".join(champion.approach)
    return 0 < len(steps) <= _MAX_STEP_CHARS and MARK not in steps


def _withdraw(db: Transaction, stored: Stored, user: str) -> None:
    findings.put(db, [replace(stored, current=False)])
    for proposal in proposals.everything(db):
        if proposal.finding == stored.finding.id and proposal.waiting:
            proposals.supersede(db, proposal, user, why="the jam's champion changed")
