"""A trial's plan, its progress and its verdict."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import msgspec
from rich.text import Text

from woodshed.cli.views.terminal import console, fields, plain, prose, show, table
from woodshed.core import wording
from woodshed.core.conclusions import conclusion
from woodshed.core.proposals import Checks, Proof, Proposal, ProposalStatus
from woodshed.core.regression import Replay
from woodshed.core.statistics.sequential import Verdict
from woodshed.core.text import count
from woodshed.core.trials import Metric, Totals, Trial, TrialStatus
from woodshed.loop.prove.planning import Estimate

_STYLES = {Proof.IMPROVED: "green", Proof.NO_WORSE: "green", Proof.INCONCLUSIVE: "yellow"}
_TOO_FEW = "too few runs to show that task success holds, unless it rises. Raise --max-runs."


def trial_json(trial: Trial) -> dict[str, Any]:
    """The verdict's fields stand at the top too, and are null while there is none."""
    names = Verdict.__struct_fields__
    verdict = {name: getattr(trial.verdict, name, None) for name in names}
    tasks = [{"task": task, **_arms(trial.totals(task))} for task, _ in trial.plan.tasks]
    added = {"tasks": tasks, "conclusion": conclusion(trial)}
    return msgspec.structs.asdict(trial) | verdict | _arms(trial.totals()) | added


def replay_json(replay: Replay) -> dict[str, Any]:
    tasks = [msgspec.structs.asdict(each) | {"drift": each.drift} for each in replay.tasks]
    return msgspec.structs.asdict(replay) | {"checks": replay.checks, "tasks": tasks}


def _arms(both: tuple[Totals, Totals]) -> dict[str, Totals]:
    return {"baseline": both[0], "candidate": both[1]}


def show_plan(trial: Trial, estimate: Estimate, warning: str | None = None) -> None:
    """On standard error, with the progress, so that it also comes before `--json`."""
    plan, player = trial.plan, trial.plan.candidate
    resumed = f"trial {trial.id}, after {count(len(trial.results), 'run')}"
    tries = f"Number {plan.attempt} at this, so it must show more than the last."
    rows = [
        ("Resumes", resumed if trial.unfinished else None),
        ("Tests", "its removal: the live profile, without it and with" if trial.removal else None),
        ("Agent", " with ".join(filter(None, (player.command or player.agent, player.model)))),
        ("Login", estimate.login),
        ("Counts", f"{wording.METRICS[plan.metric]}, on {count(len(plan.tasks), 'task')}"),
        ("Cost", _cost(estimate)),
        ("Detects", _detectable(plan.detectable_effect)),
        ("Limit", None if plan.can_show_success_holds else _TOO_FEW),
        ("Try", tries if plan.attempt > 1 else None),
        ("Note", warning),
    ]
    lines = (Text.assemble((f"{label:9}", "dim"), plain(text)) for label, text in rows if text)
    console(stderr=True).print(prose(trial.name, "bold"), *lines, sep="\n", soft_wrap=True)


def _cost(estimate: Estimate) -> str:
    parts = [f"at most {count(estimate.runs, 'run')}"]
    parts += [f"about {wording.amount(estimate.tokens)} tokens"] if estimate.tokens else []
    parts += [wording.money(estimate.dollars)] if estimate.dollars else []
    parts += [wording.duration(estimate.seconds)] if estimate.seconds else []
    basis = f" (going by {estimate.basis} runs)" if estimate.basis else ""
    extra = estimate.regression_tasks
    after = f" Then {count(extra, 'regression task')}." if extra else ""
    return f"{', '.join(parts)}{basis}; it stops once the answer is clear.{after}"


def _detectable(effect: float | None) -> str:
    if effect is None:
        return "nothing: even winning every pair could be luck. Raise --max-runs."
    return f"a gain of about {effect * 100:.0f} points, 4 times in 5"


@contextmanager
def trial_progress() -> Iterator[Callable[[Trial], None]]:
    """A bar on a terminal, and otherwise a line for each run."""
    out = console(stderr=True)
    if not out.is_terminal:
        yield lambda trial: out.print(_standing(trial)) if trial.unfinished else None
        return
    from rich import progress

    text = progress.TextColumn("{task.description}", markup=False)
    bar = progress.Progress(
        progress.BarColumn(20), text, progress.TimeElapsedColumn(), console=out, transient=True
    )
    task = bar.add_task("")

    def update(trial: Trial) -> None:
        """The bar starts late, so that it cannot draw over the questions that come first."""
        done, total = len(trial.results), trial.plan.max_runs
        bar.update(task, completed=done, total=total, description=_standing(trial).plain)
        bar.start()

    try:
        yield update
    finally:
        bar.stop()


def _standing(trial: Trial) -> Text:
    if trial.status is TrialStatus.PAUSED:
        return plain(pause(trial))
    scores = [pair.met(trial.plan.metric) for pair in trial.pairs()]
    without, with_it = (sum(each[side] for each in scores) for side in (0, 1))
    runs = f"{len(trial.results)} of at most {trial.plan.max_runs} runs"
    return plain(f"{runs}: {without} without, {with_it} with, in {count(len(scores), 'pair')}")


def pause(trial: Trial) -> str:
    until = f" until {trial.resume_at.astimezone():%H:%M}" if trial.resume_at else ""
    return f"Paused by a usage limit{until}, after {count(len(trial.results), 'run')}."


def summary(verdict: Verdict) -> str:
    if not verdict.runs:
        return verdict.outcome
    return f"{verdict.outcome}, {wording.effect(verdict)} in {count(verdict.runs, 'run')}"


def show_trial(trial: Trial) -> None:
    verdict = trial.verdict
    if verdict is None:
        show(plain(pause(trial), "yellow"), plain(trial.note or ""))
        return
    style = _STYLES.get(verdict.outcome, "red")
    show(Text.assemble((verdict.outcome.upper(), f"bold {style}"), " ", plain(verdict.reason)))
    if verdict.runs:
        show(fields(_figures(trial, verdict)), "", _tasks(trial))
    if trial.note:
        show("", prose(trial.note, "bold"))


def _figures(trial: Trial, verdict: Verdict) -> list[tuple[str, str | None]]:
    without, with_it = trial.totals()
    rates = " → ".join(map(wording.percent, (verdict.baseline_rate, verdict.candidate_rate)))
    retried = f", and {trial.retries} that broke and were run again" if trial.retries else ""
    passed = _change(without.passed, with_it.passed, without.runs)
    return [
        ("Effect", wording.effect(verdict)),
        ("Rate", f"{rates} ({wording.METRICS[trial.plan.metric]})"),
        ("Passed", None if trial.plan.metric is Metric.SUCCESS else passed),
        ("Mistake", _change(without.recurred, with_it.recurred, without.runs)),
        ("Calls", _per_run(without.calls_per_run, with_it.calls_per_run, "{:.1f}".format)),
        ("Tokens", _tokens(without, with_it) or "not reported by this agent"),
        ("Time", _per_run(without.seconds_per_run, with_it.seconds_per_run, wording.duration)),
        ("Runs", f"{verdict.runs} of {trial.plan.max_runs}{retried} · trial {trial.id}"),
    ]


def _change(before: int | None, after: int | None, runs: int) -> str | None:
    return None if before is None or after is None else f"{before} → {after} of {runs}"


def _tokens(without: Totals, with_it: Totals) -> str | None:
    return _per_run(without.tokens_per_run, with_it.tokens_per_run, wording.amount)


def _per_run(before: float | None, after: float | None, worded: Callable[[Any], str]) -> str | None:
    if not before or after is None:
        return None
    return f"{worded(before)} → {worded(after)} a run ({after / before - 1:+.0%})"


def _tasks(trial: Trial) -> Any:
    """Those that the change hurt come first."""
    found = [(task, *trial.totals(task)) for task, _ in trial.plan.tasks]
    found.sort(key=lambda row: (not row[1].runs, row[2].passed >= row[1].passed))
    rows = [
        [
            plain(task, "red" if with_it.passed < without.passed else ""),
            _change(without.passed, with_it.passed, without.runs)
            if without.runs
            else "not reached",
            _change(without.recurred, with_it.recurred, without.runs) or "",
            _tokens(without, with_it) or "",
        ]
        for task, without, with_it in found
    ]
    headers = ["task", "passed", "mistake", "tokens"]
    used = [index for index in range(len(headers)) if any(row[index] for row in rows)]
    return table([headers[i] for i in used], ([row[i] for i in used] for row in rows), wide=0)


def checks_text(checks: Checks) -> str:
    return wording.CHECKS[checks]


def show_replay(replay: Replay) -> None:
    if not replay.tasks:
        show("Regression tasks: there are none, which is no pass.")
        return
    rows = [(each.task, each.standing, "; ".join(each.drift)) for each in replay.tasks]
    drift = "drift from golden" if any(each.drift for each in replay.tasks) else ""
    show(f"Regression tasks: {checks_text(replay.checks)}.")
    show(table(["task", "standing", drift], rows))


def next_command(proposal: Proposal, trial: Trial) -> str | None:
    key = proposal.id[:8]
    if trial.verdict is None or trial.verdict.outcome is Proof.INVALID:
        return f"woodshed prove {key}"
    harms = proposal.evidence is Proof.REGRESSED or proposal.regression is Checks.FAILED
    approved = proposal.status is ProposalStatus.APPROVED
    if harms and (proposal.waiting or approved):
        return f"woodshed review {key} --reject"
    if approved:
        return f"woodshed apply {key}"
    return f"woodshed review {key}" if proposal.waiting else None
