"""How `recall` scales: the tool's time over 10,000 components against its time over 100.

    python benchmarks/recall.py

Components are made of words drawn by Zipf's law, so common words match thousands of them. The
sizes take turns, query by query. Answers are also compared with an exhaustive ranking.
"""

import os
import random
import statistics
import tempfile
import time
from contextlib import ExitStack, closing
from itertools import accumulate, product
from pathlib import Path

from woodshed import Workspace
from woodshed.core.components import Component, Example, Lesson, Plan
from woodshed.core.components.example import Solved
from woodshed.core.components.plan import Step
from woodshed.core.profiles import Change, Profile
from woodshed.core.recall import memories_of, ranked, terms_of
from woodshed.store import profiles
from woodshed.workspace.toolbox.toolbox import Toolbox

SIZES = (100, 10_000)
QUERIES = 300
COMPARED = 100
WORDS = ["".join(each) for each in product("bcfklmnprt", "aiou", "bklmnprt", "aiou", "kmptx")]
ZIPF = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))


def words(draw: random.Random, least: int, most: int) -> str:
    return " ".join(draw.choices(WORDS, cum_weights=ZIPF, k=draw.randint(least, most)))


def component(draw: random.Random, number: int) -> Component:
    key = f"{number:012x}"
    if number % 10 == 0:
        steps = tuple(Step(name="step", command=words(draw, 2, 6)) for _ in range(4))
        return Plan(id=key, name=f"p{number}", problem="", when=words(draw, 6, 12), steps=steps)
    if number % 10 < 4:
        solved = Solved(request=words(draw, 5, 15), solution=words(draw, 3, 10))
        return Example(id=key, solved=(solved,))
    return Lesson(id=key, text=words(draw, 8, 30))


def save(workspace: Workspace, profile: Profile) -> None:
    with workspace.context.store.write() as db:
        profiles.add(db, profile, "benchmark")


def timed(toolbox: Toolbox, query: str) -> tuple[float, str]:
    began = time.process_time()
    reply = toolbox.call("recall", {"query": query})
    spent = time.process_time() - began
    if reply.failed:
        raise SystemExit(reply.text)
    return spent * 1000, reply.text


def first_call(folder: Path, query: str) -> float:
    """As in a new session: the store and the index are opened for it."""
    with Workspace(folder, data=folder) as workspace, closing(workspace.toolbox()) as toolbox:
        return timed(toolbox, query)[0]


def agreement(profile: Profile, answers: dict[str, str]) -> tuple[int, int]:
    """How often the first answer is the best one, and how often the best one is there at all."""
    memories = [memory for each in profile.components for memory in memories_of(each)]
    first = present = 0
    for query, answer in list(answers.items())[:COMPARED]:
        terms = terms_of(query)
        holders = {term: sum(term in each.terms for each in memories) for term in terms}
        best = ranked(terms, memories, holders, len(memories))[0]
        first += answer.startswith(best.line)
        present += best.line in answer
    return first, present


def report(label: str, times: dict[int, list[float]]) -> float:
    small, large = (statistics.median(times[size]) for size in SIZES)
    print(f"{label:<34}{small:>9.2f}{large:>10.2f}{large / small:>8.2f}")
    return large / small


def main(scratch: Path, stack: ExitStack) -> bool:
    os.environ["HOME"] = str(scratch)
    draw = random.Random(0)
    queries = [words(draw, 2, 12) for _ in range(QUERIES)]
    opened, indexing, changed = {}, {}, {}
    for size in SIZES:
        (folder := scratch / str(size)).mkdir()
        workspace = stack.enter_context(Workspace(folder, data=folder))
        components = tuple(component(draw, number) for number in range(size))
        profile = Profile(name=workspace.context.projects()[0], version=1, components=components)
        save(workspace, profile)
        toolbox = stack.enter_context(closing(workspace.toolbox()))
        indexing[size] = [timed(toolbox, queries[0])[0]]
        profile = profile.changed(Change(add=component(draw, size + 5)))
        save(workspace, profile)
        changed[size] = [timed(toolbox, queries[0])[0]]
        opened[size] = toolbox

    warm, cold = ({size: [] for size in SIZES} for _ in range(2))
    answers = {}
    for query, size in product(queries, SIZES):
        spent, answers[query] = timed(opened[size], query)
        warm[size].append(spent)
    for query, size in product(queries[:20], SIZES):
        cold[size].append(first_call(scratch / str(size), query))

    print(f"{'Median CPU ms':<34}{SIZES[0]:>9,}{SIZES[1]:>10,}{'ratio':>8}")
    ratios = report("recall", warm), report("first recall of a session", cold)
    report("first recall after a change", changed)
    report("building the index from nothing", indexing)
    first, present = agreement(profile, answers)
    print(f"Of {COMPARED} queries, the exhaustive best came first in {first}, at all in {present}.")
    return max(ratios) <= 3


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary, ExitStack() as resources:
        met = main(Path(temporary), resources)
    raise SystemExit(0 if met else "The target is a ratio of at most 3.")
