import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from analysis.stats import paired
from analysis.stats.best import BELOW, BEST, UNCLEAR, UNPAIRED, against_the_best
from sweeps.bench.comparing import marked_below


def verdicts(**cells):
    """From each cell's first seed and wins. The games come shuffled, in three parts."""
    games = pd.DataFrame(
        [
            (cell, seed, None, bool(won))
            for cell, (first, own) in cells.items()
            for seed, won in enumerate(own, first)
        ],
        columns=["cell", "seed", "setup", "won"],
    ).sample(frac=1, random_state=0)
    summary = games.groupby("cell")["won"].agg(games="size", win_rate="mean")
    parts = [pa.Table.from_pandas(games[start::3].astype({"setup": "string"})) for start in range(3)]
    return against_the_best(summary, [list(cells)], parts.copy)


def test_the_risk_is_divided_among_all_pairs():
    """Losing 6 deals of 6 has p = 1/32, and 7 of 7 has 1/64. Three pairs need 1/60."""
    best, six, seven = (0, [1] * 20), (0, [0] * 6 + [1] * 14), (0, [0] * 7 + [1] * 13)
    assert verdicts(best=best, six=six) == {"best": BEST, "six": BELOW}
    assert verdicts(best=best, six=six, seven=seven) == {"best": BEST, "six": UNCLEAR, "seven": BELOW}


def test_only_shared_deals_count():
    found = verdicts(best=(0, [1] * 20), late=(17, [0] * 50), apart=(20, [0] * 50))
    assert found == {"best": BEST, "late": UNCLEAR, "apart": UNPAIRED}
    assert verdicts(one=(0, [0] * 9), other=(0, [0] * 9)) == verdicts(alone=(0, [1])) == {}


@pytest.mark.parametrize("setups", [1, 6])
def test_the_quick_test_never_claims_more_than_the_interval(setups):
    rng, setup, found = np.random.default_rng(0), np.arange(240) % setups, []
    for gap in np.linspace(0, 0.4, 25):
        gaps = (rng.random(240) < 0.3 + gap).astype(int) - (rng.random(240) < 0.3)
        counts = [np.bincount(setup, own) for own in (gaps > 0, gaps < 0, np.ones(240))]
        found.append(paired.is_ahead(*counts, 0.01))
        is_above = paired.estimate(gaps, setup, 0.01).low > 0
        assert found[-1] == is_above or (is_above and setups > 1)
    assert 3 < sum(found) < 22


@pytest.mark.parametrize("setups", [1, 10])
def test_equal_cells_are_seldom_marked_and_a_far_worse_one_is(setups):
    marked = marked_below([0.5] * 8 + [0.05], 200, 150, setups)
    assert marked[:, :-1].any(axis=1).mean() <= 0.05 and marked[:, -1].mean() > 0.8
