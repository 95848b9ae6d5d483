"""Runs, their reflections and their statistics."""

from collections.abc import Sequence

from woodshed.cli.views.terminal import fields, next_step, plain, show, table
from woodshed.core import wording
from woodshed.core.reports import Stats, rate
from woodshed.core.runs import Run
from woodshed.core.text import count, one_line
from woodshed.workspace.runs import Reflection

_NO_RUNS = "No runs, so no data. `woodshed improve` reads your agents' transcripts."
_TOOLS_SHOWN = 12


def show_runs(runs: Sequence[Run]) -> None:
    rows = [
        (
            run.id[:8],
            wording.day(run.started_at),
            run.source,
            f"{run.tally.failed_calls}/{run.tally.tool_calls}",
            run.outcome or "",
            one_line(("subagent: " if run.parent else "") + (run.title or ""), 44),
        )
        for run in runs
    ]
    show(
        table(["id", "started", "agent", "failed", "outcome", "request"], rows)
        if runs
        else _NO_RUNS
    )


def show_reflection(reflection: Reflection) -> None:
    run, tally = reflection.run, reflection.run.tally
    worked = [
        f"{tool} {calls}/{tally.tools[tool].calls}" for tool, calls in reflection.worked.items()
    ]
    tokens = f"{wording.amount(tally.input_tokens)} in, {wording.amount(tally.output_tokens)} out"
    show(
        plain(run.title or "Untitled run", "bold"),
        fields(
            [
                ("Run", " · ".join(filter(None, (run.id, run.source, run.model)))),
                ("Project", run.project),
                ("When", wording.period(run.started_at, run.ended_at)),
                ("From", run.url or run.transcript),
                ("Outcome", str(run.outcome or wording.NO_DATA)),
                ("Tokens", tokens),
                ("Worked", ", ".join(worked) or wording.NO_DATA),
            ]
        ),
    )
    if reflection.failed:
        failures = [
            (
                each.count,
                each.tool[:24],
                each.error_type,
                one_line(f"{each.action} → {each.message}", 160),
            )
            for each in reflection.failed
        ]
        show("", table(["failed", "tool", "error", "for example"], failures))
    if reflection.feedback:
        latest = {(each.name, each.author and each.id): each for each in reflection.feedback}
        judged = [
            (each.name, "" if each.score is None else f"{each.score:g}", each.comment or each.raw)
            for each in latest.values()
        ]
        show("", table(["judged by", "score", "last word"], judged))
    show("", next_step(f"woodshed runs thread {run.id[:8]}", "to follow it request by request"))


def show_stats(stats: Stats) -> None:
    if not stats.runs:
        show(_NO_RUNS)
        return
    period = wording.period(stats.first_run_at, stats.last_run_at)
    known = stats.runs_succeeded + stats.runs_failed
    tokens = [
        f"{wording.amount(stats.input_tokens)} in",
        f"{wording.amount(stats.output_tokens)} out",
        f"{wording.amount(stats.cache_read_tokens)} cache reads",
        f"{wording.amount(stats.cache_write_tokens)} cache writes",
    ]
    subagents = f", with {count(stats.subagent_runs, 'subagent')}" if stats.subagent_runs else ""
    failed = f"{stats.failed_calls:,} failed, {stats.rejected_calls:,} of those rejected"
    show(
        fields(
            [
                (
                    "Runs",
                    f"{stats.runs:,}{subagents}, {period}",
                ),
                (
                    "Run success",
                    f"{wording.percent(stats.run_success_rate)} ({known:,} with an outcome)",
                ),
                ("Calls", f"{stats.tool_calls:,}; {failed}"),
                ("Call success", wording.percent(stats.call_success_rate)),
                ("Tokens", ", ".join(tokens)),
                ("Per run", f"{wording.amount(stats.tokens_per_run)} (without cache reads)"),
            ]
        )
    )
    tools = [
        (
            name,
            f"{tool.calls:,}",
            wording.percent(rate(tool.succeeded, tool.failed)),
            wording.amount(None if tool.tokens is None else tool.tokens // tool.calls),
        )
        for name, tool in list(stats.tools.items())[:_TOOLS_SHOWN]
    ]
    if tools:
        show("", table(["tool", "calls", "success", "tokens a call"], tools, wide=0))
    if stats.errors:
        show("", table(["error type", "calls"], stats.errors.items(), wide=0))
