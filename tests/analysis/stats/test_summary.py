import json

import pandas as pd

import analysis
from analysis.stats.intervals import clustered, wilson


def test_games_on_one_setup_are_a_cluster(tmp_path):
    cells = {
        name: {"parameters": {"agent": "mine", "setups": name}, "setting": name, "versions": {}}
        for name in ("fixed", "random")
    }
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
