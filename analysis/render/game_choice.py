"""Chooses a stored game by the values that tables show for its cell."""

from collections.abc import Mapping
from pathlib import Path

import pyarrow.compute as pc

from analysis.folder.catalogue import Parameters
from analysis.folder.index import Key
from analysis.folder.names import GAMES, SUPERSEDED
from analysis.render.labels import text
from analysis.replay.finding import first_seeds
from analysis.stats.varying import varying_parameters
from pandemic.errors import InputError, quote, unknown
from pandemic.schema.meaning import meaning
from pandemic.schema.notation import items_of, write_value
from pandemic.schema.params import convert

_CELLS_SHOWN = 20


def choose_cells(
    cells: dict[str, Parameters], prefix: str, wanted: Mapping[str, str]
) -> dict[str, Parameters]:
    """The cells whose id starts with the prefix, and whose parameters have one of the wanted values."""
    cells = {cell: parameters for cell, parameters in cells.items() if cell.startswith(prefix.casefold())}
    if prefix and not cells:
        raise InputError(f"no cell's id starts with {quote(prefix)}")
    for key, typed in wanted.items():
        stored = {cell: parameters[key] for cell, parameters in cells.items() if key in parameters}
        found = _having(stored, typed)
        for item in () if found else [typed] if "[" in typed else typed.split(","):
            if not (more := _having(stored, item.strip())):
                known = ("null" if value is None else text(value) for value in stored.values())
                raise unknown(key, item, known)
            found += more
        cells = {cell: cells[cell] for cell in found}
    return cells


def _having(stored: Mapping[str, object], typed: str) -> list[str]:
    exact = [cell for cell, value in stored.items() if typed in (value, write_value(value))]
    return exact or [cell for cell, value in stored.items() if _means(typed, value)]


def _means(typed: str, value: object) -> bool:
    try:
        if isinstance(value, str) and value.startswith("["):
            return meaning(items_of(typed, "")) == meaning(items_of(value, ""))
        if not isinstance(value, bool | int | float):
            return meaning(typed) == meaning(value)
        return typed == text(value) or convert(type(value), typed, "") == value
    except InputError:
        return False


def choose_game(
    folder: Path, cells: Mapping[str, Parameters], seed: int | None, outcome: str | None
) -> tuple[Path, Key]:
    """The dataset that has the game, and the game: of those that fit, the one with the lowest seed."""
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
    asked = [f"{key}={value}" for key, value in (("seed", seed), ("outcome", outcome)) if value is not None]
    such = f" with {' and '.join(asked)}" if asked else ""
    raise InputError(f"{folder} has no game{such} in the chosen cells")


def having_outcome(outcome: str | None) -> pc.Expression:
    if outcome == "lost":
        return ~pc.field("won")
    return pc.field("outcome") == outcome if outcome else pc.scalar(True)


def _several(cells: Mapping[str, Parameters]) -> InputError:
    labels = varying_parameters(cells).drop(columns="id", errors="ignore").head(_CELLS_SHOWN)
    lines = [
        " ".join([f"  cell={cell} ", *(f"{key}={text(value)}" for key, value in row.items() if text(value))])
        for cell, row in labels.iterrows()
    ]
    more = [f"  ... and {len(cells) - len(lines):,} more"] * (len(cells) > len(lines))
    by = "id" if "setups" in labels else "id or by parameters"  # Here `setups=` says where the files are.
    return InputError(
        "\n".join([f"{len(cells):,} cells have such a game; choose one by {by}:", *lines, *more])
    )
