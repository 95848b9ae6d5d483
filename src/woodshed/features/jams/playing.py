"""Plays a roster side by side, and checks runs that were made elsewhere."""

import shlex
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

from msgspec.structs import replace

from woodshed.core.attempts import Attempt
from woodshed.core.errors import UsageError, WoodshedError
from woodshed.core.events import Action, Event
from woodshed.core.profiles import Profile
from woodshed.core.runs import Run
from woodshed.core.tasks import SOLUTION_FOLDER, SOLVE_SCRIPT, File, Task, script
from woodshed.features.jams import changes
from woodshed.features.jams.entries import Played, calls_of
from woodshed.features.jams.records import Jam
from woodshed.features.jams.scoring import hints
from woodshed.integrations import git
from woodshed.integrations.tasks.trees import read_tree
from woodshed.practice.controls import IDLE, ORACLE
from woodshed.practice.runner import Runner

_AT_ONCE = 8
# A replay stands where a solution does, so a run that called its solution would call itself.
_ONLY_ONCE = 'test -z "$WOODSHED_REPLAY" || exit 1; export WOODSHED_REPLAY=1'


class JamRunner:
    """Refuses a jam that cannot be set up, or that doing nothing would win."""

    def __init__(self, runner: Runner, jam: Jam, task: Task) -> None:
        self._runner = runner
        self._task = replace(task, instruction=f"{task.instruction}\n\n{hints(jam.scoring)}")
        runner.prepare(IDLE, [task])
        attempt, self._start = self._run(IDLE, task, keep=False)
        if not attempt.counts:
            raise WoodshedError(f"{jam.path}: {attempt.detail}")
        if attempt.passed:
            raise WoodshedError(
                f"{jam.path}: the checks pass when nothing has been done, so doing nothing would "
                "win. Add a check that fails until the goal is met."
            )

    def play(self, roster: Sequence[Profile]) -> Iterator[tuple[int, Played]]:
        """Each place in the roster with its result, as they finish."""
        with ThreadPoolExecutor(_AT_ONCE) as pool:
            places = {pool.submit(self._play, each): place for place, each in enumerate(roster)}
            try:
                for done in as_completed(places):
                    if not done.exception():
                        yield places[done], done.result()
                for done in places:  # A spent budget must not lose the runs that it paid for.
                    done.result()
            except BaseException:
                self._runner.cancel()
                pool.shutdown(cancel_futures=True)
                raise

    def replay(self, run: Run, events: Sequence[Event]) -> tuple[Attempt, str]:
        """Checks what a run's shell commands do to the jam's own workspace."""

        def moved(text: str) -> str:
            folder = (run.folder or "").rstrip("/")
            return shlex.quote(text.replace(folder, self._task.workdir) if folder else text)

        calls = [call for call in calls_of(events) if not call.rejected]
        if any(call.action is Action.EDIT and not call.failed for call in calls):
            raise UsageError(
                "That run edited files with its client's tools, which cannot be replayed. "
                "Give --folder, with the folder as the run left it."
            )
        lines = [
            f"(cd {moved(call.folder or '.')}; eval {moved(call.command)})"
            for call in calls
            if call.command and call.action is Action.SHELL
        ]
        return self._judge("\n".join([_ONLY_ONCE, *lines]), ())

    def examine(self, folder: Path) -> tuple[Attempt, str]:
        """Checks a copy of a folder. Of a repository's, only the files that git would commit."""
        if not folder.is_dir():
            raise UsageError(f"{folder} is no folder.")
        if self._task.seed.commit:
            listed = git.run(folder, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
            paths = (folder / name for name in listed.decode(errors="replace").split("\0") if name)
            files = tuple(_file(path, folder) for path in paths if path.is_file())
            clear = "git ls-files -z | xargs -0 rm -f --"
        else:
            files, clear = read_tree(folder.resolve()), "find . -mindepth 1 -delete"
        left = [replace(f, path=f"left/{f.path}") for f in files if f.path[:10] != ".woodshed/"]
        return self._judge(f"{clear}\ncp -RP {SOLUTION_FOLDER}/left/. .", left)

    def _judge(self, body: str, files: Sequence[File]) -> tuple[Attempt, str]:
        task = replace(self._task, solution=(script(SOLVE_SCRIPT, body), *files))
        attempt, state = self._run(ORACLE, task, keep=False)
        if not attempt.counts:
            raise WoodshedError(f"The run could not be checked: {attempt.detail}")
        return attempt, changes.diff(self._start, state)

    def _play(self, profile: Profile) -> Played:
        # What the profile installs is no change of the agent's.
        start = self._start
        if profile.components:
            start = self._run(replace(profile, agent="idle"), self._unchecked, keep=False)[1]
        attempt, state = self._run(profile, self._task, keep=True)
        return Played(profile, attempt, changes.diff(start, state))

    @property
    def _unchecked(self) -> Task:
        return replace(self._task, tests=(script("test.sh", "false"),))

    def _run(self, profile: Profile, task: Task, keep: bool) -> tuple[Attempt, changes.State]:
        state: changes.State = {}
        attempt = self._runner.run(
            profile, task, keep=keep, inspect=lambda left: state.update(changes.state_of(left))
        )
        return attempt, state


def _file(path: Path, folder: Path) -> File:
    link = path.is_symlink()
    return File(
        path=path.relative_to(folder).as_posix(),
        content=bytes(path.readlink()) if link else path.read_bytes(),
        executable=not link and path.stat().st_mode & 0o100 > 0,
        link=link,
    )
