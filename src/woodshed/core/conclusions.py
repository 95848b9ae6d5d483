"""A verdict in one plain sentence: what was shown, on what, at what cost, and what was not."""

from woodshed.core import wording
from woodshed.core.proposals import Proof
from woodshed.core.statistics.sequential import MARGIN, Verdict, success_margin
from woodshed.core.text import count, one_line
from woodshed.core.trials import Metric, Trial, totals

_GAINS = {
    Metric.SUCCESS: "more runs passed",
    Metric.FINDING: "more runs passed without the mistake",
    Metric.CALLS: "runs passed in fewer tool calls",
    Metric.TOKENS: "runs passed on fewer tokens",
    Metric.TIME: "runs passed sooner",
}
_ELSEWHERE = "that it helps on other work or with another agent"


def conclusion(trial: Trial) -> str | None:
    """None while there is no verdict."""
    if trial.verdict is None:
        return None
    player, reached = trial.plan.candidate, {pair.baseline.task for pair in trial.pairs()}
    agent = " with ".join(
        filter(None, (one_line(player.command or "", 40) or player.agent, player.model))
    )
    shown, not_shown = _claims(trial, trial.verdict)
    setting = f"For {agent} on {count(len(reached), 'task')}, at a cost of {_cost(trial)}"
    return f"{setting}, {shown}; this does not show {not_shown}."


def _claims(trial: Trial, verdict: Verdict) -> tuple[str, str]:
    plan, (without, with_it) = trial.plan, trial.totals()
    passed = f"{with_it.passed} of {with_it.runs} passed with it and {without.passed} without"
    gain = f"{_GAINS[plan.metric]} with the change"
    if verdict.outcome is Proof.INVALID:
        return "the runs broke before there was an answer", "whether the change helps or harms"
    if verdict.outcome is Proof.REGRESSED:
        return f"the change did harm ({passed})", "that the finding behind it is wrong"
    if verdict.outcome is Proof.IMPROVED and plan.metric is Metric.SUCCESS:
        return f"{gain} ({passed})", _ELSEWHERE
    if verdict.outcome is Proof.IMPROVED:
        margin = f"{success_margin(plan.max_pairs) * 100:.0f} points"
        held = f"success did not fall by {margin} or more ({passed})"
        return f"{gain}, and {held}", f"that success did not fall a little, or {_ELSEWHERE}"
    if plan.metric is Metric.FINDING and without.recurred == 0:
        return "the agent never made the mistake, even without the change", "that it prevents it"
    if verdict.outcome is Proof.NO_WORSE:
        return f"the change did not cost {MARGIN * 100:.0f} points or more", "that it helps"
    if verdict.interval[0] > 0:
        tasks = plan.metric is Metric.SUCCESS or "too few tasks" in verdict.reason
        return f"{gain} ({passed})", "a gain beyond a few tasks" if tasks else "that success held"
    return f"no clear difference was found ({passed})", "that it helps, nor that it is harmless"


def _cost(trial: Trial) -> str:
    spent = totals(trial.results)
    parts = [count(spent.runs, "run")]
    if spent.tokens_per_run:
        parts.append(f"{wording.amount(spent.tokens_per_run * spent.runs)} tokens")
    if spent.dollars_per_run:
        parts.append(f"{wording.money(spent.dollars_per_run * spent.runs)} at list prices")
    time = wording.duration((spent.seconds_per_run or 0) * spent.runs)
    return f"{', '.join(parts)} and {time}"
