"""What `init` and `observe --watch` say."""

from collections.abc import Sequence

from woodshed.cli.views.terminal import console, next_step, plain, prose, short_path, show
from woodshed.core.events import Actor
from woodshed.core.text import count
from woodshed.loop.apply.edits import FileEdit
from woodshed.workspace.live import Client, Setup
from woodshed.workspace.watching import Round

_CAPTURED = """\
`woodshed improve` reads transcripts with no setup. Hooks capture what those leave out:
  - each permission prompt, with its command
  - your prompts, and the agent's tool calls with the start and end of their output,
    for a session that keeps no transcript
Secrets are redacted before anything is written, and it all stays in Woodshed's store."""
_SERVED = """\
The MCP server lets an agent recall what it has learned, and propose lessons and tools, which
wait for your review. Its edits replay your regression tasks, if you have any: that costs tokens."""
_AUTHORS = {Actor.USER: "by hand", Actor.AGENT: "by an agent's command", Actor.SYSTEM: "by git"}


def show_setup(setup: Setup, stderr: bool) -> None:
    lines = [f"Found {client.name}: {_state(client)}" for client in setup.clients]
    lines = lines or ["Found no agent client on the PATH or in your home folder."]
    for hook in setup.git_hooks:
        if not hook.wrappable:
            lines.append(
                f"{short_path(hook.path)} is no shell script. To record it, call it through "
                f"`woodshed exec --git-hook {hook.name} -- …`."
            )
    if setup.git_checks:
        lines.append(
            f"Git hooks here ran {count(setup.git_checks, 'time')}. Bad commits prevented: "
            f"{setup.commits_prevented}. Bad pushes prevented: {setup.pushes_prevented}."
        )
    if any(client.takes_hooks for client in setup.clients):
        lines += ["", _CAPTURED]
    if setup.clients:
        lines += ["", _SERVED]
    console(stderr).print(prose("\n".join(lines) + "\n"), soft_wrap=True)


def client_question(client: Client) -> str:
    what = f"{'hooks, ' * client.takes_hooks}the MCP server and /agent-insights"
    return f"Add {what} to {client.name} ({', '.join(map(short_path, client.files))})?"


def git_question(setup: Setup) -> str | None:
    paths = [short_path(e.path) for e in setup.git_hooks if e.wrappable and not e.recorded]
    return f"Record the results of {' and '.join(paths)}, by one more line?" if paths else None


def show_changed(files: Sequence[FileEdit], removed: bool) -> None:
    for edit in files:
        show(plain(f"{'Changed' if edit.sha256_after else 'Deleted'} {short_path(edit.path)}"))
    if not files:
        show("Nothing was changed.")
    elif not removed:
        show_hook_trust(files)
        show("Undo it with: woodshed init --remove")
    if not removed:
        show(next_step("woodshed improve"))


def show_hook_trust(files: Sequence[FileEdit]) -> None:
    if any(edit.path.endswith("hooks.json") for edit in files):
        show("Codex skips a new hook until you trust it: type /hooks in Codex.")


def show_round(latest: Round) -> None:
    if latest.observation.runs:
        show(f"Read {count(latest.observation.runs, 'new or longer run')}.")
    for change in latest.changes:
        how = _AUTHORS[change.actor]
        show(f"{short_path(change.path)} was changed {how}, after run {change.run[:8]}.")


def _state(client: Client) -> str:
    if client.problem:
        return client.problem
    state = "not set up yet." if client.files else "set up."
    return state if client.takes_hooks else f"{state} It takes no hooks."
