"""Findings, listed and in full."""

from collections.abc import Sequence

from rich.console import RenderableType

from woodshed.cli.views.terminal import fields, next_step, plain, prose, show, table
from woodshed.core import wording
from woodshed.core.findings import Evidence, Finding
from woodshed.core.text import count


def show_findings(findings: Sequence[Finding]) -> None:
    if not findings:
        show("No findings. `woodshed improve` reads your agents' runs and looks for them.")
        return
    rows = [
        (
            each.id[:8],
            f"{each.runs}/{each.of_runs}",
            each.cost.calls,
            "none" if each.fix is None else "exact" if each.fix.exact else "rule",
            prose(each.title),
        )
        for each in findings
    ]
    show(table(["id", "runs", "calls", "fix", "finding"], rows))
    show("", next_step(f"woodshed findings show {findings[0].id[:8]}"))


def show_finding(finding: Finding) -> None:
    seen = f"{count(finding.occurrences, 'time')} in {finding.runs} of {finding.of_runs} runs"
    fix = finding.fix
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
                ("Cost", wording.cost(finding.cost)),
                ("Fix", fix.text if fix else f"None. {finding.no_fix or ''}"),
                ("Why", fix.basis if fix else None),
            ]
        ),
    )
    for evidence in finding.evidence:
        show("", evidence_view(evidence))


def evidence_view(evidence: Evidence) -> RenderableType:
    return fields(
        [
            ("Run", plain(f"{evidence.run}, {wording.day(evidence.at)}", "dim")),
            ("Did", plain(evidence.action) if evidence.action else None),
            ("Got", plain(evidence.result, "red")),
            ("Worked", plain(evidence.recovery, "green") if evidence.recovery else None),
        ]
    )
