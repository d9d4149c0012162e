import numpy as np
import pytest
from pytest import approx

from analysis.reports.estimates import Estimate, average
from analysis.reports.verdicts import Comparison, holm, judge, tally
from analysis.stats.published import Published


def comparison(wins, games, published, published_games, n=1, reason=""):
    theirs = Published(
        "", "", f"agent=mcts agent.N={n}", "win_rate", f"{published:.4f}", games=published_games
    )
    return Comparison(theirs, average(np.arange(games) < wins), reason)


def verdicts(*comparisons):
    judge(comparisons)
    return [one.verdict for one in comparisons]


def test_holm_steps_down_and_stops_at_the_first_failure():
    assert holm([0.01, 0.04, 0.03, 0.005]) == [True, False, False, True]
    assert holm([0.05, 0.016, 0.025]) == [True, True, True]
    assert holm([]) == []


@pytest.mark.parametrize(
    ("one", "verdict"),
    [
        ((310, 1000, 0.29, 100), "agrees"),
        ((450, 1000, 0.29, 100), "higher"),
        ((150, 1000, 0.29, 100), "lower"),
        ((600, 1000, 0.60, 20), "inconclusive"),  # 20 games leave 20 points each way.
        ((900, 1000, 0.00, 9), "higher"),  # A wide interval can still be far from 0.
        ((450, 1000, 0.29, 100, 1, "A bound"), "not comparable"),
        ((0, 0, 0.29, 100), "missing"),
    ],
)
def test_each_verdict(one, verdict):
    assert verdicts(comparison(*one)) == [verdict]


def test_a_formula_is_right_or_wrong():
    size = Published("", "", "", "size", "724", within=1)
    assert verdicts(Comparison(size, Estimate(725.7))) == ["higher"]
    assert verdicts(Comparison(size, Estimate(724.7))) == ["agrees"]


def test_a_borderline_difference_stands_alone_but_not_among_many():
    others = [comparison(300, 1000, 0.3, 1000, n) for n in range(2, 20)]
    assert verdicts(comparison(350, 1000, 0.3, 1000)) == ["higher"]
    among = [comparison(350, 1000, 0.3, 1000), *others]
    assert verdicts(*among)[0] == "agrees"
    assert tally(among).borderline == 1


def test_other_numbers_do_not_blunt_the_tests_of_win_rates():
    sizes = [Comparison(Published("", "", "", f"size_{n}", "7"), Estimate(7)) for n in range(20)]
    assert verdicts(comparison(350, 1000, 0.3, 1000), *sizes)[0] == "higher"


def test_a_number_printed_in_many_exhibits_is_tested_and_counted_once():
    repeats = [comparison(350, 1000, 0.3, 1000) for _ in range(20)]
    assert set(verdicts(*repeats)) == {"higher"}
    assert tally(repeats).win_rates == {"higher": 1}


def test_a_steady_bias_shows_in_the_mean_though_every_number_agrees():
    biased = [comparison(330, 1000, 0.3, 100, n) for n in range(1, 31)]
    assert set(verdicts(*biased)) == {"agrees"}
    bias = tally(biased).bias
    half = 1.96 * np.sqrt((0.3 * 0.7 / 100 + 0.33 * 0.67 / 1000) / 30)
    assert (bias.low, bias.value, bias.high) == approx((0.03 - half, 0.03, 0.03 + half), abs=5e-4)


def test_few_faithful_replications_get_any_false_verdict():
    rng, chances = np.random.default_rng(0), np.linspace(0.01, 0.6, 12)

    def is_faulted():
        draws = zip(rng.binomial(400, chances), rng.binomial(50, chances) / 50, strict=True)
        report = [comparison(wins, 400, rate, 50, n) for n, (wins, rate) in enumerate(draws, 1)]
        return bool({"higher", "lower"} & set(verdicts(*report)))

    assert sum(is_faulted() for _ in range(300)) <= 24  # 5% is 15; without the correction it is about 130.
