"""What `observe`, `runs stats` and `improve` hand back."""

from collections.abc import Sequence
from datetime import datetime

from msgspec.structs import asdict

from woodshed.core.findings import Cost, Finding
from woodshed.core.proposals import Proposal
from woodshed.core.records import Record
from woodshed.core.reflection import total
from woodshed.core.runs import Outcome, Run, Tally


class Skipped(Record, frozen=True, kw_only=True):
    path: str
    reason: str
    partly: bool = False
    """Only some of its lines or rows were left out."""


class Observation(Record, frozen=True, kw_only=True):
    files: int = 0
    """Read this time. A file that has not changed is not read."""
    runs: int = 0
    """New or grown."""
    skipped: tuple[Skipped, ...] = ()
    looked_in: tuple[str, ...] = ()


class Stats(Tally, frozen=True, kw_only=True):
    """A rate is None when there is nothing to divide by."""

    runs: int
    subagent_runs: int
    runs_succeeded: int
    runs_failed: int
    run_success_rate: float | None
    """Of the runs whose outcome is known."""
    call_success_rate: float | None
    """Of the calls that have a result."""
    tokens_per_run: int | None
    """Fresh tokens: all but cache reads."""
    first_run_at: datetime | None
    last_run_at: datetime | None


class Report(Record, frozen=True, kw_only=True):
    generated_at: datetime
    projects: tuple[str, ...]
    sources: tuple[str, ...]
    last: int | None
    stats: Stats
    cost: Cost
    """Of `findings`."""
    findings: tuple[Finding, ...]
    """Ranked, without those whose fix is applied, rejected or rolled back."""
    proposals: tuple[Proposal, ...]
    """Those that wait for a decision, or for `apply`."""
    applied: int
    observation: Observation
    others: int = 0
    """Open findings that are minor, or no problems, and so are not in `findings`."""
    sample: bool = False
    failed_detectors: tuple[str, ...] = ()


def rate(successes: int, failures: int) -> float | None:
    return successes / (successes + failures) if successes + failures else None


class Totals(Record, frozen=True, kw_only=True):
    """Sums over some runs. Those of several projects add up without their runs being read."""

    tally: Tally
    sources: tuple[str, ...]
    roots: int
    measured: int
    """The roots whose tokens are known."""
    subagents: int
    succeeded: int
    failed: int
    first_at: datetime | None
    last_at: datetime | None


def totals_of(runs: Sequence[Run]) -> Totals:
    outcomes = [run.outcome for run in runs if run.parent is None]
    return Totals(
        tally=total(run.tally for run in runs),
        sources=tuple(sorted({run.source for run in runs})),
        roots=len({run.root for run in runs}),
        measured=len({run.root for run in runs if run.tally.output_tokens is not None}),
        subagents=len(runs) - len(outcomes),
        succeeded=outcomes.count(Outcome.SUCCESS),
        failed=outcomes.count(Outcome.FAILURE),
        first_at=min((run.started_at for run in runs if run.started_at), default=None),
        last_at=max((run.ended_at for run in runs if run.ended_at), default=None),
    )


def added_up(parts: Sequence[Totals], roots: int) -> Totals:
    """`roots` is counted apart, since a subagent may be filed under another project."""
    return Totals(
        tally=total(each.tally for each in parts),
        sources=tuple(sorted({source for each in parts for source in each.sources})),
        roots=roots,
        measured=min(roots, sum(each.measured for each in parts)),
        subagents=sum(each.subagents for each in parts),
        succeeded=sum(each.succeeded for each in parts),
        failed=sum(each.failed for each in parts),
        first_at=min((each.first_at for each in parts if each.first_at), default=None),
        last_at=max((each.last_at for each in parts if each.last_at), default=None),
    )


def stats_of(runs: Sequence[Run]) -> Stats:
    return stats_from(totals_of(runs))


def stats_from(totals: Totals) -> Stats:
    tally = totals.tally
    fresh = [tally.input_tokens, tally.output_tokens, tally.cache_write_tokens]
    calls_succeeded = sum(tool.succeeded for tool in tally.tools.values())
    return Stats(
        **asdict(tally),
        runs=totals.roots,
        subagent_runs=totals.subagents,
        runs_succeeded=totals.succeeded,
        runs_failed=totals.failed,
        run_success_rate=rate(totals.succeeded, totals.failed),
        call_success_rate=rate(calls_succeeded, tally.failed_calls),
        tokens_per_run=sum(filter(None, fresh)) // totals.measured if totals.measured else None,
        first_run_at=totals.first_at,
        last_run_at=totals.last_at,
    )


def newest(runs: Sequence[Run], last: int | None) -> list[Run]:
    """The first `last` of runs that are newest first, each with its subagents."""
    roots = set(list(dict.fromkeys(run.root for run in runs))[:last])
    return [run for run in runs if run.root in roots]
