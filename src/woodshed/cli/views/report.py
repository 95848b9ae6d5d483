"""The report of `improve`: one screen, ending with the next command."""

import re
import shutil

from rich.console import Console, Group, RenderableType
from rich.table import Table
from rich.text import Text

from woodshed.cli.views.terminal import console, next_step, plain, prose, short_path, show
from woodshed.core import wording
from woodshed.core.findings import GENERAL_ADVICE, Finding, FindingKind
from woodshed.core.projects import is_folder, short_name
from woodshed.core.proposals import Proposal
from woodshed.core.reports import Observation, Report
from woodshed.core.text import count

_MAX_FINDINGS = 5
_MAX_WIDTH = 110
_PIPE_HEIGHT = 40


def show_report(report: Report) -> None:
    """Drops the evidence lines, then the last findings, until it fits."""
    out = console(max_width=_MAX_WIDTH)
    height = shutil.get_terminal_size((0, _PIPE_HEIGHT)).lines - 2
    most = min(len(report.findings), _MAX_FINDINGS)
    for shown, roomy in [(most, True), *((shown, False) for shown in range(most, 0, -1))]:
        page = _page(report, shown, roomy)
        if _height(out, page) <= height:
            break
    show(page, max_width=_MAX_WIDTH)


def where_we_looked(observation: Observation) -> Text:
    places = ", ".join(map(short_path, observation.looked_in))
    return plain(f"No agent history was found. Looked in {places}.", "yellow")


def _height(out: Console, page: RenderableType) -> int:
    return len(out.render_lines(page, pad=False))


def _page(report: Report, shown: int, roomy: bool) -> Group:
    lines: list[RenderableType] = []
    if report.sample:
        lines.append(where_we_looked(report.observation))
        lines += [
            plain("This is a SAMPLE report on made-up runs. Nothing was stored.", "yellow"),
            "",
        ]
    lines += [_heading(report), _headline(report)]
    for place, finding in enumerate(report.findings[:shown], 1):
        lines += ["", _finding(place, finding, roomy)]
    return Group(*lines, "", *_notes(report, shown), _next(report))


def _heading(report: Report) -> Text:
    stats, projects = report.stats, report.projects
    runs = count(stats.runs, "run")
    parts = [short_name(projects[0]) if len(projects) == 1 else count(len(projects), "project")]
    parts += [f"the last {runs}" if report.last else runs, ", ".join(report.sources)]
    parts.append(wording.period(stats.first_run_at, stats.last_run_at))
    about = plain(" · " + " · ".join(parts), "dim") if stats.runs else ""
    return Text.assemble(("Woodshed", "bold"), about)


def _headline(report: Report) -> Text:
    if not report.stats.tool_calls and not report.findings:
        return plain("There is no data: these transcripts hold no tool calls.")
    if not report.findings:
        calls = count(report.stats.tool_calls, "call")
        return plain(f"No repeated mistake needs your attention in {calls}.")
    mistakes = sum(bool(each.fix) or each.kind is FindingKind.FAILURE for each in report.findings)
    numbers = {"repeated mistake": mistakes, "friction pattern": len(report.findings) - mistakes}
    found = " and ".join(count(number, noun) for noun, number in numbers.items() if number)
    spent = (" cost ", (wording.cost(report.cost), "bold red")) if report.cost.weight else ()
    prices = (" (at list prices)", "dim") if report.cost.dollars else ""
    return Text.assemble((found, "bold"), *spent, prices, ".")


def _finding(place: int, finding: Finding, roomy: bool) -> Table:
    facts = [f"In {finding.runs} of {finding.of_runs} runs"]
    facts += [f"cost {wording.cost(finding.cost)}"] if finding.cost.weight else []
    facts += [f"last seen {wording.day(finding.last_seen)}"] if finding.last_seen else []
    facts += [f"id {finding.id[:6]}"]
    lines = [_clipped(prose(finding.title, "bold")), _clipped(plain(" · ".join(facts), "dim"))]
    if roomy and finding.evidence:
        seen = finding.evidence[0]
        action = seen.action if len(seen.action) <= 44 else seen.action[:43] + "…"
        lines.append(
            _clipped(plain(f"Seen: {action}{' → ' if action else ''}{seen.result}", "dim"))
        )
    if finding.fix:
        label = ("Fix: " if finding.fix.exact else "Rule: ", "bold green")
        text = finding.fix.text
        if finding.fix.exact and "fails with" in finding.title:
            text = re.sub(r", which (?:otherwise )?fails with .*", ".", text)
        lines.append(Text.assemble(label, prose(text)))
        if test := finding.fix.backtest:
            lines.append(prose(f"Back-test: {test.summary}", "dim"))
    advice = None if finding.fix else finding.recommendation
    if advice and advice != GENERAL_ADVICE:
        lines.append(Text.assemble(("Advice: ", "bold green"), prose(advice)))
    elif finding.no_fix:
        lines.append(
            prose(f"{'Not proposed' if finding.fix else 'No fix'}: {finding.no_fix}", "yellow")
        )
    grid = Table.grid(padding=(0, 2))
    grid.add_column(style="bold")
    grid.add_column(overflow="fold")
    grid.add_row(str(place), Group(*lines))
    return grid


def _clipped(text: Text) -> Text:
    text.no_wrap, text.overflow = True, "ellipsis"
    return text


def _notes(report: Report, shown: int) -> list[Text]:
    notes = []
    if (more := len(report.findings) - shown + report.others) > 0:
        notes.append(f"{more} more in `woodshed findings`.")
    if report.applied:
        notes.append(
            f"{report.applied:,} {'fix is' if report.applied == 1 else 'fixes are'} applied."
        )
    if report.failed_detectors:
        names = ", ".join(report.failed_detectors)
        notes.append(f"A detector failed ({names}): see `woodshed findings detectors`.")
    if sum(map(is_folder, report.projects)) > 1:
        notes.append("Folders of one project? Join them with `--project NAME`.")
    return [plain(" ".join(notes), "dim")] if notes else []


def _next(report: Report) -> Text:
    if report.sample:
        return next_step("woodshed improve PATH", "on your own transcripts")
    waiting: list[Proposal] = [each for each in report.proposals if each.waiting]
    if waiting:
        fixes = "1 fix" if len(waiting) == 1 else f"{len(waiting):,} fixes"
        return next_step("woodshed review", f"to decide on {fixes}")
    if report.proposals:
        return next_step(f"woodshed apply {report.proposals[0].id[:8]}", "to install a fix")
    if report.others and not report.findings:
        return next_step("woodshed findings")
    if report.findings:
        return next_step(f"woodshed findings show {report.findings[0].id[:8]}", "for the evidence")
    return next_step("woodshed runs stats")
