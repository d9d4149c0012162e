"""Chooses one stored game among some cells, by its seed and its outcome."""

from collections.abc import Mapping

import pyarrow.compute as pc

from analysis.cells.labels import text, varying_parameters
from analysis.replay.finding import first_seeds
from analysis.results.catalogue import Parameters
from analysis.results.failures import read_failed
from analysis.results.folder import Place, ResultFolder
from analysis.results.index import Key
from analysis.results.names import FAILURES, GAMES, SUPERSEDED
from pandemic.errors import InputError

_CELLS_SHOWN = 20


def choose_game(
    folder: ResultFolder, cells: Mapping[str, Parameters], seed: int | None, outcome: str | None
) -> tuple[Place, Key]:
    """Return the dataset and the key of the fitting game with the lowest seed.

    Raise `InputError` if no game fits, or if games of several cells do.
    """
    wanted = pc.field("cell").isin(list(cells)) if cells else pc.scalar(False)
    if seed is not None:
        wanted &= pc.field("seed") == seed
    wanted &= having_outcome(outcome)
    for dataset in (folder / GAMES, folder / SUPERSEDED):
        seeds = first_seeds(dataset, wanted)
        found = {cell for cell, _ in seeds}
        if len(found) > 1:
            raise _several({cell: cells[cell] for cell in cells if cell in found})
        if found:
            return dataset, (found.pop(), min(seeds.values()))
    if any(cell in cells and own == seed for cell, own in read_failed(folder)):
        raise InputError(
            f"the game with seed={seed} failed, so it has no actions; {folder / FAILURES} says why"
        )
    asked = [f"{key}={value}" for key, value in (("seed", seed), ("outcome", outcome)) if value is not None]
    such = f" with {' and '.join(asked)}" if asked else ""
    raise InputError(f"{folder} has no game{such} in the chosen cells")


def having_outcome(outcome: str | None) -> pc.Expression:
    """Return a filter for the games with this outcome. `lost` is any but a win, and None is any at all."""
    if outcome == "lost":
        return ~pc.field("won")
    return pc.field("outcome") == outcome if outcome else pc.scalar(True)


def _several(cells: Mapping[str, Parameters]) -> InputError:
    """Make the error that lists the cells that have a fitting game, with what tells them apart."""
    labels = varying_parameters(cells).drop(columns="id", errors="ignore").head(_CELLS_SHOWN)
    lines = [
        " ".join([f"  cell={cell} ", *(f"{key}={text(value)}" for key, value in row.items() if text(value))])
        for cell, row in labels.iterrows()
    ]
    more = [f"  ... and {len(cells) - len(lines):,} more"] * (len(cells) > len(lines))
    return InputError("\n".join([f"{len(cells):,} cells have such a game; choose one by id:", *lines, *more]))
