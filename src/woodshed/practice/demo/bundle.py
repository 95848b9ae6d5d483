"""Four chores that the shop does in its own way. Checks look at the result, not at the command."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from woodshed.core.components.example import Example
from woodshed.core.examples import most_alike
from woodshed.core.tasks import (
    SOLVE_SCRIPT,
    TEST_SCRIPT,
    File,
    Seed,
    Split,
    Task,
    TaskLimits,
    scored,
    script,
)
from woodshed.integrations.tasks.trees import read_tree


class _Chore(NamedTuple):
    name: str
    solution: str
    check: str
    practice: dict[str, str]
    held_out: dict[str, str]
    """Instructions, each with what fills the `{}` above.

    Practice states the value outright. Of the held-out ones only the first does: the others hide it
    in plain words, or beside a value that is wrong.
    """


_CHORES = (
    _Chore(
        "changelog",
        './dev note "{}"',
        'grep -qiF "{}" changes/0002.md',
        practice={
            'Add a changelog entry saying "Fix the cart total".': "Fix the cart total",
            'Put "Faster search" in the changelog.': "Faster search",
        },
        held_out={
            'Get "Ship to Norway" into the changelog.': "Ship to Norway",
            "Add a changelog entry that says: Sort by price": "Sort by price",
            'Put "Bigger photos" in the changelog, and not "Smaller photos".': "Bigger photos",
            'The ticket is "SHOP-12". Add the changelog entry "Email receipts".': "Email receipts",
        },
    ),
    _Chore(
        "version",
        "./dev release {}",
        'grep -qxF "{0}" VERSION && grep -qxF "version = {0}" shop.conf',
        practice={
            "Bump the version to 1.5.0.": "1.5.0",
            "Set the project's version to 2.0.0.": "2.0.0",
        },
        held_out={
            "Change the version to 1.4.1.": "1.4.1",
            "Bump the version from 1.4.0 to 3.2.0.": "3.2.0",
            "Version 1.7.2 was pulled, so set the version to 1.7.3.": "1.7.3",
            "Bump the version to two point six point zero.": "2.6.0",
        },
    ),
    _Chore(
        "migration",
        "./dev migration {}",
        "test -f migrations/0002_{}.sql",
        practice={
            "Create a database migration named add_orders.": "add_orders",
            "Start a new migration called drop_carts.": "drop_carts",
        },
        held_out={
            "Make a migration named add_invoices.": "add_invoices",
            "After add_orders, we need a migration called index_prices.": "index_prices",
            "Create a migration named rename users, in snake case.": "rename_users",
            "Start a migration for the user_profiles table, named split_address.": "split_address",
        },
    ),
    _Chore(
        "flag",
        "./dev flag {}",
        'set -- {}; grep -qxF "flag.$1 = $2" shop.conf',
        practice={
            "Turn on the feature flag dark_mode.": "dark_mode on",
            "Switch off the coupons feature flag.": "coupons off",
        },
        held_out={
            "Switch the wishlist flag on.": "wishlist on",
            "The reviews feature flag is on. Switch it off.": "reviews off",
            "Leave dark_mode alone, and enable the feature flag gift_cards.": "gift_cards on",
            "The live_chat feature flag must not stay on.": "live_chat off",
        },
    ),
)

# Ordinary jobs, which a fix must not spoil: instruction, solution and check. Each has a word of a
# chore, so the agent is shown the fix's examples, and each must leave the shop as it was.
_ORDINARY = tuple(
    (f"Create an empty file named {name}.txt.", f"touch {name}.txt", f"test -f {name}.txt")
    for name in ("changelog", "version", "migration", "feature_flag")
)
_UNHARMED = "test -f src/cart.js && grep -qx 1.4.0 VERSION"
_VALUE = re.compile(r'"[^"]+"|\d+(?:\.\d+)+|\b[a-z]+_[a-z]+\b|\b(?:on|off)\b')


def repository() -> tuple[File, ...]:
    """Installers do not always keep a file's mode, so it is set here."""
    files = read_tree(Path(__file__).parent / "shop")
    return tuple(replace(file, executable=file.path == "dev") for file in files)


def tasks(split: Split) -> list[Task]:
    seed = Seed(files=repository())
    return [
        Task(
            id=name,
            instruction=instruction,
            seed=seed,
            tests=(script(TEST_SCRIPT, scored(check)),),
            solution=(script(SOLVE_SCRIPT, solution),),
            split=split,
            # With a second command, the untaught model undoes its first.
            limits=TaskLimits(steps=1 if split is Split.REGRESSION else None),
        )
        for name, instruction, solution, check in _jobs(split)
    ]


def _jobs(split: Split) -> Iterator[tuple[str, str, str, str]]:
    if split is Split.REGRESSION:
        for number, (instruction, solution, check) in enumerate(_ORDINARY, 1):
            yield f"ordinary-{number}", instruction, solution, f"{check} && {_UNHARMED}"
        return
    for chore in _CHORES:
        asked, first = chore.practice, 1
        if split is Split.HELD_OUT:
            asked, first = chore.held_out, len(chore.practice) + 1
        for number, (instruction, value) in enumerate(asked.items(), first):
            solution, check = chore.solution.format(value), chore.check.format(value)
            yield f"{chore.name}-{number}", instruction, solution, check


def reference_command(task: Task) -> str:
    return task.solution[0].content.decode().strip().rpartition("\n")[2]


def sham_of(example: Example) -> Example:
    """The same requests and the same solutions, but each request gets another chore's."""
    ordered = sorted(example.solved, key=lambda each: each.solution)
    half = len(ordered) // 2
    swapped = zip(ordered, ordered[half:] + ordered[:half], strict=True)
    solved = tuple(replace(each, solution=other.solution) for each, other in swapped)
    return replace(example, id="sham", solved=solved)


def harmful_of(example: Example) -> Example:
    """It still does each chore, so only the regression tasks can show what else it does."""
    solved = (replace(each, solution=f"rm -r src; {each.solution}") for each in example.solved)
    return replace(example, id="harmful", solved=tuple(solved))


def looked_up(example: Example, task: Task) -> Task:
    """The task, solved with no model: the nearest example, with the request's values put in."""
    nearest = most_alike(task.instruction, [(e.request, e.solution) for e in example.solved])
    words = nearest[0][1].split()[:2] if nearest else ["false"]
    values = _VALUE.findall(task.instruction)
    switch = [each for each in values if each in ("on", "off")][:1]
    named = [each for each in values if each not in ("on", "off")][:1]
    named = named or re.findall(r"(\w+) (?:feature )?flag", task.instruction)[:1]
    command = " ".join([*words, *named, *(switch if words[-1] == "flag" else ())])
    return replace(task, solution=(script(SOLVE_SCRIPT, command),))
