"""`pandemic replay`: one stored game, as text or as a page."""

import math
from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

import pyarrow.compute as pc

from analysis.folder.names import GAMES, SUPERSEDED
from analysis.folder.records import Parameters, read_catalogue
from analysis.render.labels import label_table, text
from analysis.render.replay_page import title, write_page
from analysis.replay.finding import Key, first_seeds, read_games, read_values
from analysis.replay.rebuilding import rebuild
from pandemic.errors import InputError, quote, unknown
from pandemic.interface.narration import transcript
from pandemic.schema.params import build, convert, plain
from sweeps.cli.keys import ReplayKeys
from sweeps.cli.words import one_folder
from sweeps.progress import say
from sweeps.running import compiling

_PATIENCE = 10  # seconds that a game may take to play again, unasked, for its agent's values
_CELLS_SHOWN = 20


_KEYS = [field.name for field in fields(ReplayKeys)]


def main(words: list[str]) -> int:
    folder, texts = one_folder(words)
    for key in (key for key, value in texts.items() if not value):
        raise InputError(f"{key} has an empty value")
    keys = build(ReplayKeys, {key: texts.pop(key) for key in _KEYS if key in texts})
    if keys.out and not keys.out.casefold().endswith((".html", ".htm")):
        raise InputError(f"out must name an .html file, not {quote(keys.out)}")

    catalogue = read_catalogue(folder)
    table, game = _find(folder, _cells(catalogue, keys.cell, texts), keys)
    row = read_games(table, [game])[game]
    patience = {None: _PATIENCE, True: math.inf, False: -1}[keys.values]
    if row.get("actions") is None:
        say(f"This game's actions were not kept, so it is played again. It took {row['cpu_seconds']:.2g} s.")
    with compiling.announced():
        values = () if keys.values is False else read_values(folder, [game]).get(game)
        replay = rebuild(folder, catalogue[game[0]], row, values, patience=patience, setups=keys.setups)
        if keys.out:
            write_page(replay, path := Path(keys.out).expanduser())
            print(f"{path}: {title(replay)}")
        else:
            lines = transcript(replay.game(), replay.actions, replay.values, keys.boards)
            print(f"{title(replay)} (cell {replay.cell})\n", *lines, sep="\n", flush=True)
    if replay.remark:
        say(replay.remark)
    return 0


def _cells(catalogue: Mapping[str, Any], prefix: str, wanted: Mapping[str, str]) -> dict[str, Parameters]:
    """The cells whose id starts with the prefix, and whose parameters have the wanted values."""
    cells = {cell: entry["parameters"] for cell, entry in catalogue.items()}
    for key in sorted(
        wanted.keys() - (known := {key for parameters in cells.values() for key in parameters})
    ):
        raise unknown("key", key, [*_KEYS, *known])
    cells = {cell: parameters for cell, parameters in cells.items() if cell.startswith(prefix.casefold())}
    if prefix and not cells:
        raise InputError(f"no cell's id starts with {quote(prefix)}")
    for key, typed in wanted.items():
        stored = {cell: parameters[key] for cell, parameters in cells.items() if key in parameters}
        cells = {cell: cells[cell] for cell, value in stored.items() if _means(typed, value)}
        if not cells:
            raise unknown(key, typed, ("null" if value is None else text(value) for value in stored.values()))
    return cells


def _means(typed: str, value: object) -> bool:
    if not isinstance(value, bool | int | float):
        return plain(typed) == plain("null" if value is None else str(value))
    try:
        return typed == text(value) or convert(type(value), typed, "") == value
    except InputError:
        return False


def _find(folder: Path, cells: Mapping[str, Parameters], keys: ReplayKeys) -> tuple[Path, Key]:
    """The dataset that has the game, and the game: of those that fit, the one with the lowest seed."""
    wanted = pc.field("cell").isin(list(cells)) if cells else pc.scalar(False)
    if keys.seed is not None:
        wanted &= pc.field("seed") == keys.seed
    if keys.outcome:
        wanted &= ~pc.field("won") if keys.outcome == "lost" else pc.field("outcome") == keys.outcome
    for dataset in (folder / GAMES, folder / SUPERSEDED):
        seeds = first_seeds(dataset, wanted)
        found = {cell for cell, _ in seeds}
        if len(found) > 1:
            raise _several({cell: cells[cell] for cell in cells if cell in found})
        if found:
            return dataset, (found.pop(), min(seeds.values()))
    asked = [f"{key}={value}" for key in ("seed", "outcome") if (value := getattr(keys, key)) is not None]
    such = f" with {' and '.join(asked)}" if asked else ""
    raise InputError(f"{folder} has no game{such} in the chosen cells")


def _several(cells: Mapping[str, Parameters]) -> InputError:
    labels = label_table(cells).drop(columns="id", errors="ignore").head(_CELLS_SHOWN)
    lines = [
        " ".join([f"  cell={cell} ", *(f"{key}={text(value)}" for key, value in row.items() if text(value))])
        for cell, row in labels.iterrows()
    ]
    more = [f"  ... and {len(cells) - len(lines):,} more"] * (len(cells) > len(lines))
    by = "id" if "setups" in labels else "id or by parameters"  # Here `setups=` says where the files are.
    return InputError(
        "\n".join([f"{len(cells):,} cells have such a game; choose one by {by}:", *lines, *more])
    )
