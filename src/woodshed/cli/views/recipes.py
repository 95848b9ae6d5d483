"""Recipes, a run as it goes, its result, and the example buffer."""

from collections.abc import Sequence
from typing import Any

import msgspec
import typer
from rich.console import RenderableType
from rich.text import Text

from woodshed.cli.views import terminal
from woodshed.cli.views.terminal import plain, prose, show, table
from woodshed.cli.views.trials import checks_text
from woodshed.core.tasks import Split
from woodshed.core.text import count, one_line, printable
from woodshed.core.training import TrainingStep
from woodshed.features.recipes.api import Listed
from woodshed.features.recipes.format import Recipe
from woodshed.features.recipes.interactions import Buffer, Interaction
from woodshed.features.recipes.records import Point, RecipeRun, RoleResult, Teaching
from woodshed.features.recipes.state import Post

CHAT_HELP = "Judge a reply with /good, /bad or /fix BETTER REPLY. End with /quit or Ctrl-D."
_BAR = 20
_LATEST = 10


class Terminal:
    """Follows a run on standard error. In a chat, the team's replies go to standard output."""

    def __init__(self, chat: bool, as_json: bool) -> None:
        self._chat, self._as_json = chat, as_json
        self._out = terminal.console(stderr=True)

    def note(self, text: str) -> None:
        self._out.print(prose(text))

    def posted(self, post: Post) -> None:
        if self._chat:
            typer.echo(printable(f"{post.author}: {post.text}"), err=self._as_json)
        else:
            self._out.print(plain(one_line(f"  {post.author}: {post.text}", 96), "dim"))

    def decided(self, teaching: Teaching) -> None:
        self._out.print(plain(_decision(teaching), "bold"))
        self._out.print(plain(f"  {teaching.reasoning}"))
        if teaching.bounded:
            self._out.print(plain(f"  Out of bounds: {', '.join(teaching.bounded)}.", "yellow"))

    def trained(self, role: str, step: TrainingStep) -> None:
        line = f"  Training {role}: step {step.step} of {step.steps}, loss {step.loss:.3f}"
        last = step.step == step.steps
        if self._out.is_terminal:
            typer.echo(f"\r{line}  ", err=True, nl=last)
        elif last or (step.step - 1) % max(step.steps // 4, 1) == 0:
            typer.echo(line, err=True)

    def examined(self, role: str, point: Point) -> None:
        taught = f" after {count(point.examples, 'example')}" if point.examples else ""
        self._out.print(plain(f"{role} scores {point.score:.0%} on held-out exercises{taught}."))


def _decision(teaching: Teaching) -> str:
    if not teaching.train:
        return f"{teaching.by} decides not to train {teaching.role}."
    terms = [str(teaching.method), count(len(teaching.selected), "example")]
    if teaching.epochs:
        terms += [count(teaching.epochs, "epoch"), f"learning rate {teaching.learning_rate:g}"]
    return f"{teaching.by} decides to train {teaching.role}: {', '.join(terms)}."


def run_json(run: RecipeRun) -> dict[str, Any]:
    return {key: each for key, each in msgspec.to_builtins(run).items() if key != "definition"}


def show_run(run: RecipeRun) -> None:
    rows = (
        (e.role, e.method or "none", *map(_share, (e.before, e.after, e.baseline)), e.reasoning)
        for e in run.roles
    )
    headers = ("role", "method", "before", "after", "baseline", "why")
    pieces: list[RenderableType] = ["", table(headers, rows), *map(_against_baseline, run.roles)]
    for role in run.roles:
        pieces += [*_curve(role), *_proposals(role)]
    for judge in run.judges:
        record = f"{judge.agreed} of {count(judge.pairs, 'pair')}"
        pieces += ["", plain(f"As a judge, {judge.judge} agreed with the checks on {record}.")]
    pieces += [plain(f"{title}: {path}") for title, path in run.files.items()]
    passed = [each.id for role in run.roles for each in role.proposals if not each.refusal]
    if passed:
        pieces += ["", terminal.next_step(f"woodshed review {passed[0]}")]
    show(*pieces if run.roles else [f"{count(run.messages, 'message')}. No role here learns."])


def _share(score: float | None) -> str:
    return "-" if score is None else f"{score:.0%}"


def _against_baseline(role: RoleResult) -> RenderableType:
    rule = f", {role.baseline_rule}" if role.standing.endswith("its baseline") else ""
    return plain(f"{role.role}: {role.standing}{rule}.")


def _curve(role: RoleResult) -> list[RenderableType]:
    if not role.curve:
        return []
    rows = (
        (f"{each.examples:>8}", _share(each.score), Text("█" * round(_BAR * each.score), "green"))
        for each in role.curve
    )
    heading = f"Learning curve of {role.role}, on {count(role.held_out, 'held-out exercise')}"
    return ["", plain(heading, "bold"), table(("examples", "score", ""), rows)]


def _proposals(role: RoleResult) -> list[RenderableType]:
    return [
        terminal.fields(
            [
                ("Proposal", f"{each.id}: {each.kind} for {role.profile}"),
                ("Evidence", each.evidence.value),
                ("Regression", checks_text(each.regression)),
                ("Gate", each.refusal or "A person may approve it."),
                ("Weights", each.folder and terminal.short_path(each.folder)),
            ]
        )
        for each in role.proposals
    ]


def show_recipes(recipes: Sequence[Listed]) -> None:
    rows = (
        (each.name, plain(each.error, "red") if each.error else each.description)
        for each in recipes
    )
    show(table(("recipe", "about"), rows), "", terminal.next_step("woodshed recipes run NAME"))


def show_recipe(recipe: Recipe) -> None:
    roles = (f"{name} ({role.type})" for name, role in recipe.roles.items())
    splits = (f"{len(recipe.split(each))} {each}" for each in Split)
    rows = [
        ("Roles", ", ".join(roles)),
        ("Steps", ", ".join(step.command for step in recipe.pipeline)),
        ("Exercises", ", ".join(splits) if recipe.exercises else "none"),
    ]
    show(plain(f"{recipe.name} is valid."), terminal.fields(rows))


def show_history(runs: Sequence[RecipeRun]) -> None:
    rows = [
        (
            f"{run.started_at:%Y-%m-%d %H:%M}",
            run.recipe + ("" if run.ended_at else " (unfinished)"),
            role.role,
            role.method or "none",
            " → ".join(_share(each.score) for each in role.curve),
        )
        for run in runs
        for role in run.roles
    ]
    headers = ("started", "recipe", "role", "method", "held-out scores")
    show(table(headers, rows) if rows else "No recipe has run yet.")


def show_buffers(buffers: Sequence[Buffer], examples: Sequence[Interaction]) -> None:
    """With the latest of `examples`."""
    if not buffers:
        show("No examples yet. Recipes collect them, and --add-runs adds good field runs.")
        return
    rows = ((b.profile, b.domain, b.examples, b.usable, b.new, b.threshold) for b in buffers)
    show(table(("profile", "domain", "examples", "usable", "new", "threshold"), rows, wide=0))
    latest = [
        (_share(each.quality), one_line(each.request, 40), one_line(each.target or "-", 200))
        for each in examples[-_LATEST:]
    ]
    if latest:
        show("", table(("quality", "request", "reply to learn"), latest))
