import json
import shutil

import pandas as pd
import pytest

import analysis
from analysis.render.figure import win_rate_figure
from analysis.render.labels import label_table
from analysis.render.summary_table import print_summary
from analysis.render.sweep_report import write_report
from analysis.stats.intervals import clustered, wilson
from analysis.stats.summary import summary_of
from pandemic import InputError
from tests.paths import RELEASED

FORMAT_1 = RELEASED / "sweep_1"


def test_a_folder_of_format_1_opens():
    games = analysis.load(FORMAT_1)
    assert sorted(games["seed"]) == [0, 0, 1, 1, 2, 2]
    assert {"cell", "won", "outcome", "cures", "outbreaks", "turns", "decisions", "agent.K"} <= set(games)
    assert len(analysis.load(FORMAT_1, "decisions")) == games["decisions"].sum()
    assert list(analysis.load(FORMAT_1, columns=["seed", "won"])) == ["seed", "won"]
    summary = analysis.summarize(FORMAT_1)
    assert summary[["agent", "games"]].to_numpy().tolist() == [["random", 3], ["heuristic_uct", 3]]
    assert summary["depth"].to_dict() == pytest.approx(games.groupby("cell")["decisions"].mean().to_dict())


def test_a_later_format_and_a_wrong_column_are_refused(tmp_path):
    with pytest.raises(InputError, match="did you mean 'cures'"):
        analysis.load(FORMAT_1, columns=["seed", "curs"])
    shutil.copytree(FORMAT_1, tmp_path / "later")
    (tmp_path / "later/cells.json").write_text(json.dumps({"format": 2, "cells": {}}))
    with pytest.raises(InputError, match="upgrade"):
        analysis.load(tmp_path / "later")


def test_games_on_one_setup_are_a_cluster(tmp_path):
    cells = {name: {"parameters": {"agent": "mine", "setups": name}} for name in ("fixed", "random")}
    (tmp_path / "cells.json").write_text(json.dumps({"format": 1, "cells": cells}))
    (tmp_path / "games").mkdir()
    games = [
        {
            "cell": cell,
            "seed": seed,
            "setup": f"s{seed % 4}" if cell == "fixed" else None,
            "won": seed % 4 == 0,
        }
        for cell in cells
        for seed in range(40)
    ]
    frame = pd.DataFrame(games).assign(cures=2, decisions=50, cpu_seconds=0.5)
    frame[:25].to_parquet(tmp_path / "games/part-000001.parquet")
    frame[25:].to_parquet(tmp_path / "games/part-000002.parquet")
    summary = analysis.summarize(tmp_path)
    assert summary.loc["fixed", ["games", "win_rate", "cures", "depth"]].tolist() == [40, 0.25, 2, 50]
    assert tuple(summary.loc["fixed", ["low", "high"]]) == clustered([10, 0, 0, 0], [10] * 4)
    assert tuple(summary.loc["random", ["low", "high"]]) == wilson(10, 40)


def test_labels_leave_out_what_follows_from_the_rules_or_the_agent():
    cells = {
        "a": {"rules": "uct", "players": 3, "rules.events": True, "agent": "x", "agent.K": 1, "agent.N": 5},
        "b": {"rules": "uct", "players": 3, "rules.events": True, "agent": "x", "agent.K": 3, "agent.N": 9},
        "c": {"rules": "rhea", "players": 4, "rules.events": False, "agent": "y", "agent.horizon": 5},
    }
    assert list(label_table(cells)) == ["rules", "agent", "agent.K", "agent.N"]
    assert list(label_table({"a": cells["a"], "later": cells["a"]})) == ["agent", "id"]


def summary(*cells):
    counts = {str(i): [[100, 10 * (i + 1), 200, 8000, 1]] for i in range(len(cells))}
    return summary_of(dict(zip(counts, cells, strict=True)), counts)


def test_the_figure_has_a_line_for_each_setting_against_n():
    cells = [{"agent": "x", "agent.K": k, "agent.N": n} for k in (1, 4) for n in (1000, 100)]
    figure = win_rate_figure(summary(*cells))
    (axes,) = figure.axes
    assert axes.get_xscale() == "log"
    assert [list(bars.lines[0].get_ydata()) for bars in axes.containers] == [[0.2, 0.1], [0.4, 0.3]]
    assert [label.get_text() for label in figure.legends[0].get_texts()] == ["K=1", "K=4"]


@pytest.mark.filterwarnings("error")  # Matplotlib warns when the names leave no room.
@pytest.mark.parametrize("size", [{}, {"agent.N": 10}])
def test_long_names_leave_room_for_the_figure(size):
    cells = [
        {"agent": "x", **{key: n * value for key, value in size.items()}}
        | {f"agent.constant_{key}": f"value_{n}" for key in range(40)}
        for n in (1, 2)
    ]
    figure = win_rate_figure(summary(*cells))
    figure.draw_without_rendering()
    assert figure.axes[0].get_position().width > 0.35


def test_a_folder_may_be_named_from_home(monkeypatch):
    monkeypatch.setenv("HOME", str(FORMAT_1.parent))
    assert len(analysis.load("~/sweep_1")) == analysis.summarize("~/sweep_1")["games"].sum() == 6


def test_users_text_stays_text(tmp_path, capsys):
    table = summary({"agent": "=1+1"}, {"agent": "[bold]$\\x{$\x1b[2J"})
    print_summary(table)
    assert "[bold]$\\x{$ [2J" in capsys.readouterr().out
    write_report(table, FORMAT_1, tmp_path)
    assert pd.read_csv(tmp_path / "summary.csv")["agent"][0] == "'=1+1"
    assert (tmp_path / "win_rate.png").read_bytes().startswith(b"\x89PNG")


def test_a_limit_that_is_off_tells_a_cell_apart():
    cells = {
        "a": {"rules": "uct", "rules.hand_limit": 7, "agent": "random"},
        "b": {"rules": "uct", "rules.hand_limit": None, "agent": "random"},
    }
    assert label_table(cells).to_dict("list") == {"rules.hand_limit": [7, "null"]}
