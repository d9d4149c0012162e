import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import analysis
from analysis.stats import paired, sequential
from pandemic.errors import InputError
from sweeps.bench import comparing


def deals(ahead, behind, level):
    return [1] * ahead + [-1] * behind + [0] * level


def test_the_interval_ends_where_the_score_test_starts_to_reject():
    """The constrained maximum of the likelihood is found by brute force here, not by Tango's formula."""
    found = paired.estimate(deals(12, 3, 35))
    for gap, sign in ((found.low, 1), (found.high, -1)):
        behind = np.linspace(1e-9, (1 - gap) / 2 - 1e-9, 400_000)
        rate = behind[
            np.argmax(12 * np.log(behind + gap) + 3 * np.log(behind) + 35 * np.log(1 - 2 * behind - gap))
        ]
        z = (9 - 50 * gap) / math.sqrt(50 * (2 * rate + gap - gap**2))
        assert z == pytest.approx(sign * 1.96, abs=1e-3)
    assert found.mean == 0.18
    assert found.p == pytest.approx(stats.chi2.sf((12 - 3) ** 2 / 15, 1))  # McNemar's test


@pytest.mark.parametrize(
    ("counts", "interval"),
    [
        ((0, 0, 100), (-0.037, 0.037)),
        ((10, 0, 0), (0.445, 1)),
        ((0, 10, 0), (-1, -0.445)),
        ((1, 0, 0), (-0.587, 1)),
    ],
)
def test_extreme_counts_still_leave_doubt(counts, interval):
    found = paired.estimate(deals(*counts))
    assert (found.low, found.high) == pytest.approx(interval, abs=1e-3)


def test_other_columns_get_the_paired_t_test():
    first, second = np.random.default_rng(0).integers(0, 5, (2, 40))
    found, expected = paired.estimate(first - second), stats.ttest_rel(first, second)
    assert (found.low, found.high, found.p) == pytest.approx(
        (*expected.confidence_interval(), expected.pvalue)
    )


def test_difference_pairs_games_by_seed():
    first = pd.DataFrame({"seed": [3, 1, 2, 9], "won": [True, False, True, True], "outcome": "won"})
    second = pd.DataFrame({"seed": [1, 2, 3, 4], "won": [False, False, True, False], "outcome": "won"})
    assert analysis.difference(first, second) == paired.estimate([0, 0, 1])
    with pytest.raises(InputError, match="one cell"):
        analysis.difference(pd.concat([first, first]), second)
    with pytest.raises(InputError, match="share no seed"):
        analysis.difference(first.tail(1), second)
    with pytest.raises(InputError, match="does not hold numbers"):
        analysis.difference(first, second, "outcome")


@pytest.mark.parametrize(("first", "second", "games"), [(0.02, 0.05, 100), (0.3, 0.3, 100), (0.2, 0.4, 30)])
def test_intervals_cover_95_percent(first, second, games):
    assert 0.935 < comparing.coverage(first, second, games, runs=1000) < 0.98


def test_set_ups_are_clusters():
    assert 0.925 < comparing.coverage_on_setups(10, 50, runs=600) < 0.98
    assert comparing.coverage_on_setups(10, 50, runs=200, clustered=False) < 0.8


def test_the_games_needed_show_the_difference_with_the_stated_power():
    rng = np.random.default_rng(0)
    games = paired.games_needed(0.1, comparing.differences(rng, 0.3, 0.4, 50_000).var(), power=0.8)
    shown = [paired.estimate(comparing.differences(rng, 0.3, 0.4, games)).low > 0 for _ in range(800)]
    assert np.mean(shown) == pytest.approx(0.8, abs=0.04)


def test_the_set_ups_needed_agree_with_the_t_test():
    setups = paired.setups_needed(0.5, 1)

    def power(count):
        return stats.nct.sf(stats.t.ppf(0.975, count - 1), count - 1, 0.5 * math.sqrt(count))

    assert power(setups - 1) < 0.8 <= power(setups)


@pytest.mark.parametrize("second", [0.3, 0.35])
def test_the_sequential_test_keeps_its_error_rates(second):
    """Equal agents are rarely told apart, and a difference of the margin is rarely called smaller."""
    stops = comparing.sequential_stops(0.3, second, runs=80)
    wrong = [one.low > 0 or one.high < 0 if second == 0.3 else one.low <= 0 for one in stops]
    assert np.mean(wrong) <= 0.05
    assert np.mean([one.low <= second - 0.3 <= one.high for one in stops]) >= 0.95


def test_the_sequential_test_stops_early_on_a_wide_gap():
    fixed_size = paired.games_needed(comparing.MARGIN, 0.37)
    assert np.mean([one.games for one in comparing.sequential_stops(0.3, 0.5, runs=30)]) < fixed_size / 6


def test_agents_that_always_agree_end_within_the_margin():
    settled = (
        n for n in sequential.looks(10_000) if sequential.is_settled(sequential.estimate([0] * n, 0.05), 0.05)
    )
    found = sequential.estimate([0] * next(settled), 0.05)
    assert -0.05 < found.low < 0 < found.high < 0.05
    assert found.games < 200


def test_looks_fall_on_whole_rounds_of_the_set_ups():
    assert list(sequential.looks(50, 7)) == [21, 28, 35, 42, 49]
    assert list(sequential.looks(5)) == [5]
