"""The statistics, through `woodshed.compare`. `benchmarks/proof.py` has the full table."""

import itertools
from random import Random
from statistics import fmean

import pytest

import woodshed
from woodshed.core.statistics.boundary import Boundary
from woodshed.core.statistics.sequential import SequentialTest, alpha_for, detectable_effect


def verdicts(before, after, max_runs, repeats):
    random = Random(0)
    arms = (lambda _: random.random() < before), (lambda _: random.random() < after)
    return [woodshed.compare(range(20), *arms, max_runs=max_runs, seed=n) for n in range(repeats)]


def share(found, outcome):
    return fmean(each.outcome == outcome for each in found)


@pytest.mark.parametrize("ties", [(), (0, 1, 2), (3, 7, 11, 13)])
def test_over_every_sequence_of_coins_the_boundary_is_crossed_within_alpha(ties):
    boundary, needed = Boundary(0.05, 14), []
    for pair in range(14):
        boundary.advance(tied=pair in ties)
        needed.append(boundary.wins_needed)
    coins = [(0,) if pair in ties else (0, 1) for pair in range(14)]
    crossed = [
        any(wins >= need for wins, need in zip(itertools.accumulate(path), needed, strict=True))
        for path in itertools.product(*coins)
    ]
    assert 0.02 < fmean(crossed) <= 0.05


def test_noise_is_rarely_a_gain_and_its_interval_holds_zero():
    found = verdicts(0.5, 0.5, 90, 1000)
    assert share(found, "improved") <= 0.05
    assert fmean(each.interval[0] <= 0 <= each.interval[1] for each in found) >= 0.9
    assert fmean(each.runs for each in found) < 68
    for each in found:
        assert each.interval[0] <= each.effect <= each.interval[1]
        assert each.outcome != "improved" or each.interval[0] > 0
        assert each.outcome != "no_worse" or each.interval[0] > -0.1


def test_large_effects_are_found_early_in_both_directions():
    gains = verdicts(0.2, 0.9, 90, 200)
    assert share(gains, "improved") >= 0.98
    assert fmean(each.runs for each in gains) <= 30
    assert share(verdicts(0.7, 0.3, 90, 200), "regressed") >= 0.8


@pytest.mark.parametrize("max_runs", [40, 90, 200])
def test_the_effect_that_is_said_to_be_detectable_is_found_four_times_in_five(max_runs):
    half = detectable_effect(max_runs // 2) / 2
    assert 0.74 < share(verdicts(0.5 - half, 0.5 + half, max_runs, 300), "improved") < 0.9


@pytest.mark.parametrize("pairs", [5, 45])
def test_ending_the_mistake_does_not_hide_a_fall_in_success(pairs):
    random, found = Random(0), []
    for _ in range(1000):
        test = SequentialTest(pairs)
        runs = ((random.random() < 0.8, random.random() < 0.6) for _ in range(pairs))
        said = (test.add(n % 20, (False, passed[1]), passed) for n, passed in enumerate(runs))
        found.append(next(filter(None, said)))
    assert share(found, "improved") <= 0.05


def test_a_budget_that_cannot_prove_anything_says_so():
    assert detectable_effect(4) is None
    assert verdicts(0, 1, 9, 1)[0].outcome == "inconclusive"
    assert verdicts(0, 1, 10, 1)[0].outcome == "improved"


@pytest.mark.parametrize("tasks", [range(20), [0], [0] * 20, [[0], [0], [1]]])
def test_one_task_is_no_proof_however_it_is_repeated(tasks):
    verdict = woodshed.compare(tasks, lambda _: False, lambda task: task in (0, [0]), max_runs=300)
    assert (verdict.outcome, verdict.reason) == ("inconclusive", "The gain rests on too few tasks.")


def test_no_worse_needs_tasks_that_can_pass():
    assert verdicts(1, 1, 90, 1)[0].outcome == "no_worse"
    assert verdicts(0, 0, 90, 1)[0].outcome == "inconclusive"


def test_any_number_of_tries_spends_under_a_tenth():
    assert sum(map(alpha_for, range(1, 2000))) < 0.1


def test_a_seed_fixes_the_order_and_the_budget_counts_both_arms():
    def calls(seed):
        made = []
        arms = [lambda task, arm=arm: not made.append((arm, task)) for arm in "ab"]
        verdict = woodshed.compare(iter("wxyz"), *arms, max_runs=9, seed=seed)
        assert verdict.runs == len(made) <= 8
        assert [task for _, task in made[::2]] == [task for _, task in made[1::2]]
        return made

    assert calls(1) == calls(1) != calls(2)


@pytest.mark.parametrize(
    ("tasks", "result", "max_runs", "message"),
    [([], True, 10, "no tasks"), ([1], True, 1, "2 runs"), ([1], 0.2, 10, "not 0.2")],
)
def test_senseless_arguments_are_named(tasks, result, max_runs, message):
    with pytest.raises(woodshed.WoodshedError, match=message):
        woodshed.compare(tasks, lambda _: result, lambda _: result, max_runs=max_runs)
