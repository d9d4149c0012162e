import numpy as np
import pytest
from scipy import stats

from analysis.stats.intervals import clustered, wilson
from analysis.stats.pooled import NO_SETUP, interval


def pooled(cells, setups=1, is_rate=True):
    """From a row of results for each cell, and a column for each seed."""
    cells = np.asarray(cells, float)
    seeds = np.tile(np.arange(cells.shape[1]), len(cells))
    names = seeds % setups if setups else np.full(len(seeds), NO_SETUP)
    return interval(cells.ravel(), seeds, names, is_rate=is_rate)


def test_one_cell_has_the_interval_of_its_summary():
    wins = [1] * 30 + [0] * 70
    assert pooled([wins], 0) == pooled([wins], 1) == wilson(30, 100)
    assert pooled([wins], 10) == clustered([3] * 10, [10] * 10)


@pytest.mark.parametrize("setups", [0, 1])
def test_copies_of_a_cell_add_no_evidence(setups):
    assert pooled([[1] * 30 + [0] * 70] * 8, setups) == pytest.approx(wilson(30, 100), abs=0.005)
    turns = np.arange(10, 40)
    expected = stats.ttest_1samp(turns, 0).confidence_interval()
    assert pooled([turns] * 8, setups, is_rate=False) == pytest.approx(tuple(expected))
    assert np.isnan(pooled([[10], [12], [11]], setups, is_rate=False)).all()


def test_the_interval_covers_a_rate_that_the_deal_sways():
    rng, covered, naive = np.random.default_rng(0), 0, 0
    for _ in range(300):
        wins = rng.random((8, 60)) < rng.beta(0.6, 1.4, 60)  # The true rate is 0.3.
        (low, high), (naive_low, naive_high) = pooled(wins, 0), wilson(wins.sum(), wins.size)
        covered, naive = covered + (low <= 0.3 <= high), naive + (naive_low <= 0.3 <= naive_high)
    assert covered >= 276 and naive < 255
