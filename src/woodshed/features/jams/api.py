"""Creates, runs, reviews and ranks jams."""

import builtins
import logging
import uuid
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from msgspec.structs import replace

from woodshed.context import Context
from woodshed.context.practice import open_runner
from woodshed.core import gate
from woodshed.core.callbacks import Confirm, Tell, say_no
from woodshed.core.errors import NotFoundError, StoreError, UsageError, WoodshedError
from woodshed.core.runs import Judge
from woodshed.core.tasks import Task
from woodshed.features.jams import files, presets, reviews, roster, scoring, tables
from woodshed.features.jams.files import Definition
from woodshed.features.jams.follow_up import follow_up
from woodshed.features.jams.records import (
    Growth,
    Insight,
    Jam,
    JamResult,
    Ledger,
    ReviewVerdict,
    Standing,
    Submission,
    Template,
)
from woodshed.features.jams.results import update_results
from woodshed.features.jams.reviewing import Opinion
from woodshed.features.jams.submitting import Submitter
from woodshed.integrations.files import write_atomically
from woodshed.store import runs

_log = logging.getLogger(__name__)


class Jams:
    def __init__(self, context: Context) -> None:
        self._context = context

    def list(self) -> builtins.list[Ledger]:
        """By name: those with a file here, and those that only the store knows."""
        found = {jam.name: jam for jam in self._stored()}
        for name, path in self._files().items():
            try:
                found[name] = self._save(self._read(path)[0])
            except StoreError:
                raise
            except WoodshedError as error:
                _log.warning("%s", error)
        with self._context.store.read() as db:
            return [tables.ledger(db, found[name].id) for name in sorted(found)]

    def create(
        self,
        name: str,
        profiles: Sequence[str | Template],
        *,
        preset: str | None = None,
        task: str | None = None,
        definition: Definition | None = None,
    ) -> Jam:
        """Writes `.woodshed/jams/NAME.yaml`, from one of the three. Nothing is overwritten."""
        machine, root = self._context.machine, self._context.root
        path = self.path_for(name)
        if sum(each is not None for each in (preset, task, definition)) != 1:
            raise UsageError("A jam starts from one of --preset, --task and --goal.")
        if preset is not None:
            definition = presets.preset(preset, machine.cwd, machine.environment)
        definition = replace(definition or Definition(task=task), roster=tuple(profiles))
        if not roster.resolve(self._context, profiles):
            raise UsageError("A jam needs a roster. Give --profile for each player.")
        files.task_of(files.checked(definition, path), path, root)
        write_atomically(path, presets.as_yaml(definition).encode())
        return self.load(str(path))[0]

    def path_for(self, name: str) -> Path:
        """Where a new jam of this name would be written."""
        if not files.NAME.fullmatch(name):
            raise UsageError(f"{name!r} cannot name a jam. Use up to 64 letters, digits and `._-`.")
        folder = self._context.root / files.FOLDER
        if taken := files.files_in([folder]).get(name):
            raise UsageError(f"{taken} exists already. Edit it, or choose another name.")
        return folder / f"{name}.yaml"

    def load(self, name: str, profiles: Sequence[str] = ()) -> tuple[Jam, Task]:
        """Reads and checks a jam's file and its roster, or else `profiles`, and saves the jam."""
        path = self._path(name)
        if path is None:
            raise self._unknown(name)
        jam, task = self._read(path)
        if not (profiles or jam.roster):
            raise WoodshedError(f"{path}: `roster` is missing or empty. Name the profiles to play.")
        try:
            roster.resolve(self._context, () if profiles else jam.roster)
        except (NotFoundError, UsageError) as error:
            raise WoodshedError(f"{path}, in `roster`: {error}") from error
        return self._save(jam), task

    def run(
        self,
        name: str,
        *,
        profiles: Sequence[str] = (),
        rounds: int | None = None,
        challenge: str | None = None,
        review: bool = True,
        confirm: Confirm = say_no,
        tell: Tell = _log.info,
    ) -> JamResult:
        """Plays the roster, or else `profiles`, and has them write the reviews that they owe."""
        jam, task = self.load(name, profiles)
        templates = {each.name: each for each in jam.roster if not isinstance(each, str)}
        chosen = [templates.get(each, each) for each in profiles] or jam.roster
        players = roster.resolve(self._context, chosen)
        submitter = self._submitter(jam, task, challenge, confirm, tell)
        result = submitter.play(players, uuid.uuid4().hex, rounds or jam.rounds, review)
        return follow_up(self._context, result, task, confirm, tell)

    def play(
        self,
        jam_id: str,
        task: Task,
        *,
        key: str,
        rounds: int | None = None,
        confirm: Confirm = say_no,
    ) -> JamResult:
        """As `run`, from the store alone. Called again with the same `key`, it resumes."""
        with self._context.store.read() as db:
            jam = tables.ledger(db, jam_id).jam
        players = roster.resolve(self._context, jam.roster)
        submitter = self._submitter(jam, task, None, confirm, _log.info)
        return submitter.play(players, key, rounds or jam.rounds, review=True)

    def attach(
        self,
        name: str,
        run_id: str,
        *,
        profile: str | None = None,
        folder: Path | None = None,
        challenge: str | None = None,
        confirm: Confirm = say_no,
    ) -> JamResult:
        """The checks judge a copy of `folder`, or else a replay of the run's shell commands."""
        jam, task = self.load(name)
        with self._context.store.read() as db:
            run = runs.find(db, run_id)
        author = roster.resolve(self._context, [profile])[0] if profile else None
        challenge = run.context.get("challenges") if challenge is None else challenge
        return self._submitter(jam, task, challenge, confirm, _log.info).attach(run, author, folder)

    def inspect(self, name: str) -> Ledger:
        """`name` is a jam's name, its file or its id."""
        if path := self._path(name):
            jam = self._save(self._read(path)[0])
        else:
            known = [each for each in self._stored() if name in (each.name, each.id)]
            if not known:
                raise self._unknown(name)
            jam = known[-1]
        with self._context.store.read() as db:
            return tables.ledger(db, jam.id)

    def leaderboard(self, name: str, top: int | None = None) -> builtins.list[Standing]:
        """The passing submissions, best first."""
        return scoring.leaderboard(self.inspect(name))[:top]

    def insights(self) -> builtins.list[Insight]:
        return scoring.insights(self.list())

    def submission(self, submission_id: str) -> Submission:
        with self._context.store.read() as db:
            return tables.find_submission(db, submission_id)

    def dossier(self, submission_id: str) -> str:
        """What a reviewer reads, as Markdown. It quotes a transcript, so it is untrusted."""
        return reviews.dossier(self._context, self.submission(submission_id))

    def review(self, submission_id: str, verdict: ReviewVerdict, notes: str = "") -> JamResult:
        """A person's. Approving waives the author's quota, and rejecting unpublishes."""
        machine, submission = self._context.machine, self.submission(submission_id)
        gate.require_person(machine.environment)
        opinion = Opinion(verdict=ReviewVerdict(verdict), notes=notes)
        review = reviews.keep(self._context, submission, machine.user, Judge.PERSON, opinion)
        return replace(update_results(self._context, submission.jam), reviews=(review,))

    def review_by(
        self, submission_id: str, profile: str, *, confirm: Confirm = say_no
    ) -> JamResult:
        context, submission = self._context, self.submission(submission_id)
        (reviewer,) = roster.resolve(context, [profile])
        with ExitStack() as stack:
            review = reviews.by_profile(
                context,
                reviewer,
                submission,
                lambda: stack.enter_context(open_runner(context, confirm)),
            )
        return replace(update_results(context, submission.jam), reviews=(review,))

    def growth(self, profile: str) -> builtins.list[Growth]:
        """Jam by jam, version by version."""
        with self._context.store.read() as db:
            entered = tables.submissions_by(db, profile)
            played = [tables.get(db, key) for key in dict.fromkeys(each.jam for each in entered)]
        return [
            row
            for jam in filter(None, played)
            for row in scoring.growth(jam.name, [each for each in entered if each.jam == jam.id])
        ]

    def _submitter(
        self, jam: Jam, task: Task, challenge: str | None, confirm: Confirm, tell: Tell
    ) -> Submitter:
        return Submitter(
            context=self._context,
            jam=jam,
            task=task,
            challenge=challenge,
            confirm=confirm,
            tell=tell,
        )

    def _files(self) -> dict[str, Path]:
        return files.files_in(
            [self._context.root / files.FOLDER, self._context.store.folder / "jams"]
        )

    def _path(self, name: str) -> Path | None:
        given = self._context.machine.cwd / name
        return self._files().get(name) or (given if given.suffix and given.is_file() else None)

    def _stored(self) -> builtins.list[Jam]:
        context = self._context
        scope = None if context.everywhere else context.projects()
        with context.store.read() as db:
            return tables.everything(db, scope)

    def _read(self, path: Path) -> tuple[Jam, Task]:
        definition = files.read(path)
        task = files.task_of(definition, path, self._context.root)
        return files.jam_of(definition, task, path, self._context.checkout.project), task

    def _save(self, jam: Jam) -> Jam:
        with self._context.store.read() as db:
            known = tables.get(db, jam.id)
        jam = replace(jam, created_at=known.created_at) if known else jam
        if known is None or known.checksum != jam.checksum:
            with self._context.store.write() as db:
                tables.put(db, jam, self._context.machine.user)
        if known and known.scoring != jam.scoring:
            update_results(self._context, jam.id)
        return jam

    def _unknown(self, name: str) -> NotFoundError:
        names = ", ".join(self._files()) or "none yet. `woodshed jam create` writes one"
        return NotFoundError(f"No jam here is called {name!r}. There are: {names}.")
