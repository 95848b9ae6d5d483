"""Live capture, as the API offers it."""

import shlex
import shutil
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from threading import Event

from msgspec.structs import asdict

from woodshed.context import Context
from woodshed.core.callbacks import Confirm
from woodshed.core.callers import caller_of
from woodshed.core.errors import WoodshedError
from woodshed.core.excerpts import safe_value
from woodshed.core.needs import Hook, McpServer, Moment, Need
from woodshed.core.placements import Placement
from woodshed.core.records import Record
from woodshed.core.renderers import Site, meet
from woodshed.core.reports import Observation
from woodshed.integrations.agents.insights_command import AGENT_INSIGHTS
from woodshed.integrations.agents.layout import Layout
from woodshed.integrations.live import git_hooks, own_commands, shell_history
from woodshed.integrations.live.own_commands import OwnCommand
from woodshed.integrations.live.processes import Finished
from woodshed.integrations.logs import rotating_log
from woodshed.loop.apply import setup
from woodshed.loop.apply.edits import FileEdit
from woodshed.loop.observe import commands
from woodshed.loop.observe.recording import record_events
from woodshed.store import journal, runs
from woodshed.workspace import observation, watching

_CAPTURE = [
    Hook(moment=moment, job="capture")
    for moment in (Moment.PROMPT, Moment.PERMISSION, Moment.AFTER_TOOL)
]
_PROGRAMS = {"claude-code": "claude"}


class Client(Record, frozen=True, kw_only=True):
    name: str
    takes_hooks: bool
    files: tuple[str, ...]
    """Those that `init` has yet to change."""
    problem: str | None = None


class GitHook(Record, frozen=True, kw_only=True):
    name: str
    path: str
    wrappable: bool
    recorded: bool


class Setup(Record, frozen=True, kw_only=True):
    """What `init` finds."""

    clients: tuple[Client, ...]
    git_hooks: tuple[GitHook, ...]
    git_checks: int
    commits_prevented: int
    pushes_prevented: int


class Live:
    def __init__(self, context: Context) -> None:
        self._context = context

    def setup(self) -> Setup:
        with self._context.store.read() as db:
            checks = journal.entries(db, self._git_subject)
        actions = [each.action for each in checks]
        return Setup(
            clients=tuple(map(self._client, self._installed())),
            git_hooks=tuple(map(_git_hook, git_hooks.present(self._context.root))),
            git_checks=len(actions),
            commits_prevented=actions.count("pre-commit.failure"),
            pushes_prevented=actions.count("pre-push.failure"),
        )

    def install_hooks(self, client: str, *, confirm: Confirm) -> list[FileEdit]:
        """Into the user's own settings for one client, so that they serve every project."""
        renderers = [each for each in self._installed() if each.name == client]
        if not renderers:
            raise WoodshedError(f"{client} is not installed here.")
        return self._install(client, meet(self._needs, self._site, renderers), confirm)

    def install_git_hooks(self, *, confirm: Confirm) -> list[FileEdit]:
        return self._install(self._context.checkout.root, self._git_placements(), confirm)

    def remove_hooks(self, *, confirm: Confirm) -> list[FileEdit]:
        """All that `init` installed. Guards and examples go with `rollback`."""
        return setup.remove(self._context.store, self._context.machine, self.placements(), confirm)

    def placements(self) -> list[Placement]:
        """All that `init` would install today."""
        sound = [each for each in self._installed() if not self._client(each).problem]
        return [*meet(self._needs, self._site, sound), *self._git_placements()]

    def watch(
        self,
        paths: Sequence[str | Path] = (),
        *,
        project: str | None = None,
        stop: Event | None = None,
        seconds: float = 1,
    ) -> Iterator[watching.Round]:
        """Observes whenever the logs have grown, and once more when `stop` is set."""
        with rotating_log(self._context.store.folder, "watch"):
            yield from watching.watch(self._context, paths, project, stop or Event(), seconds)

    def log_command(self, argv: Sequence[str], finished: Finished) -> None:
        run, event = commands.executed(argv, finished, self._context.machine)
        record_events(self._context.store, self._context.machine, run, [event])

    def log_git_hook(self, name: str, argv: Sequence[str], finished: Finished) -> None:
        """In the journal and in no run: the commit or push is already a call of one."""
        machine = self._context.machine
        details = {"command": shlex.join(argv), **asdict(caller_of(machine.environment))}
        action = safe_value(f"{name}.{finished.status}")
        with self._context.store.write() as db:
            journal.add(
                db,
                machine.user,
                action,
                self._git_subject,
                **safe_value(details),
                exit_code=finished.exit_code,
                seconds=finished.seconds,
                resources=finished.resources,
            )

    def import_shell_history(self, paths: Sequence[str | Path] = ()) -> Observation:
        """Each file becomes one run of the user's own commands."""
        context = self._context
        files = observation.resolve(context, paths) or shell_history.locations(context.machine)
        if not files:
            raise WoodshedError("Found no history of bash, zsh or fish. Name its file.")
        with context.store.read() as db:
            before = runs.revisions(db)
        for path in files:
            history = shell_history.read(path)
            record_events(
                context.store, context.machine, *commands.typed(history, str(path), context.machine)
            )
        with context.store.read() as db:
            grown = runs.revisions(db).items() - before.items()
        return Observation(files=len(files), runs=len(grown), skipped=())

    def own_commands(self) -> list[OwnCommand]:
        """Woodshed's commands on this machine, oldest first."""
        return own_commands.read(self._context.store.folder)

    @property
    def _needs(self) -> list[Need]:
        """Clients may start the server without our PATH, and Codex without our variables."""
        environment = self._context.machine.environment
        command = (
            sys.executable,
            "-P",
            "-m",
            "woodshed",
            "mcp",
        )  # -P: no imports from the project.
        moved = environment.get("WOODSHED_HOME") and not environment.get("WOODSHED_DATABASE_URL")
        data = ("--data", str(self._context.store.folder.resolve())) if moved else ()
        return [*_CAPTURE, AGENT_INSIGHTS, McpServer(name="woodshed", command=(*command, *data))]

    @property
    def _git_subject(self) -> str:
        return f"git hooks of {self._context.checkout.project}"

    @property
    def _site(self) -> Site:
        machine, names = self._context.machine, (each.name for each in self._context.renderers)
        path = machine.environment.get("PATH", "")
        on_path = (name for name in names if shutil.which(_PROGRAMS.get(name, name), path=path))
        return Site(machine=machine, root=None, in_use=frozenset(on_path))

    def _installed(self) -> list[Layout]:
        site, renderers = self._site, self._context.renderers
        return [each for each in renderers if isinstance(each, Layout) and each.is_used(site)]

    def _client(self, renderer: Layout) -> Client:
        site, name = self._site, renderer.name
        try:
            takes_hooks = bool(meet(_CAPTURE, site, [renderer]))
            edits = setup.pending(meet(self._needs, site, [renderer]))
        except WoodshedError as error:
            return Client(name=name, takes_hooks=False, files=(), problem=str(error))
        return Client(name=name, takes_hooks=takes_hooks, files=tuple(e.path for e in edits))

    def _git_placements(self) -> list[Placement]:
        scripts = filter(git_hooks.is_shell_script, git_hooks.present(self._context.root))
        return list(dict.fromkeys(map(git_hooks.placement, scripts)))

    def _install(self, part: str, placements: list[Placement], confirm: Confirm) -> list[FileEdit]:
        return setup.install(self._context.store, self._context.machine, part, placements, confirm)


def _git_hook(path: Path) -> GitHook:
    wrappable = git_hooks.is_shell_script(path)
    recorded = wrappable and not setup.pending([git_hooks.placement(path)])
    return GitHook(name=path.name, path=str(path), wrappable=wrappable, recorded=recorded)
