"""Which cells win clearly less often than the best, allowing for the best having been picked.

Each cell is tested against the leader on the deals that they share, as `pandemic compare` tests a pair. Any
cell might have led, so the risk is divided among all pairs (Bonferroni). Then the chance of marking any cell
that is as good as its leader is at most `ALPHA`. Hsu's comparisons with the best divide it by less, but they
protect only one best cell, not all that are equal to it.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from analysis.folder.index import by_cell, games_in
from analysis.folder.seed_sets import SeedSet
from analysis.stats.paired import is_ahead
from pandemic.schema.seed_range import SEED_LIMIT

ALPHA = 0.05
BEST, BELOW, UNCLEAR, UNPAIRED = "best", "clearly below", "not clearly below", "no shared deals"

Scan = Callable[[], Iterable[pa.Table]]  # Gives the games' `cell`, `seed`, `setup` and `won`, in parts.


def against_the_best(summary: pd.DataFrame, groups: Iterable[Sequence[str]], scan: Scan) -> dict[str, str]:
    """A verdict for each cell that has games and a rival, unless none of them won. A group shares set-ups."""
    played = summary[summary["games"] > 0]
    rates = dict(zip(played.index, zip(played["win_rate"], played["games"], strict=True), strict=True))
    rivals = [own for group in groups if len(own := [cell for cell in group if cell in rates]) > 1]
    alpha = ALPHA / max(1, sum(math.comb(len(group), 2) for group in rivals))
    verdicts: dict[str, str] = {}
    leaders: dict[str, str] = {}  # Of each cell that won less often.
    for group in rivals:
        leader = max(group, key=rates.__getitem__)
        if not rates[leader][0]:
            continue
        verdicts |= dict.fromkeys(group, BEST)
        leaders |= {cell: leader for cell in group if rates[cell][0] < rates[leader][0]}
    verdicts |= dict.fromkeys(leaders, UNPAIRED)
    for cell, (ahead, behind, deals) in _count_deals(leaders, scan).items() if leaders else ():
        verdicts[cell] = BELOW if is_ahead(ahead, behind, deals, alpha) else UNCLEAR
    return verdicts


def _count_deals(leaders: Mapping[str, str], scan: Scan) -> dict[str, np.ndarray]:
    """By set-up: the deals that only a cell's leader won, that only the cell won, and that both played."""
    played, won = _seeds_of(set(leaders.values()), scan)
    counts: dict[str, dict[object, np.ndarray]] = defaultdict(lambda: defaultdict(lambda: np.zeros(3, int)))
    for rows in scan():
        seeds, own = rows["seed"].to_numpy(), rows["won"].to_numpy()
        shared, theirs = np.zeros((2, len(rows)), bool)
        for cell, places in by_cell(rows):
            if leader := leaders.get(cell):
                shared[places] = played[leader].holds(seeds[places])
                theirs[places] = won[leader][np.searchsorted(won[leader], seeds[places])] == seeds[places]
        deals = rows.select(["cell", "setup"]).append_column("ahead", [theirs & ~own])
        deals = deals.append_column("behind", [own & ~theirs]).filter(shared)
        sums = [("ahead", "sum"), ("behind", "sum"), ("ahead", "count")]
        for group in deals.group_by(["cell", "setup"], use_threads=False).aggregate(sums).to_pylist():
            counts[group["cell"]][group["setup"]] += [group[f"{name}_{how}"] for name, how in sums]
    return {cell: np.array(list(by_setup.values())).T for cell, by_setup in counts.items()}


def _seeds_of(cells: Collection[str], scan: Scan) -> tuple[dict[str, SeedSet], dict[str, np.ndarray]]:
    """Those that each cell played, and in order those that it won. The last is no seed, and ends a search."""
    played: dict[str, SeedSet] = defaultdict(SeedSet)
    won, wanted = {cell: [np.array([SEED_LIMIT])] for cell in cells}, pa.array(list(cells))
    for rows in scan():
        rows = rows.filter(pc.is_in(rows["cell"], wanted))
        for cell, seeds in games_in(rows).items():
            for run in seeds:
                played[cell].add(run)
        for cell, places in by_cell(wins := rows.filter(rows["won"])):
            won[cell].append(wins["seed"].to_numpy()[places])
    return played, {cell: np.sort(np.concatenate(parts)) for cell, parts in won.items()}
