"""`pandemic replay`: one stored game, as text or as a page."""

import math
from dataclasses import fields

from analysis.folder.catalogue import read_catalogue
from analysis.folder.names import PAGE
from analysis.folder.places import local_output
from analysis.render.game_choice import choose_cells, choose_game
from analysis.render.replay_page import title, value_meanings, write_page
from analysis.replay.finding import read_games, read_values
from analysis.replay.rebuilding import rebuild
from analysis.stats.varying import varying_parameters
from pandemic.errors import InputError, quote, unknown
from pandemic.interface.narration import transcript
from pandemic.schema.params import build
from sweeps.cli.keys import ReplayKeys
from sweeps.cli.words import one_folder
from sweeps.progress import say
from sweeps.running import compiling

_PATIENCE = 10  # seconds that a game may take to play again, unasked, for its agent's values
_KEYS = [field.name for field in fields(ReplayKeys)]


def main(words: list[str]) -> int:
    folder, texts = one_folder(words)
    for key in (key for key, value in texts.items() if not value):
        raise InputError(f"{key} has an empty value")
    keys = build(ReplayKeys, {key: texts.pop(key) for key in _KEYS if key in texts})
    if keys.out and not keys.out.casefold().endswith((".html", ".htm")):
        raise InputError(f"out must name an .html file, not {quote(keys.out)}")

    catalogue = read_catalogue(folder)
    cells = {cell: entry["parameters"] for cell, entry in catalogue.items()}
    known = {key for parameters in cells.values() for key in parameters}
    for key in sorted(texts.keys() - known):
        raise unknown("key", key, [*_KEYS, *known])
    dataset, game = choose_game(folder, choose_cells(cells, keys.cell, texts), keys.seed, keys.outcome)
    row = read_games(dataset, [game])[game]
    labels = varying_parameters(cells).loc[game[0]].to_dict()
    patience = {None: _PATIENCE, True: math.inf, False: -1}[keys.values]
    if row.get("actions") is None:
        say(f"This game's actions were not kept, so it is played again. It took {row['cpu_seconds']:.2g} s.")
    with compiling.announced():
        values = () if keys.values is False else read_values(folder, {game: row}).get(game)
        replay = rebuild(folder, catalogue[game[0]], row, values, patience=patience, setups=keys.setups)
        if keys.out:
            path, report = local_output(keys.out), folder / PAGE
            write_page(replay, path, labels, report if report.is_file() else None)
            print(f"{path}: {title(replay, labels)}")
        else:
            lines = transcript(replay.game(), replay.actions, replay.values, keys.boards)
            heading = f"{title(replay, labels)} (cell {replay.cell})"
            print(heading, *value_meanings(replay), "", *lines, sep="\n", flush=True)
    if replay.remark:
        say(replay.remark)
    return 0
