"""What readers have handed in."""

from typing import TYPE_CHECKING

from woodshed.cli.views.terminal import console, plain, prose, show
from woodshed.core import wording
from woodshed.core.remarks import Tally
from woodshed.core.text import count

if TYPE_CHECKING:
    from woodshed.workspace.deep_job import DeepPass


def show_tally(tally: Tally) -> None:
    show(
        plain(tally.describe()),
        *(prose(f"Dropped: {title} ({reason})", "dim") for title, reason in tally.dropped.items()),
        *(
            prose(f"{each.path}:{each.line} {each.verdict} in {each.runs} runs: {each.text}")
            for each in tally.rulings
        ),
    )


def tell(line: str, style: str = "dim") -> None:
    console(stderr=True).print(plain(line, style), soft_wrap=True)


def show_pass(done: "DeepPass") -> None:
    spent = [count(done.calls, "call"), f"{wording.amount(done.tokens)} tokens"]
    spent += [wording.money(done.dollars)] if done.dollars else []
    tell(f"{done.model}: {', '.join(spent)}. {done.tally.describe()}", "")
    if done.stopped:
        tell(f"The pass ended early. {done.stopped} What was accepted is kept.", "yellow")
