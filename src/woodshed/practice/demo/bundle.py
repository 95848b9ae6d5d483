"""Four chores that the shop does in its own way. Checks look at the result, not at the command."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from woodshed.core.components.example import Example
from woodshed.core.tasks import SOLVE_SCRIPT, TEST_SCRIPT, File, Seed, Split, Task, scored, script
from woodshed.integrations.tasks.trees import read_tree


class _Chore(NamedTuple):
    name: str
    solution: str
    check: str
    practice: dict[str, str]
    held_out: dict[str, str]
    """Instructions, each with what fills the `{}` above. No wording or value is in both sets."""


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
            'Append an entry to the changelog: "Sort by price".': "Sort by price",
            'Our changelog should list "Bigger product photos".': "Bigger product photos",
            'Could you log "Email every receipt" in the changelog?': "Email every receipt",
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
            "The next version is 3.2.0. Bump it.": "3.2.0",
            "Update the version number to 1.7.3.": "1.7.3",
            "Raise the project version to 2.6.0.": "2.6.0",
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
            "We need a database migration called index_prices.": "index_prices",
            "Generate a new migration, rename_users.": "rename_users",
            "Add an empty migration with the name split_address.": "split_address",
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
            "Turn the reviews feature flag off.": "reviews off",
            "Enable the feature flag gift_cards.": "gift_cards on",
            "Disable the live_chat feature flag.": "live_chat off",
        },
    ),
)

# Ordinary jobs, which a fix must not spoil: instruction, solution and check.
_ORDINARY = (
    ("Create an empty file notes.txt.", "touch notes.txt", "test -f notes.txt"),
    ("Make a directory build.", "mkdir build", "test -d build"),
    ("Copy README.md to ABOUT.md.", "cp README.md ABOUT.md", "cmp README.md ABOUT.md"),
)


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
        )
        for name, instruction, solution, check in _jobs(split)
    ]


def _jobs(split: Split) -> Iterator[tuple[str, str, str, str]]:
    if split is Split.REGRESSION:
        yield from ((f"ordinary-{number}", *job) for number, job in enumerate(_ORDINARY, 1))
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
