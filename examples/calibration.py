"""Are an agent's stated chances true? Takes a folder played with trace=true, and any of its cells' ids.

python examples/calibration.py results/runs/champion [CELL ...]
"""

import sys

import pandas as pd

import analysis

folder, *cells = sys.argv[1:]
games = analysis.load(folder, columns=["cell", "seed", "won"])
stated = pd.read_parquet(f"{folder}/decisions", columns=["cell", "seed", "decision", "value"]).dropna()
if cells:
    stated = stated[stated["cell"].isin(cells)]
stated["tenth"] = (10 * stated["value"]).astype(int).clip(0, 9)

# A game counts once in a tenth, when it first gets there.
first = stated.sort_values("decision").drop_duplicates(["cell", "seed", "tenth"]).merge(games)
table = first.groupby("tenth").agg(games=("won", "size"), stated=("value", "mean"), won=("won", "mean"))
print(table.to_string(float_format="{:.1%}".format))
