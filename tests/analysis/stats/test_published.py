import pytest

from analysis.stats.published import published_win_rate
from pandemic.matches.match import Match
from pandemic.rules import PRESETS


def published(agent, **setting):
    match = Match.from_config({"rules": "uct", "agent": {"name": "heuristic_uct", **agent}, **setting})
    return published_win_rate(match.parameters())


def test_a_published_cell_is_found_however_it_is_written():
    assert published({"K": "3", "N": "2.5e5", "weight": "2/3"}) == (0.39, 100)
    assert published({"heuristic": "preconditions", "N": 10_000, "weight": 0.1}) == (0.06, 100)


def test_two_runs_of_one_cell_are_pooled():
    assert published({"K": 20, "N": 50_000}) == (pytest.approx(0.255), 200)


@pytest.mark.parametrize(
    ("agent", "setting"),
    [
        ({"N": 1001}, {}),
        ({"variant": "as_printed"}, {}),
        ({"constants": {"cure": 0.3}}, {}),
        ({}, {"epidemics": 5}),
        ({}, {"rules": {"name": "uct", "hand_limit": 8}}),
    ],
)
def test_any_other_cell_has_no_published_rate(agent, setting):
    assert published({}) == (0.15, 100)
    assert published(agent, **setting) is None


@pytest.mark.parametrize("rules", PRESETS)
def test_every_row_names_a_valid_cell(rules):
    assert published({"N": 7}, rules=rules) is None
