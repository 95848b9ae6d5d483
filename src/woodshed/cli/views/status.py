"""Where things stand, and the field score of applied fixes."""

from typing import Any

import msgspec
from rich.text import Text

from woodshed.cli.views.applied import state_rows
from woodshed.cli.views.jobs import activity_rows
from woodshed.cli.views.terminal import fields, next_step, plain, prose, short_path, show
from woodshed.cli.views.trials import pause
from woodshed.core import wording
from woodshed.core.monitoring import Rate, Watch
from woodshed.core.projects import short_name
from woodshed.core.proposals import ProposalStatus
from woodshed.core.text import count
from woodshed.core.trials import Trial, TrialStatus
from woodshed.workspace.status import Overview


def status_json(overview: Overview) -> dict[str, Any]:
    trials = [
        {"id": each.id, "proposal": each.proposal, "status": each.status}
        | {"runs": len(each.results), "max_runs": each.plan.max_runs, "resume_at": each.resume_at}
        for each in overview.trials
    ]
    return msgspec.structs.asdict(overview) | {"trials": trials}


def watch_rows(watch: Watch) -> list[tuple[str, str | Text | None]]:
    before, after = watch.before, watch.after
    was, now = before.mistakes, after.mistakes
    known = before.failures.of_runs and after.failures.of_runs
    return [
        ("Did it work?", watch.summary or None),
        ("Mistake", _rates(was, now) if was and now and was.runs + now.runs else None),
        ("Stopped", f"{count(watch.stopped, 'attempt')}, by a guard" if watch.stopped else None),
        ("Saved", f"about {wording.cost(watch.saved)}" if watch.saved else None),
        ("Failed runs", _rates(before.failures, after.failures) if known else None),
        ("Alarm", plain(watch.alarm, "bold red") if watch.alarm else None),
        ("Confirm with", plain(watch.confirm, "bold") if watch.confirm else None),
    ]


def _rates(before: Rate, after: Rate) -> str:
    since = f"{_rate(after)} after" if after.of_runs else "no runs observed after"
    return f"{_rate(before)} before, {since}"


def _rate(rate: Rate) -> str:
    return f"{rate.runs} of {count(rate.of_runs, 'run')} ({wording.percent(rate.rate)})"


def show_status(overview: Overview) -> None:
    for alert in overview.alerts:
        show(prose(f"Alert, {wording.day(alert.at)}: {alert.message}", "bold red"), "")
    projects = overview.projects
    about = short_name(projects[0]) if len(projects) == 1 else f"all {len(projects):,}"
    last = f", the last on {wording.day(overview.last_run_at)}" if overview.last_run_at else ""
    rows = [
        ("Project", about if projects else None),
        ("Runs", f"{overview.runs:,} observed{last}"),
        ("Findings", f"{overview.findings:,} open"),
        ("Proposals", _tally(overview.proposals)),
        ("Tasks", _tally(overview.tasks)),
        *(("Trial", _unfinished(each)) for each in overview.trials),
        *activity_rows(overview.jobs),
        ("Store", short_path(overview.store)),
    ]
    show(fields(rows))
    states = {each.proposal: each for each in overview.states}
    for watch in overview.fixes:
        state = states.get(watch.proposal)
        applied = f"{watch.proposal[:8]}, on {wording.day(watch.applied_at)}"
        replay = f"woodshed prove {watch.proposal} --regression-only"
        unreplayed = ("Not replayed", replay if watch.proposal in overview.unreplayed else None)
        found = state_rows(state) if state else []
        details = fields([("Applied", applied), *found, *watch_rows(watch), unreplayed])
        show("", prose(state.text if state else watch.title, "bold"), details)
    for stray in (each for each in overview.states if each.proposal is None):
        show("", prose(stray.text, "bold"), fields(state_rows(stray)))
    show("", _next(overview))


def _tally(counts: dict[Any, int]) -> str:
    named = [f"{number:,} {name.replace('_', ' ')}" for name, number in counts.items() if number]
    return ", ".join(named) or "none"


def _unfinished(trial: Trial) -> str:
    state = f"Running or interrupted, after {count(len(trial.results), 'run')}."
    resume = f"\nResume with `woodshed prove {trial.proposal}`." if trial.proposal else ""
    return (pause(trial) if trial.status is TrialStatus.PAUSED else state) + resume


def _next(overview: Overview) -> Text:
    if confirm := next((each.confirm for each in overview.fixes if each.confirm), None):
        return next_step(confirm, "to settle the alarm")
    if overview.proposals[ProposalStatus.PENDING]:
        return next_step("woodshed review", "to decide on the pending fixes")
    return next_step("woodshed improve", "to read new runs")
