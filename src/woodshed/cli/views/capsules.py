"""Capsules, and how far each is from being earned."""

from collections.abc import Sequence

from woodshed.cli.views.terminal import console, diff_text, fields, next_step, prose, show
from woodshed.core import wording
from woodshed.core.autonomy import Trust
from woodshed.core.proposals import Proposal
from woodshed.core.text import count
from woodshed.features.capsules.unlocks import Progress


def show_skills(found: Sequence[Progress]) -> None:
    if not found:
        show("There are no capsules. Their manifests go in .woodshed/capsules/.")
    for place, each in enumerate(found):
        until = f" until {each.expires_at:%Y-%m-%d %H:%M} UTC" if each.expires_at else ""
        rules = [
            (
                "Rule",
                f"{one.rule.describe()}: {len(one.runs)} so far, in {count(one.attempts, 'run')}",
            )
            for one in each.rules
        ]
        missing = None if each.status == "unlocked" else "; ".join(each.missing) or None
        rows = [("Team", ", ".join(each.team) or None), ("Missing", missing), ("Note", each.note)]
        show(
            *[""] * bool(place),
            prose(f"{each.capsule}: {each.status}{until}", "bold"),
            fields([("For", each.description), *rules, *rows]),
        )
        if each.next_step:
            show(next_step(each.next_step))


def show_change(proposal: Proposal) -> None:
    """Beside the question that follows, on standard error."""
    console(stderr=True).print(prose(proposal.title, "bold"), diff_text(proposal.diff), sep="\n")


def show_trust(trust: Trust) -> None:
    since = (
        f" since the rollback of {wording.day(trust.withdrawn_at)}" if trust.withdrawn_at else ""
    )
    record = f"People have approved {count(trust.approvals, 'low-risk lesson')}{since}"
    if trust.needed is None:
        state = "off: every lesson waits for a person"
    elif trust.granted:
        state = "on: a low-risk lesson applies itself once a trial shows that it helps"
    else:
        state = f"on, but not yet earned: it takes {count(trust.needed, 'approval')}"
    show(prose(f"Autonomy for {trust.profile} is {state}.\n{record}."))
