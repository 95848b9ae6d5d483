"""The questions of `jam create` and `jam review`."""

from collections.abc import Sequence

import typer

from woodshed import Workspace
from woodshed.cli.options import ask
from woodshed.cli.views.jams import show_dossier
from woodshed.core.errors import UsageError, WoodshedError
from woodshed.core.text import one_line
from woodshed.features.jams import presets
from woodshed.features.jams.files import Definition, Start
from woodshed.features.jams.records import ReviewVerdict
from woodshed.features.jams.roster import agent_names
from woodshed.integrations import git

_USUAL_PRESET = "git-cleanup"


class Interview:
    """When `quiet`, it takes each default and asks nothing."""

    def __init__(self, workspace: Workspace, quiet: bool) -> None:
        self._workspace, self._quiet = workspace, quiet

    def name(self) -> str:
        return self._ask("Name", "NAME", _USUAL_PRESET)

    def subject(self) -> tuple[str | None, str | None]:
        """A preset, or else a goal."""
        offered = presets.bundled()
        for number, (name, each) in enumerate(() if self._quiet else offered.items(), 1):
            typer.echo(f"  {number}. {name:15} {one_line(each.goal, 75)}", err=True)
        answer = self._ask("A preset, a git URL, or `own` for your own goal", "--preset", "1")
        if answer.lower() == "own":
            return None, self._ask("The goal", "--goal")
        return {str(number): name for number, name in enumerate(offered, 1)}.get(
            answer, answer
        ), None

    def own(self, goal: str, checks: Sequence[str]) -> Definition:
        """It starts at the current commit, or else in an empty folder."""
        checks = checks or [self._ask("A command that succeeds once the goal is met", "--check")]
        try:
            commit = git.run(self._workspace.context.root, "rev-parse", "HEAD").decode().strip()
        except WoodshedError:
            commit = None
        return Definition(goal=goal, checks=tuple(checks), workspace=Start(commit=commit))

    def roster(self) -> list[str]:
        names = [each.name for each in self._workspace.profiles.list() if each.agent]
        if not self._quiet:
            typer.echo(f"  Players: {', '.join(dict.fromkeys(names + agent_names()))}", err=True)
        answer = self._ask("Who plays, with commas between", "--profile", ", ".join(names))
        parts = [answer] if answer in names else answer.split("," if "," in answer else None)
        return [each.strip() for each in parts if each.strip()]

    def _ask(self, question: str, option: str, default: str = "") -> str:
        answer = "" if self._quiet else ask(f"{question}{f' [{default}]' if default else ''}:")
        if answer is None or not (answer or default):
            raise UsageError(f"No jam was written. Answer the question, or give {option}.")
        return answer or default


def ask_verdict(dossier: str, notes: str) -> tuple[ReviewVerdict, str] | None:
    show_dossier(dossier)
    answer = (ask("[a]pprove, [r]eject, or Enter to leave it:") or "").lower()
    verdict = next((each for each in ReviewVerdict if answer and each.startswith(answer)), None)
    if verdict is None:
        typer.echo("No review was stored.", err=True)
        return None
    return verdict, notes or ask("Notes:") or ""
