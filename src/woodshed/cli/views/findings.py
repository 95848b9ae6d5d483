"""Findings, listed and in full."""

from collections.abc import Sequence

from rich.console import RenderableType

from woodshed.cli.views.terminal import diff_text, fields, next_step, plain, prose, show, table
from woodshed.core import wording
from woodshed.core.findings import Evidence, Finding, ThreadLink
from woodshed.core.signals import Coverage
from woodshed.core.text import count, printable
from woodshed.core.trackers import IssueDraft
from woodshed.features.filing.issues import Filing


def show_findings(findings: Sequence[Finding]) -> None:
    if not findings:
        show("No findings. `woodshed improve` reads your agents' runs and looks for them.")
        return
    rows = [
        (
            each.id[:8],
            f"{each.runs}/{each.of_runs}",
            each.cost.calls,
            each.severity if each.is_problem else each.kind,
            "none" if each.fix is None else "exact" if each.fix.exact else "rule",
            prose(each.title),
        )
        for each in findings
    ]
    show(table(["id", "runs", "calls", "severity", "fix", "finding"], rows))
    show("", next_step(f"woodshed findings show {findings[0].id[:8]}"))


def show_blind_spots(coverage: Sequence[Coverage]) -> None:
    if blind := [each.detector for each in coverage if each.cannot_be_observed]:
        which = ", ".join(blind) if len(blind) <= 2 else count(len(blind), "detector")
        show(
            plain(f"In some runs, {which} cannot be observed: `woodshed findings detectors`", "dim")
        )


def _blind_spots(coverage: Coverage) -> str:
    sources: dict[str, list[str]] = {}
    for source, lacking in coverage.cannot_be_observed.items():
        sources.setdefault(", no ".join(lacking), []).append(source)
    return "\n".join(
        f"cannot be observed in {', '.join(names)}: no {lacking}"
        for lacking, names in sources.items()
    )


def show_coverage(coverage: Sequence[Coverage]) -> None:
    rows = [
        (
            each.detector,
            each.findings or ("" if each.cannot_be_observed or each.failed else 0),
            each.failed or _blind_spots(each),
        )
        for each in coverage
    ]
    show(table(["detector", "findings", ""], rows))
    if any(each.cannot_be_observed for each in coverage):
        hint = (
            "`woodshed init` records permission prompts, and `woodshed observe --watch` hand edits."
        )
        show("", plain(hint, "dim"))


def issue_text(draft: IssueDraft) -> str:
    return printable(f"{draft.title}\nTags: {', '.join(draft.tags)}\n\n{draft.body}")


def show_filing(filing: Filing) -> None:
    if not filing.created:
        show(plain(f"Finding {filing.finding} is already {_issue(filing)}. Nothing was created."))
        return
    origin = filing.discovered_from
    link = f", discovered from {origin}" if origin else ". Its threads name no issue to link to"
    show(plain(f"Filed finding {filing.finding} as {_issue(filing)}{link}."))


def _issue(filing: Filing) -> str:
    issue = filing.issue
    return f"{filing.tracker} issue {issue.url or issue.id}{' (closed)' if issue.closed else ''}"


def show_finding(finding: Finding, filings: Sequence[Filing] = ()) -> None:
    seen = f"{count(finding.occurrences, 'time')} in {finding.runs} of {finding.of_runs} runs"
    fix, advice, threads = finding.fix, finding.recommendation or "", finding.threads
    sure = f", with confidence {finding.confidence:g}" if finding.confidence else ""
    show(
        prose(finding.title, "bold"),
        fields(
            [
                (
                    "Finding",
                    f"{finding.id} · {finding.kind} · {finding.detector} · {finding.status}",
                ),
                ("Project", ", ".join(finding.projects)),
                ("Seen", f"{seen}, {wording.period(finding.first_seen, finding.last_seen)}"),
                ("Severity", f"{finding.severity}{sure}" if finding.is_problem else None),
                ("Impact", finding.impact or wording.cost(finding.cost)),
                *((str(label), str(text)) for label, text in finding.details.get("summary", ())),
                ("Fix", fix.text if fix else None),
                ("Why", fix.basis if fix else None),
                ("Back-test", fix.backtest.summary if fix and fix.backtest else None),
                ("No fix" if finding.is_problem else "Note", finding.no_fix),
                ("Advice", None if fix and fix.text in advice else advice or None),
                ("Issue", ", ".join(map(_issue, filings)) or None),
                ("Threads", plain("\n".join(map(_thread, threads))) if threads else None),
            ]
        ),
    )
    for evidence in finding.evidence:
        show("", evidence_view(evidence))
    if threads:
        show("", next_step(f"woodshed runs thread {threads[0].run[:8]}", "for where it began"))


def _thread(thread: ThreadLink) -> str:
    where = thread.url or f"{thread.source} {thread.native_id}"
    return f"{thread.run[:8]} · {wording.day(thread.at)} · {where}"


def evidence_view(evidence: Evidence) -> RenderableType:
    return fields(
        [
            ("Run", plain(f"{evidence.run}, {wording.day(evidence.at)}", "dim")),
            ("Did", plain(evidence.action) if evidence.action else None),
            ("Got", plain(evidence.result, "red")),
            ("Worked", plain(evidence.recovery, "green") if evidence.recovery else None),
            ("Diff", diff_text(evidence.diff.rstrip()) if evidence.diff else None),
        ]
    )
