"""An analysis script: how each cell's games ended, as a table and a figure.

python examples/why_games_are_lost.py results/runs/single
"""

import sys
from pathlib import Path

import pandas as pd

import analysis

folder = Path(sys.argv[1])
games = analysis.load(folder)

# A summary begins with the parameters that tell the cells apart.
summary = analysis.summarize(folder)
parameters = list(summary.columns[: summary.columns.get_loc("games")]) or ["cell"]

cells = [games[key].map(str) for key in parameters]
endings = pd.crosstab(cells, games["outcome"], normalize="index")
endings = endings.reindex(columns=["won", "outbreaks", "cubes", "deck"], fill_value=0.0)
print(endings.to_string(float_format="{:.0%}".format))

axes = endings.plot.barh(stacked=True, xlabel="share of games", ylabel="", xlim=(0, 1))
axes.set_title(", ".join(parameters), fontsize="medium")
axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
axes.figure.savefig(folder / "endings.png", bbox_inches="tight")
print(f"Figure: {folder / 'endings.png'}")
