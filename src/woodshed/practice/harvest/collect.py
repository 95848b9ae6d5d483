"""Goes through commits and findings, and keeps each task as soon as it has passed its check."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice

from woodshed.core.errors import RefusedError, WoodshedError
from woodshed.core.findings import Finding
from woodshed.core.records import Record
from woodshed.core.tasks import Split, Task
from woodshed.core.text import excerpt, one_line
from woodshed.integrations.tasks.library import Library
from woodshed.practice.controls import IDLE, JOBS, NEEDS_PROGRAM, NEEDS_SERVICE, Flaw, side_by_side
from woodshed.practice.harvest import history, packages
from woodshed.practice.harvest.commits import Commit, recent_commits
from woodshed.practice.harvest.drills import drills_of
from woodshed.practice.runner import Runner

_GIVE_UP_AFTER = 8


class PassedOver(Record, frozen=True, kw_only=True):
    kind: str
    """`commit` or `finding`."""
    id: str
    title: str
    reason: str
    detail: str = ""


@dataclass
class Harvester:
    runner: Runner
    library: Library
    tell: Callable[[str], None]
    kept: list[Task] = field(default_factory=list)
    passed_over: list[PassedOver] = field(default_factory=list)
    _unrunnable: Counter[frozenset[str]] = field(default_factory=Counter)
    """Commits in a row whose tests could not run, by the tests' languages."""

    def from_findings(self, findings: Sequence[Finding], head: str) -> None:
        present = set(self.library.ids())
        drilled = {task.finding for task in self.library.checked() if "drill" in task.tags}
        for finding in findings:
            made: list[Task] | Flaw = Flaw(reason="it has drills already")
            if finding.id not in drilled:
                made = drills_of(self.runner, self.library.root, head, finding)
            if isinstance(made, Flaw):
                self._pass_over("finding", finding.id, finding.title, made)
                continue
            for task in (each for each in made if each.id not in present):
                self._keep(task)
            self.tell(f"Made drills for finding {finding.id[:8]}: {finding.title}")

    def from_history(self, *, wanted: int, commits: int, test: str | None) -> None:
        drafts = self._drafts(commits, test)
        with side_by_side(self.runner) as pool:
            while batch := list(islice(drafts, min(JOBS, wanted))):
                found = pool.map(partial(history.checked, self.runner), [each for _, each in batch])
                for (commit, _), made in zip(batch, found, strict=True):
                    flaw = made if isinstance(made, Flaw) else None
                    if isinstance(made, Flaw):
                        self._pass_over("commit", commit.id, commit.subject, made)
                    else:
                        self._keep(made)
                        wanted -= 1
                    lacking = flaw is not None and flaw.reason in (NEEDS_PROGRAM, NEEDS_SERVICE)
                    self.tell(
                        f"{commit.id[:7]} {f'passed over: {flaw.reason}' if flaw else 'kept'}"
                    )
                    self._note(commit, could_run=not lacking)

    def _drafts(self, commits: int, test: str | None) -> Iterator[tuple[Commit, history.Draft]]:
        present = set(self.library.ids())
        for commit in recent_commits(self.library.root, commits):
            if self._is_hopeless(commit):
                continue
            draft: history.Draft | Flaw = Flaw(reason="it is a task already")
            try:
                if history.task_id(commit) not in present:
                    draft = history.draft_of(self.library.root, commit, test)
                if not isinstance(draft, Flaw):
                    self.runner.prepare(IDLE, [draft.task])
            except RefusedError:
                raise
            except WoodshedError as error:
                self._note(commit, could_run=False)
                last_line = str(error).strip().rpartition("\n")[2]
                draft = Flaw(reason="it cannot be set up", detail=one_line(last_line, 400))
            if isinstance(draft, Flaw):
                self._pass_over("commit", commit.id, commit.subject, draft)
            else:
                yield commit, draft

    def _note(self, commit: Commit, could_run: bool) -> None:
        languages = _languages(commit)
        self._unrunnable[languages] = 0 if could_run else self._unrunnable[languages] + 1
        if self._unrunnable[languages] == _GIVE_UP_AFTER:
            self.tell(
                f"The tests of {_GIVE_UP_AFTER} commits in a row cannot run here. "
                f"Leaving out other commits with {' and '.join(sorted(languages)) or 'such'} tests."
            )

    def _is_hopeless(self, commit: Commit) -> bool:
        """One part of a repository may lack its dependencies while another has them."""
        own = _languages(commit)
        return any(
            failures >= _GIVE_UP_AFTER and (languages == own or (languages and languages <= own))
            for languages, failures in self._unrunnable.items()
        )

    def _keep(self, task: Task) -> None:
        self.kept.append(self.library.add(task, True, private=task.split is Split.HELD_OUT))

    def _pass_over(self, kind: str, source: str, title: str, flaw: Flaw) -> None:
        title = one_line(excerpt(title, 400), 120)
        self.passed_over.append(
            PassedOver(kind=kind, id=source, title=title, reason=flaw.reason, detail=flaw.detail)
        )


def _languages(commit: Commit) -> frozenset[str]:
    return packages.languages_of(commit.tests or commit.code)
