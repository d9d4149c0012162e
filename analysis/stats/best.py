"""Finds which cells are best, and which win clearly less often, on the deals that they share.

Cells that played the same deals form a block, and the one with the most wins leads it. Each cell is tested
against every block's leader on their shared deals, as `pandemic compare` tests a pair. Any cell might have
led, so the risk is divided among all pairs (Bonferroni). Then the chance of marking any cell that is as good
as the best is at most `ALPHA`. Hsu's comparisons with the best divide it by less, but they protect only one
best cell, not all that are equal to it.

A verdict holds however the failed games would have ended.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise, product

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import scipy
from numpy.typing import NDArray

from analysis.results.index import SeedSet
from analysis.results.names import FAILED
from analysis.stats.intervals import ALPHA

BEST, BELOW, UNCLEAR, UNPAIRED = "best", "clearly below", "not clearly below", "no shared deals"

Flags = NDArray[np.bool_]
Runs = tuple[range, ...]  # A cell's seeds, in order.

_LOST, _FAILED, _WON = range(3)


@dataclass(frozen=True)
class Played:
    """Each cell's seeds, and its results in the order of those seeds. A result takes one byte."""

    runs: Mapping[str, Runs]
    results: Mapping[str, NDArray[np.int8]]

    def first_seed(self, cell: str, *, won: bool) -> int | None:
        """Return the lowest seed that a cell won, or that it lost, or None. A failed game is neither."""
        if cell not in self.runs:
            return None
        place = self.results[cell].tobytes().find(_WON if won else _LOST)
        if place < 0:
            return None
        for run in self.runs[cell]:
            if place < len(run):
                break
            place -= len(run)
        return run[place]


@dataclass(frozen=True)
class _Block:
    runs: Runs
    cells: NDArray[np.intp]  # The positions of the block's cells in their group.
    results: NDArray[np.int8]  # A row for each cell, and a column for each seed.


def rank(groups: Iterable[Sequence[str]], played: Played) -> dict[str, str]:
    """Return a verdict, such as `BEST` or `BELOW`, for each cell against the other cells of its group.

    A cell gets no verdict if it has no games, if it has no rival with games, or if its group won no game.
    """
    rivals = [own for group in groups if len(own := [cell for cell in group if cell in played.runs]) > 1]
    alpha = ALPHA / max(1, sum(math.comb(len(group), 2) for group in rivals))
    verdicts: dict[str, str] = {}
    for group in rivals:
        if any((played.results[cell] == _WON).any() for cell in group):
            verdicts |= zip(group, _judge(_blocks(group, played), alpha), strict=True)
    return verdicts


def _judge(blocks: Sequence[_Block], alpha: float) -> list[str]:
    """Return the verdict of each cell in the blocks, in the order of the cells' group."""
    count = sum(len(block.cells) for block in blocks)
    met, is_below, may_trail = np.zeros(count, int), np.zeros(count, bool), np.zeros(count, bool)
    for own, other in product(blocks, repeat=2):
        if not (shared := _shared(own.runs, other.runs)):
            continue
        ours, theirs = _on(own, shared), _on(other, shared)
        met[own.cells] += len(other.cells) - (own is other)
        leader = theirs[(theirs == _WON).sum(axis=1).argmax()] == _WON
        is_below[own.cells] |= _is_clearly_behind(ours != _LOST, leader, alpha)
        hopes = (theirs != _LOST).sum(axis=1)
        most = _most_of_the_others(hopes) if own is other else hopes.max()
        # A cell with failed games must lead outright, or failing would break a tie in its favour.
        may_trail[own.cells] |= (ours == _WON).sum(axis=1) < most + (ours == _FAILED).any(axis=1)
    is_best = ~may_trail & (met == np.count_nonzero(met) - 1)  # It must also have met every paired cell.
    return list(map(str, np.select([met == 0, is_below, is_best], [UNPAIRED, BELOW, BEST], UNCLEAR)))


def _is_clearly_behind(wins: Flags, leader: Flags, alpha: float) -> Flags:
    """Tell for each row of wins whether it is below the leader's, by McNemar's exact test."""
    behind, ahead = (leader & ~wins).sum(axis=1), (wins & ~leader).sum(axis=1)
    return np.asarray(2 * scipy.special.bdtr(ahead, ahead + behind, 0.5) < alpha)


def _most_of_the_others(counts: NDArray[np.intp]) -> NDArray[np.intp]:
    """Return, for each count, the largest of the other counts."""
    second, first = np.sort(np.append(counts, 0))[-2:]
    return np.asarray(np.where(counts == first, second, first), np.intp)


def _blocks(group: Sequence[str], played: Played) -> list[_Block]:
    """Put the cells of a group that played exactly the same seeds into one block."""
    places = defaultdict(list)
    for place, cell in enumerate(group):
        places[played.runs[cell]].append(place)
    return [
        _Block(seeds, np.array(own), np.array([played.results[group[place]] for place in own]))
        for seeds, own in places.items()
    ]


def _shared(first: Runs, second: Runs) -> Runs:
    """Return the seeds that are in both."""
    if first == second:
        return first
    overlaps = (range(max(a.start, b.start), min(a.stop, b.stop)) for a, b in product(first, second))
    return tuple(filter(None, overlaps))


def _on(block: _Block, runs: Runs) -> NDArray[np.int8]:
    """Return the block's results on the seeds in `runs`, which must be among its own."""
    if runs == block.runs:
        return block.results
    seeds = np.concatenate([np.arange(run.start, run.stop) for run in block.runs])
    return block.results[:, SeedSet(runs).holds(seeds)]


def read_played(parts: Iterable[pa.Table]) -> Played:
    """Collect each cell's results from tables with the columns `cell`, `seed`, `won` and `outcome`."""
    pieces: dict[str, dict[int, NDArray[np.int8]]] = defaultdict(dict)  # By the first seed of each run.
    for rows in filter(len, parts):
        for cell, first_seed, results in _runs_of_results(rows):
            pieces[cell][first_seed] = results
    runs = {
        cell: tuple(SeedSet(range(first, first + len(piece)) for first, piece in own.items()))
        for cell, own in pieces.items()
    }
    in_order = {cell: np.concatenate([own[first] for first in sorted(own)]) for cell, own in pieces.items()}
    return Played(runs, in_order)


def _runs_of_results(rows: pa.Table) -> Iterator[tuple[str, int, NDArray[np.int8]]]:
    """Yield the cell, the first seed and the results of each stretch of a cell's consecutive seeds."""
    failed = pc.equal(rows["outcome"], FAILED).to_numpy()
    results = np.select([failed, rows["won"].to_numpy()], [_FAILED, _WON], _LOST).astype(np.int8)
    cells = rows["cell"].combine_chunks().dictionary_encode()
    codes, seeds = cells.indices.to_numpy(), rows["seed"].to_numpy()
    order = np.lexsort((seeds, codes))
    codes, seeds, results = codes[order], seeds[order], results[order]
    starts = np.flatnonzero(np.append(True, (np.diff(codes) != 0) | (np.diff(seeds) != 1)))
    pieces = (results[start:stop] for start, stop in pairwise([*starts.tolist(), len(rows)]))
    return zip(cells.dictionary.take(codes[starts]).to_pylist(), seeds[starts].tolist(), pieces, strict=True)
