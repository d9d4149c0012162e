import numpy as np
import pytest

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


@pytest.mark.parametrize(("rate", "games"), [(0.06, 100), (0.3, 100), (0.5, 2000)])
def test_intervals_cover_95_percent_of_independent_runs(rate, games):
    runs = np.random.default_rng(1).binomial(games, rate, 4000)
    assert 0.93 <= coverage([wilson(wins, games) for wins in runs], rate) <= 0.975


@pytest.mark.parametrize(("a", "b", "setups"), [(2, 2, 10), (2, 6, 10), (1, 4, 10), (2, 6, 50)])
def test_intervals_cover_95_percent_when_setups_differ(a, b, setups):
    rng = np.random.default_rng(2)
    runs = rng.binomial(100, rng.beta(a, b, (2000, setups))).tolist()
    assert 0.93 <= coverage([clustered(wins, [100] * setups) for wins in runs], a / (a + b)) <= 0.975
    assert coverage([wilson(sum(wins), 100 * setups) for wins in runs], a / (a + b)) < 0.6


def test_setups_that_agree_are_worth_no_more_than_independent_games():
    assert clustered([30] * 10, [100] * 10) == pytest.approx(wilson(300, 1000))
