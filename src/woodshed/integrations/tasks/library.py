"""A project's tasks: one folder each under `.woodshed/tasks`."""

import re
import shutil
import tempfile
from pathlib import Path

from woodshed.core.errors import NotFoundError, UsageError, WoodshedError
from woodshed.core.records import Record
from woodshed.core.tasks import Split, Task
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
    def __init__(self, root: Path) -> None:
        self.root = root
        self.folder = root / TASKS_FOLDER

    def ids(self) -> list[str]:
        folders = self.folder.iterdir() if self.folder.is_dir() else ()
        return sorted(each.name for each in folders if each.is_dir() and each.name[0] != ".")

    def entries(self) -> list[Entry]:
        """One broken folder hides none of the others."""
        return [self.entry(task_id) for task_id in self.ids()]

    def entry(self, task_id: str) -> Entry:
        try:
            task = load_task(self.folder / task_id, self.root)
        except WoodshedError as error:
            return Entry(id=task_id, problem=str(error))
        stamp = self.folder / task_id / _STAMP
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
        return load_task(self.folder / self.resolve(prefix), self.root)

    def add(self, task: Task, checked: bool = False) -> Task:
        """The folder appears whole or not at all. Returns the task as it reads back."""
        if not _ID.fullmatch(task.id):
            raise UsageError(
                f"{task.id!r} cannot name a task. Use up to 100 letters, digits, dots and dashes."
            )
        target = self.folder / task.id
        if target.exists():
            raise WoodshedError(f"{target} exists already. Choose another name, or delete it.")
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            if not (attributes := self.folder / ".gitattributes").exists():
                attributes.write_text("* -text\n")  # Converted line ends would change digests.
            with tempfile.TemporaryDirectory(prefix=".draft-", dir=self.folder) as draft:
                write_task(task, Path(draft, task.id))
                written = load_task(Path(draft, task.id), self.root)
                shutil.move(Path(draft, task.id), target)
        except OSError as error:
            raise WoodshedError(f"Cannot write {target}: {error.strerror}.") from error
        if checked:
            self.mark(written, checked=True)
        return written

    def mark(self, task: Task, checked: bool) -> None:
        stamp = self.folder / task.id / _STAMP
        try:
            if checked:
                write_atomically(stamp, f"{task.digest}\n".encode())
            else:
                stamp.unlink(missing_ok=True)
        except OSError as error:
            raise WoodshedError(f"Cannot write {stamp}: {error.strerror}.") from error
