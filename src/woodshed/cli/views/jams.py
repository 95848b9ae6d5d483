"""Jams, their ledgers and their leaderboards."""

from collections.abc import Sequence

from msgspec.structs import asdict
from rich.console import RenderableType
from rich.text import Text

from woodshed.cli.views.terminal import (
    diff_text,
    fields,
    next_step,
    plain,
    prose,
    short_path,
    show,
    table,
)
from woodshed.core import wording
from woodshed.core.text import count, one_line
from woodshed.features.jams.records import (
    Effort,
    Growth,
    Insight,
    Jam,
    JamResult,
    Ledger,
    Review,
    Standing,
)

_EFFORT = ("approvals", "time", "calls", "tokens")
_STYLES = {"CURRENT_BEST": "bold green", "PENDING_REVIEW": "yellow", "REJECTED": "red"}
_SHOWN_AFTER_A_RUN = 10


def summary_of(ledger: Ledger) -> dict[str, object]:
    jam, champion = ledger.jam, ledger.champion
    counts = {"submissions": len(ledger.submissions), "champion": champion and champion.profile}
    return {"id": jam.id, "name": jam.name, "goal": jam.goal, "roster": jam.players, **counts}


def show_jams(ledgers: Sequence[Ledger]) -> None:
    rows = [
        (
            each.jam.name,
            len(each.submissions),
            each.champion.profile if each.champion else "",
            one_line(each.jam.goal, 120),
        )
        for each in ledgers
    ]
    empty = "No jams yet. `woodshed jam create` writes one."
    show(table(["name", "submissions", "champion", "goal"], rows) if rows else empty)


def show_insights(insights: Sequence[Insight]) -> None:
    rows = [
        (e.profile, e.jams, f"{e.passed}/{e.runs}", e.titles, e.reviews, e.weakest or "")
        for e in insights
    ]
    headers = ["profile", "jams", "passed", "champion of", "reviews", "weakest in"]
    show(table(headers, rows) if rows else "No jam has been played yet.")


def show_created(jam: Jam) -> None:
    show(f"Wrote {short_path(jam.path)}.", next_step(f"woodshed jam run {jam.name}"))


def show_ledger(ledger: Ledger) -> None:
    jam, rules = ledger.jam, ledger.jam.scoring
    weights = ", ".join(f"{name} {weight:g}" for name, weight in asdict(rules.weights).items())
    quota = count(rules.review_quota, "review")
    about = [
        ("Goal", jam.goal),
        ("Checks", "\n".join(jam.checks)),
        ("Roster", ", ".join(jam.players)),
        ("Weights", weights),
        ("To publish", f"A score of {rules.max_score:g} or less, and {quota} by its author"),
        ("File", f"{short_path(jam.path)}, SHA-256 {jam.checksum[:12]}"),
        ("Created", wording.day(jam.created_at)),
    ]
    show(plain(jam.name, "bold"), fields(about), "")
    if not ledger.submissions:
        show("No submissions yet.", next_step(f"woodshed jam run {jam.name}"))
        return
    rows = [
        (
            each.id[:8],
            each.run[:8],
            _status(each.status),
            f"{each.score:.3f}" if each.passed else "",
            *_effort(each.effort),
            f"{each.profile} v{each.version}" + ", attached" * each.attached,
        )
        for each in ledger.submissions
    ]
    show(table(["submission", "run", "status", "score", *_EFFORT, "profile"], rows))
    if ledger.reviews:
        show("", _reviews(ledger.reviews))
    show("", next_step(f"woodshed jam review {ledger.submissions[-1].id[:8]}", "to read one"))


def show_leaderboard(standings: Sequence[Standing]) -> None:
    if not standings:
        show("No submission has passed yet.")
        return
    rows = [
        (
            each.rank,
            each.submission[:8],
            each.profile,
            f"{each.score:.3f}",
            f"{each.delta:+.3f}" if round(each.delta, 3) else "",
            _status(each.status),
            Text.assemble(
                _spent(each.effort), "\n" * bool(each.badges), (", ".join(each.badges), "cyan")
            ),
        )
        for each in standings
    ]
    show(table(["", "id", "profile", "score", "delta", "status", "effort and badges"], rows), "")
    waiting = (f"{e.submission[:8]} waits for {e.waits_for}." for e in standings if e.waits_for)
    notes = (each.note for each in standings if each.note)
    show(plain("A lower score is simpler.", "dim"), *map(plain, (*notes, *waiting)))


def show_result(result: JamResult) -> None:
    for each in {e.profile: e for e in result.submissions if not e.passed}.values():
        lines = each.check_output.split("\n")
        why = next((line for line in lines if line.startswith("Failed: ")), lines[-1])
        show(plain(f"{each.profile} did not pass ({each.id[:8]}). {one_line(why, 120)}"))
    if result.reviews:
        show(_reviews(result.reviews), "")
    show_leaderboard(result.leaderboard[:_SHOWN_AFTER_A_RUN])
    show(*map(prose, result.notes), *(plain(f"Not counted, {e}", "red") for e in result.broken))
    if result.proposals:
        waiting = count(len(result.proposals), "proposal")
        show("", next_step("woodshed review", f"for {waiting} from this jam"))


def show_dossier(markdown: str) -> None:
    """Line by line, and not through a Markdown renderer, which would act on links."""
    lines: list[RenderableType] = []
    fence, is_diff = "", False
    for line in markdown.split("\n"):
        if line == fence and fence:
            fence = ""
        elif not fence and line.startswith("```"):
            fence, is_diff = line.removesuffix("diff"), line.endswith("diff")
        elif fence:
            lines.append(diff_text(line) if is_diff else plain(line))
        else:
            lines.append(plain(line[3:], "bold") if line.startswith("## ") else plain(line))
    show(*lines)


def show_growth(growth: Sequence[Growth]) -> None:
    rows = [
        (
            each.version,
            f"{each.passed}/{each.runs}",
            "" if each.best_score is None else f"{each.best_score:.3f}",
            "" if each.change is None else f"{each.change:+.3f}",
            each.jam,
        )
        for each in growth
    ]
    if rows:
        show("", table(["version", "passed", "best score", "change", "jam"], rows))


def _reviews(reviews: Sequence[Review]) -> RenderableType:
    rows = [(e.submission[:8], e.reviewer, e.verdict, one_line(e.notes, 300)) for e in reviews]
    return table(["review of", "by", "verdict", "notes"], rows)


def _status(status: str) -> Text:
    return plain(status, _STYLES.get(status, ""))


def _spent(effort: Effort) -> str:
    approvals, time, _, tokens = _effort(effort)
    parts = [count(effort.tool_calls, "call"), f"{tokens} tokens", time]
    parts += [count(effort.approvals, "approval")] if approvals else []
    return ", ".join(str(part) for part in parts if "?" not in str(part))


def _effort(effort: Effort) -> tuple[object, ...]:
    seconds = effort.duration
    time = (
        "?"
        if seconds is None
        else f"{seconds:.1f} s"
        if seconds < 10
        else wording.duration(seconds)
    )
    tokens = "?" if effort.tokens is None else wording.amount(effort.tokens)
    return effort.approvals, time, effort.tool_calls, tokens
