from functools import cache

import numpy as np
import pytest
from scipy.stats import binom

from analysis.stats.intervals import clustered, wilson


@pytest.mark.parametrize(
    ("wins", "games", "interval"),
    [(81, 263, (0.2553, 0.3662)), (15, 148, (0.0624, 0.1605)), (0, 20, (0, 0.1611)), (20, 20, (0.8389, 1))],
)
def test_wilson_intervals(wins, games, interval):
    assert wilson(wins, games) == pytest.approx(interval, abs=5e-5)
    assert clustered([wins], [games]) == wilson(wins, games)


def coverage(intervals, truth):
    return np.mean([low <= truth <= high for low, high in intervals])


@pytest.mark.parametrize("games", [20, 39, 100, 1000])
def test_independent_games_are_covered_at_every_rate(games):
    """Coverage is lowest just outside a bound, so those rates are tried, with every count of wins."""
    lows, highs = np.array([wilson(wins, games) for wins in range(games + 1)]).T
    assert (np.diff(lows) > 0).all() and (np.diff(highs) > 0).all()
    rates = np.concatenate([lows[1:] - 1e-9, highs[:-1] + 1e-9])[:, None]
    covered = (binom.pmf(range(games + 1), games, rates) * ((lows <= rates) & (rates <= highs))).sum(axis=1)
    assert covered.min() > 0.91
    assert covered.mean() < 0.96


@pytest.mark.parametrize(
    ("rate", "correlation", "setups", "most"),
    [(0.5, 0.2, 10, 0.98), (0.25, 0.1, 50, 0.98), (0.05, 0.3, 10, 1), (0.01, 0.3, 30, 1), (0.99, 0.1, 10, 1)],
)
def test_intervals_cover_95_percent_when_setups_differ(rate, correlation, setups, most):
    rng, size = np.random.default_rng(2), 1 / correlation - 1
    runs = np.sort(rng.binomial(100, rng.beta(rate * size, (1 - rate) * size, (300, setups)))).tolist()
    interval = cache(lambda *wins: clustered(wins, [100] * setups))
    assert 0.93 <= coverage([interval(*wins) for wins in runs], rate) <= most
    assert coverage([wilson(sum(wins), 100 * setups) for wins in runs], rate) < 0.7


@pytest.mark.parametrize("games", [100, 10_000])
def test_setups_that_decide_the_result_count_once_each(games):
    found = np.array([clustered([games] * won + [0] * (10 - won), [games] * 10) for won in range(11)])
    assert found[0] == pytest.approx((0, 0.278), abs=5e-4)
    for rate in (0.01, 0.017, 0.12, 0.25, 0.5, 0.88, 0.99):
        assert binom.pmf(range(11), 10, rate) @ ((found[:, 0] <= rate) & (rate <= found[:, 1])) > 0.9


@pytest.mark.parametrize("rate", [0.12, 0.88])
def test_setups_that_nearly_decide_the_result_are_covered(rate):
    rng = np.random.default_rng(0)
    runs = rng.binomial(100, rng.beta(rate / 3, (1 - rate) / 3, (100, 10)))  # The correlation is 0.75.
    assert coverage([clustered(wins, [100] * 10) for wins in runs], rate) >= 0.93


def test_many_wins_give_korn_and_graubards_interval():
    wins = np.tile([10, 20, 40, 50], 25)
    effective = 0.3 * 0.7 / (np.var(wins / 100, ddof=1) / 100) * (1.96 / 1.984) ** 2
    assert clustered(wins, [100] * 100) == pytest.approx(wilson(0.3 * effective, effective), abs=1e-3)


@pytest.mark.parametrize("games", [[100] * 10, [3, 40], [1, 9, 10, 10, 30], [2] * 30], ids=len)
@pytest.mark.parametrize("order", ["one set-up at a time", "shuffled"])
def test_one_more_win_never_lowers_a_bound(games, order):
    winners = np.repeat(range(len(games)), games)
    if order == "shuffled":
        np.random.default_rng(0).shuffle(winners)
    counts = [count for count in range(len(winners) + 1) if min(count, len(winners) - count) < 50]
    found = np.array([clustered(np.bincount(winners[:n], minlength=len(games)), games) for n in counts])
    rates = np.divide(counts, len(winners))
    assert (np.diff(found, axis=0) >= 0).all()
    assert (found[:, 0] <= rates).all() and (rates <= found[:, 1]).all()
    assert (found[0, 0], found[-1, 1]) == (0, 1)


def test_the_first_win_moves_the_interval_little():
    assert clustered([1] + [0] * 9, [100] * 10) == pytest.approx(clustered([0] * 10, [100] * 10), abs=0.002)


def test_a_set_up_is_worth_at_least_one_game_and_at_most_its_games():
    assert clustered([1, 0] * 10, [1] * 20) == pytest.approx(wilson(10, 20))
    assert clustered([100, 0] * 10, [100] * 20) == pytest.approx(wilson(10, 20))
    assert clustered([1] * 500, [2] * 500) == pytest.approx(wilson(500, 1000))
