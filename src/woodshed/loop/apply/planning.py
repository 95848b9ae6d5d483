"""Works out all that one fix puts into files: its own text, its record, and a line for git."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from msgspec.structs import replace

from woodshed.core.components import Component
from woodshed.core.findings import Finding
from woodshed.core.placements import BlockLine, IgnoreLine, Placement, Rewrite
from woodshed.core.profiles import PERSONAL
from woodshed.core.proposals import Author, Choice, Proposal
from woodshed.core.records import now
from woodshed.core.renderers import Renderer, Site, render
from woodshed.core.text import count, one_line
from woodshed.integrations import git
from woodshed.loop.apply import records
from woodshed.loop.apply.edits import Edits
from woodshed.loop.apply.names import Names
from woodshed.loop.apply.presence import in_checkout, may_be_there, with_moved_lines
from woodshed.loop.apply.records import FixRecord
from woodshed.loop.apply.sharing import held, live, noted, swapping
from woodshed.store import findings, profiles
from woodshed.store.database import Transaction
from woodshed.store.installations import Installation


@dataclass(frozen=True)
class Planner:
    site: Site
    root: Path
    """The checkout that the command runs in."""
    projects: Sequence[str]
    renderers: Sequence[Renderer]

    def plan(self, db: Transaction, proposal: Proposal, at: datetime) -> Installation:
        change, name = proposal.change, proposal.profile
        site: Site | None = self.site_at(None)
        if profiles.live(db, name).agent:
            site = None  # A practice profile is rendered into each sandbox, not into a repository.
        elif name != PERSONAL:
            site = self.site_at(self.root)
            name = name if name in self.projects else self.projects[0]
        root = site.root if site else None
        place = str(root) if root else None
        plan = Installation(proposal=proposal.id, profile=name, root=place, added=(), removed=())
        added = noted(self._placements(change.add, site), held(db, plan))
        old = self._installed(db, name, change.remove) or self._placements(change.remove, site)
        return replace(
            plan,
            added=_with_record(db, proposal, added, root, at) if root else added,
            removed=tuple(filter(may_be_there, old)),
        )

    def renewal(
        self, db: Transaction, proposal: Proposal, installation: Installation
    ) -> tuple[Installation, Edits]:
        """Puts a live fix where it would go today. A teammate's reason and date stay."""
        root = self.root if installation.root else None
        old = with_moved_lines(in_checkout(installation, self.root))
        beside = held(db, old)
        rendered = self._placements(proposal.change.add, self.site_at(root))
        added = _with_notes(rendered, old.added, beside)
        if root and (record := records.by_proposal(root).get(proposal.id)):
            added = (*added, records.file_of(replace(record, files=added), root))
        elif root:
            added = _with_record(db, proposal, added, root, proposal.applied_at or now())
        edits = swapping(added, [each for each in old.added if may_be_there(each)], beside)
        return replace(old, added=added), edits

    def site_at(self, root: Path | None) -> Site:
        return dataclasses.replace(self.site, root=root)

    def _installed(
        self, db: Transaction, profile: str, component: Component | None
    ) -> tuple[Placement, ...]:
        """Where a live component was put, which may not be where it would go today."""
        for proposal, installation in live(db) if component else ():
            if installation.profile == profile and proposal.change.add == component:
                return with_moved_lines(in_checkout(installation, self.root)).added
        return ()

    def _placements(self, component: Component | None, site: Site | None) -> tuple[Placement, ...]:
        if not (component and site):
            return ()
        rendered = render(component, site, self.renderers)
        return (*rendered, *(_ignoring(rendered, site.root) if site.root else ()))


def applying(db: Transaction, proposal: Proposal, plan: Installation) -> Edits:
    going = [proposal.change.remove] if proposal.change.remove else []
    return swapping(plan.added, plan.removed, held(db, plan, going))


def _with_notes(
    rendered: Sequence[Placement], earlier: Sequence[Placement], beside: Sequence[Placement]
) -> tuple[Placement, ...]:
    """What is `earlier` in the files keeps its notes. So does a line that another client reads."""
    there = {each.identity: each for each in earlier if may_be_there(each)}
    found = [
        there.pop(each.identity)
        if each.identity in there
        else noted([each], [*beside, *earlier])[0]
        for each in rendered
    ]
    return (*found, *(each for each in there.values() if isinstance(each, BlockLine | Rewrite)))


def _ignoring(placements: Sequence[Placement], root: Path) -> list[Placement]:
    """Keeps personal settings out of commits, in the list that is not committed itself."""
    created = (each.path for each in placements if not isinstance(each, Rewrite))
    paths = set(filter(records.is_private, created))
    exclude = git.own_path(root, "info/exclude") if paths else None
    names = (Path(path).relative_to(root).as_posix() for path in sorted(paths))
    return [IgnoreLine(path=str(exclude.resolve()), pattern=f"/{e}") for e in names if exclude]


def _with_record(
    db: Transaction, proposal: Proposal, placements: Sequence[Placement], root: Path, at: datetime
) -> tuple[Placement, ...]:
    """The record comes last, so that it is written last and taken out last."""
    fix = proposal.change.add
    if fix is None or not records.can_record(fix, placements, root):
        return tuple(placements)
    finding = findings.get(db, proposal.finding) if proposal.finding else None
    names = Names(root)
    record = FixRecord(
        proposal=proposal.id,
        finding=proposal.finding,
        reason=_reason(proposal, finding),
        author=proposal.author,
        applied_at=at,
        fix=fix,
        needs=names.needed_by(fix),
        until=names.lacked_by(fix, finding),
        files=tuple(placements),
    )
    return (*placements, records.file_of(record, root))


def _reason(proposal: Proposal, finding: Finding | None) -> str:
    """People's own words, and counts. A title or a rationale may quote a transcript."""
    kinds = (Choice.APPROVE, Choice.EDIT)
    parts = [one_line(e.note, 1000) for e in proposal.decisions if e.note and e.choice in kinds]
    if finding and finding.runs:
        reach = f"{finding.runs} of {count(finding.of_runs, 'run')}"
        parts.append(f"Seen {count(finding.occurrences, 'time')} in {reach} ({finding.detector}).")
    elif finding:
        parts.append(f"Found by the detector {finding.detector}.")
    writer = "an agent" if proposal.author is Author.AGENT else f"a {proposal.author}"
    sentences = (each if each.endswith((".", "!", "?")) else f"{each}." for each in parts)
    return " ".join([*dict.fromkeys(sentences), f"Written by {writer}."])
