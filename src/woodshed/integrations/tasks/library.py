"""A project's tasks: one folder each, under `.woodshed/tasks` or outside the project.

Whatever works in a project can read its files and its history. So the tasks that judge a fix are
kept in a private folder.
"""

import re
import shutil
import tempfile
from pathlib import Path

from woodshed.core.errors import NotFoundError, UsageError, WoodshedError
from woodshed.core.records import Record
from woodshed.core.tasks import Split, Task
from woodshed.integrations import git
from woodshed.integrations.files import write_atomically
from woodshed.integrations.tasks.harbor import load_task, write_task

TASKS_FOLDER = Path(".woodshed/tasks")

_STAMP = "checked.txt"
_ID = re.compile(r"\w[\w.-]{0,99}")


class Entry(Record, frozen=True, kw_only=True):
    id: str
    task: Task | None = None
    checked: bool = False
    """It passed `tasks check`, and has not changed since."""
    problem: str | None = None
    """Why its folder cannot be read."""


class Library:
    def __init__(self, root: Path, private: Path | None = None) -> None:
        self.root = root
        self.folder = root / TASKS_FOLDER
        self.private = private or self.folder

    def ids(self) -> list[str]:
        places = filter(Path.is_dir, (self.folder, self.private))
        folders = (each for place in places for each in place.iterdir())
        return sorted({each.name for each in folders if each.is_dir() and each.name[0] != "."})

    def folder_of(self, task_id: str) -> Path:
        shared = self.folder / task_id
        return self.private / task_id if not shared.exists() else shared

    def exposed(self) -> list[str]:
        """The held-out tasks that lie in the project."""
        shared = Library(self.root).entries()
        return [each.id for each in shared if each.task and each.task.split is Split.HELD_OUT]

    def history_exposes(self) -> bool:
        """Whether git holds a task that is not known to be open to agents."""
        place = ("--", str(TASKS_FOLDER))
        asked = (("log", "--all", "--reflog", "--format=", "--name-only", "-z"), ("ls-files", "-z"))
        listed = b"\0".join(git.output(self.root, *each, *place) or b"" for each in asked)
        ids = set(re.findall(r"\.woodshed/tasks/([^/\0]+)/", listed.decode(errors="replace")))
        tasks = (Library(self.root).entry(each).task for each in ids)
        return any(task is None or task.split is Split.HELD_OUT for task in tasks)

    def hide(self) -> list[str]:
        """Moves the held-out tasks out of the project, and returns their ids."""
        ids = self.exposed()
        if taken := [each for each in ids if (self.private / each).exists()]:
            raise WoodshedError(f"{self.private / taken[0]} exists already. Delete one of the two.")
        for task_id in ids:
            try:
                self.private.mkdir(parents=True, exist_ok=True)
                shutil.move(self.folder / task_id, self.private / task_id)
            except OSError as error:
                raise WoodshedError(f"Cannot move {task_id}: {error}.") from error
        return ids

    def entries(self) -> list[Entry]:
        """One broken folder hides none of the others."""
        return [self.entry(task_id) for task_id in self.ids()]

    def entry(self, task_id: str) -> Entry:
        try:
            task = load_task(self.folder_of(task_id), self.root)
        except WoodshedError as error:
            return Entry(id=task_id, problem=str(error))
        stamp = self.folder_of(task_id) / _STAMP
        checked = stamp.is_file() and stamp.read_bytes().strip() == task.digest.encode()
        return Entry(id=task_id, task=task, checked=checked)

    def checked(self, split: Split | None = None) -> list[Task]:
        tasks = [entry.task for entry in self.entries() if entry.task and entry.checked]
        return [task for task in tasks if split in (None, task.split)]

    def resolve(self, prefix: str) -> str:
        ids = self.ids()
        matches = [prefix] if prefix in ids else [each for each in ids if each.startswith(prefix)]
        if len(matches) == 1 and prefix:
            return matches[0]
        if matches and prefix:
            raise NotFoundError(f"{prefix!r} could be any of: {', '.join(matches)}.")
        raise NotFoundError(f"No task in {self.folder} is called {prefix!r}.")

    def get(self, prefix: str) -> Task:
        return load_task(self.folder_of(self.resolve(prefix)), self.root)

    def add(self, task: Task, checked: bool = False, *, private: bool = False) -> Task:
        """The folder appears whole or not at all. Returns the task as it reads back."""
        if not _ID.fullmatch(task.id):
            raise UsageError(
                f"{task.id!r} cannot name a task. Use up to 100 letters, digits, dots and dashes."
            )
        if (taken := self.folder_of(task.id)).exists():
            raise WoodshedError(f"{taken} exists already. Choose another name, or delete it.")
        place = self.private if private else self.folder
        target = place / task.id
        try:
            place.mkdir(parents=True, exist_ok=True)
            if not (attributes := place / ".gitattributes").exists():
                attributes.write_text("* -text\n")  # Converted line ends would change digests.
            with tempfile.TemporaryDirectory(prefix=".draft-", dir=place) as draft:
                write_task(task, Path(draft, task.id))
                written = load_task(Path(draft, task.id), self.root)
                shutil.move(Path(draft, task.id), target)
        except OSError as error:
            raise WoodshedError(f"Cannot write {target}: {error.strerror}.") from error
        if checked:
            self.mark(written, checked=True)
        return written

    def mark(self, task: Task, checked: bool) -> None:
        stamp = self.folder_of(task.id) / _STAMP
        try:
            if checked:
                write_atomically(stamp, f"{task.digest}\n".encode())
            else:
                stamp.unlink(missing_ok=True)
        except OSError as error:
            raise WoodshedError(f"Cannot write {stamp}: {error.strerror}.") from error
