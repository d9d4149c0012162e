"""The benchmark of teamwork: its scores from made-up games, and a user's agent in it."""

import numpy as np
from pytest import approx

from analysis.cells.named_cells import playing_parameters, resolve
from analysis.reports.cell_games import Games
from analysis.reports.evaluation import evaluate
from analysis.reports.teamwork import GAME, PARTNERS, STRANGERS, teamwork
from analysis.results.folder import ResultFolder
from analysis.results.names import REFERENCE
from sweeps.config.plan import plan
from tests.analysis.reports.test_exhibits import store, wins


def table_of(games, exhibit, number=0):
    filled = evaluate(teamwork(games), games, drawn=()).exhibits[exhibit].tables[number]
    rows = zip(filled.table.rows.lines, filled.entries, strict=True)
    return {line.labels[0]: [entry.ours for entry in row] for line, row in rows}


def test_a_score_is_the_mean_with_the_strangers_and_a_share_of_the_best_responses(tmp_path):
    """`hpa` is the best response to all but `utility`. `rpa` is better still, but is not one of ours here."""
    cells = {}
    for name, stranger in STRANGERS.items():
        cells[f"{GAME} team=[hpa,{stranger}]"] = wins(400)
        cells[f"{GAME} team=[{stranger},dummy]"] = wins(900 if name == "utility" else 100)
        cells[f"{GAME} team=[rpa,{stranger}]"] = wins(1000)
    cells[f"{GAME} team=[simple,utility]"] = wins(1000)
    scores = table_of(store(tmp_path, cells), 0)
    assert list(scores)[:3] == ["rpa", "hpa", "dummy"] and "simple" not in scores
    assert [one.value for one in scores["hpa"]] == approx([0.4, 0.8])
    assert [one.value for one in scores["dummy"]] == approx([0.26, 0.52])
    assert scores["rpa"][1].value == approx(2)
    mean = scores["hpa"][0]  # All five cells win the same deals, so they tell no more than one does.
    assert mean.games == 1000 and mean.high - mean.low == approx(2 * 1.96 * np.sqrt(0.24 / 1000), rel=0.1)


def test_an_agent_that_never_wins_has_an_interval_too(tmp_path):
    cells = {f"{GAME} team=[hpa,{stranger}]": wins(0, 20) for stranger in STRANGERS.values()}
    mean, _ = table_of(store(tmp_path, cells), 0)["hpa"]
    assert (mean.value, mean.low) == (0, 0) and mean.high == approx(0.16, abs=0.01)


def test_the_sweep_plays_every_cell_of_the_gains():
    games = Games()
    evaluate(teamwork(games), games, drawn=())
    asked = {resolve(name) for name, _ in games.asked if "=" in name}
    assert len(asked) == 54
    assert asked <= {playing_parameters(match.parameters()) for match in plan("teamwork", []).matches}


def test_the_reference_games_fill_the_matrix():
    matrix = table_of(Games(ResultFolder(REFERENCE / "teamwork")), 1)
    assert {one.games for name in PARTNERS for one in matrix[name]} == {1000}
