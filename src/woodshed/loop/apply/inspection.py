"""Says how each applied fix stands in the files, and what would mend it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

from woodshed.core.components import Component, Lesson
from woodshed.core.errors import WoodshedError
from woodshed.core.fix_states import FixState, State
from woodshed.core.placements import BlockLine, IgnoreLine, Placement, Rewrite
from woodshed.core.proposals import Proposal
from woodshed.core.renderers import Renderer, Site, render
from woodshed.core.text import one_line
from woodshed.integrations.agents.instruction_files import instruction_files
from woodshed.integrations.files import read_state
from woodshed.loop.apply import records
from woodshed.loop.apply.names import Names, shown
from woodshed.loop.apply.presence import (
    Presence,
    agents_files,
    has_left_a_trace,
    in_checkout,
    is_ignored,
    may_be_there,
    other_branches,
    presence,
    with_moved_lines,
)
from woodshed.store.installations import Installation


@dataclass(frozen=True)
class Inspector:
    root: Path
    owns: Callable[[Installation], bool]
    site_at: Callable[[Path | None], Site]
    renderers: Sequence[Renderer]

    def state(self, proposal: Proposal, installation: Installation) -> FixState:
        component = proposal.change.component
        here = in_checkout(installation, self.root) if self.owns(installation) else installation
        found = with_moved_lines(here)
        files = [each for each in found.added if not isinstance(each, IgnoreLine)]
        said = partial(
            FixState,
            proposal=proposal.id,
            text=one_line(component.describe(), 300),
            files=tuple(dict.fromkeys(each.path for each in files)),
            personal=here.root is None or not (records.file_in(here) or is_due(component, here)),
        )
        if not has_left_a_trace(found) and (place := elsewhere(installation, here)):
            return said(state=State.ELSEWHERE, detail=f"It is {place}, and not here.")
        try:
            return self._judge(said, proposal, here, found)
        except WoodshedError as error:
            return said(state=State.UNREADABLE, detail=str(error))

    def _judge(
        self,
        said: Callable[..., FixState],
        proposal: Proposal,
        recorded: Installation,
        found: Installation,
    ) -> FixState:
        short, component = proposal.id[:8], proposal.change.component
        root, name = Path(found.root) if found.root else None, partial(_paths, found.root)
        mend = f"`woodshed apply {short}` {{}}. `woodshed rollback {short}` takes it out."
        text = agents_files(found)
        if edited := [each for each in text if presence(each) is Presence.EDITED]:
            first = edited[0]
            reads = first.hand_edit(read_state(Path(first.path)))
            reads = reads if isinstance(first, BlockLine) else None
            keep = f"`woodshed review {short} --edit --apply` keeps the new words. " * bool(reads)
            undo = mend.format("puts the old ones back")
            return said(
                state=State.EDITED,
                detail=f"Edited in {name(edited)}" + (f" to read: {reads}" if reads else "."),
                remedy=f"`woodshed rollback {short}` forgets it."
                if isinstance(first, Rewrite)
                else keep + undo,
                reads=reads,
            )
        if missing := [each for each in text if presence(each) is Presence.MISSING]:
            unshared = root is not None and all(is_ignored(each.path, root) for each in missing)
            return said(
                state=State.MISSING,
                detail=f"It is no longer in {name(missing)}.",
                remedy=mend.format("puts it back"),
                **({"personal": True} if unshared else {}),
            )
        if moved := [each for each in found.added if each not in recorded.added]:
            detail = f"It has moved to {name(moved)}."
            return said(state=State.MOVED, detail=detail, remedy=mend.format("records that"))
        record = records.file_in(found)
        if record and presence(record) is Presence.EDITED:
            return said(
                state=State.UNREADABLE,
                detail=f"Its record, {name([record])}, is spoilt.",
                remedy=mend.format("writes it again"),
            )
        if (record and not may_be_there(record)) or is_due(component, found):
            detail = f"It is in force, with no record in {records.FOLDER} for your teammates."
            return said(state=State.UNRECORDED, detail=detail, remedy=mend.format("writes one"))
        if unread := next(self._unread(component, found, self.site_at(root)), None):
            return said(state=State.HIDDEN, detail=unread, remedy=mend.format("adds it there"))
        if root != self.root:
            return said(state=State.IN_FORCE)
        if isinstance(component, Lesson) and component.file and not self._is_loaded(text[0].path):
            remedy = f"`woodshed review {short} --to project --apply` moves it to one that is."
            detail = f"{component.file} is no file that a client loads."
            return said(state=State.HIDDEN, detail=detail, remedy=remedy)
        return self._by_names(said, proposal)

    def _by_names(self, said: Callable[..., FixState], proposal: Proposal) -> FixState:
        short, record = proposal.id[:8], self._records.get(proposal.id)
        needs, until = (record.needs, record.until) if record else ((), ())
        if gone := [each for each in needs if not self._checkout.has(each)]:
            return said(
                state=State.STALE,
                detail=f"It names {' and '.join(map(shown, gone))}, which the repository has lost.",
                remedy=f"`woodshed review {short} --edit --apply` rewords it. "
                f"`woodshed rollback {short}` retires it.",
            )
        come = next(filter(self._checkout.has, until), None)
        cause_gone = come and f"The repository now has {shown(come)}."
        return said(state=State.IN_FORCE, cause_gone=cause_gone)

    def _is_loaded(self, path: str) -> bool:
        return any(self.root / each.path == Path(path) for each in instruction_files(self.root))

    @cached_property
    def _records(self) -> dict[str, records.FixRecord]:
        return records.by_proposal(self.root)

    @cached_property
    def _checkout(self) -> Names:
        return Names(self.root)

    def _unread(self, component: Component, found: Installation, site: Site) -> Iterator[str]:
        written = {each.path for each in found.added}
        for renderer in self.renderers:
            wanted = [e for e in render(component, site, [renderer]) if e.path not in written]
            used = renderer.name in site.in_use
            if not wanted or all(map(may_be_there, wanted)):
                continue
            if not isinstance(component, Lesson):
                if used:
                    yield f"{renderer.name} needs it in {_paths(found.root, wanted)} too."
                continue
            read = {str(path.resolve()) for path in renderer.instruction_files(site)}
            if written.isdisjoint(read) and (used or wanted[0].path in read):
                holding = [each for each in found.added if isinstance(each, BlockLine)]
                yield (
                    f"{renderer.name} does not read {_paths(found.root, holding)} here, "
                    f"and would read it in {_paths(found.root, wanted)}."
                )

    def strays(self, known: Sequence[Installation]) -> list[FixState]:
        """Spoilt records, and lessons in our block, that none of the `known` accounts for."""
        claimed = {each.path for one in known for each in in_checkout(one, self.root).added}
        sound, faults = records.read_all(self.root)
        faults |= {file.path: "its id is that of another fix in your store" for _, file in sound}
        spoilt = [
            FixState(
                proposal=None,
                text=Path(path).relative_to(self.root).as_posix(),
                state=State.UNREADABLE,
                detail=f"This record cannot be read: {one_line(fault, 300)}.",
                files=(path,),
            )
            for path, fault in faults.items()
            if path not in claimed
        ]
        ids = {each.id for one in known for each in one.added if isinstance(each, BlockLine)}
        ids |= {Path(each.files[0]).stem for each in spoilt}
        return spoilt + [
            FixState(
                proposal=None,
                text=one_line(line.text, 300),
                state=State.UNRECORDED,
                detail=f"It is in {_paths(str(self.root), [line])}, and has no record.",
                remedy="Whoever applied it can run `woodshed apply` on it again. "
                "To make the line your own, delete the comment at its end.",
                files=(line.path,),
                personal=records.is_private(line.path),
            )
            for line in lessons_in(self.root)
            if line.id not in ids
        ]


def as_replaced(proposal: Proposal) -> FixState:
    return FixState(
        proposal=proposal.id,
        text=one_line(proposal.change.component.describe(), 300),
        state=State.REPLACED,
        detail="A later proposal reworded or removed it.",
    )


def lessons_in(root: Path) -> list[BlockLine]:
    """Those in our blocks, in any instruction file of a checkout."""
    found: list[BlockLine] = []
    for path in (root / e.path for e in instruction_files(root) if "woodshed:begin" in e.text):
        with suppress(WoodshedError):  # The fixes in a broken block say so themselves.
            found += BlockLine.all_in(str(path), read_state(path))
    return found


def is_due(component: Component, installation: Installation) -> bool:
    """It should have a record, and has none: an earlier release applied it."""
    if installation.root is None or records.file_in(installation):
        return False
    return records.can_record(component, installation.added, Path(installation.root))


def elsewhere(installation: Installation, here: Installation) -> str | None:
    """Where a fix is, if not in the files of `here`."""
    if here.root and not Path(here.root).is_dir():
        return f"in the checkout that was at {here.root}"
    if installation.root != here.root and has_left_a_trace(installation):
        return f"in the checkout at {installation.root}"
    return on_branches(here)


def on_branches(installation: Installation) -> str | None:
    found = other_branches(installation)
    if found == ["stash"]:
        return "in the stash"
    more = f" and {len(found) - 3} more" if len(found) > 3 else ""
    return f"on the branch{'es' * (len(found) > 1)} {', '.join(found[:3])}{more}" if found else None


def _paths(root: str | None, placements: Sequence[Placement]) -> str:
    paths = (Path(path) for path in dict.fromkeys(each.path for each in placements))
    inside = (p.relative_to(root) if root and p.is_relative_to(root) else p for p in paths)
    return " and ".join(path.as_posix() for path in inside)
