"""What a sweep ends with, and what `pandemic report FOLDER` makes again."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow.compute as pc

from analysis.folder.catalogue import read_catalogue
from analysis.folder.index import Key
from analysis.folder.names import FIGURE, GAMES, PAGE, REPLAYS, SUMMARY
from analysis.folder.writing import write_text
from analysis.render.csv_file import write_csv
from analysis.render.labels import text
from analysis.render.pages import render
from analysis.render.replay_page import write_page
from analysis.render.summary_table import summary_figures
from analysis.replay.finding import first_seeds, read_games, read_values
from analysis.replay.rebuilding import rebuild
from analysis.stats.summary import label_columns
from pandemic.errors import InputError
from pandemic.schema.params import plain
from pandemic.schema.seed_range import SEED_LIMIT

# How many cells get pages of their games. A page takes about 40 ms and 80 kB.
AFTER_A_SWEEP, ON_REQUEST = 50, 1000
_PLAYING_SECONDS = 5  # in all, for playing games again whose values or actions the folder lacks


def write_report(
    summary: pd.DataFrame,
    folder: Path,
    out: Path,
    cells_with_pages: int = ON_REQUEST,
    seeds: range = range(SEED_LIMIT),
) -> str:
    """Writes the table, figure and pages of a summary of the folder's games, and says where they are."""
    out.mkdir(parents=True, exist_ok=True)
    table, figure, page = out / SUMMARY, out / FIGURE, out / PAGE
    write_csv(summary, table)

    inside = (pc.field("seed") >= seeds.start) & (pc.field("seed") < seeds.stop)
    firsts, paged = first_seeds(folder / GAMES, inside), set(summary.index[:cells_with_pages])
    faults = _write_replays(
        folder, out, [(cell, seed) for (cell, _), seed in firsts.items() if cell in paged], summary
    )
    written = {f"{REPLAYS}/{path.name}" for path in out.glob(f"{REPLAYS}/*.html")}  # by earlier reports too

    def example(cell: str, won: bool) -> dict[str, Any] | None:
        if (seed := firsts.get((cell, won))) is None:
            return None
        link = _replay_path(cell, seed)
        return {"seed": seed, "link": link if link in written else None, "fault": faults.get((cell, seed))}

    labels, figures = summary[label_columns(summary)], summary_figures(summary)
    rows = [
        (cell, list(map(text, own)), numbers, [example(cell, True), example(cell, False)])
        for (cell, *own), *numbers in zip(labels.itertuples(), *figures.values(), strict=True)
    ]
    html = render(
        "sweep.html",
        name=text(folder.resolve().name),
        labels=[text(key) for key in labels.columns],
        figures=list(figures),
        rows=rows,
        figure=figure.name,
        table=table.name,
        unlinked=any(game and not game["link"] for *_, games in rows for game in games),
        on_request=ON_REQUEST if cells_with_pages < min(len(summary), ON_REQUEST) else None,
    )
    write_text(page, html)
    _write_figure(summary, figure)
    return f"Table:  {table}\nFigure: {figure}\nPage:   {page}"


def _write_figure(summary: pd.DataFrame, path: Path) -> None:
    """Last, and with its imports, so that a failure to draw costs nothing else."""
    from analysis.render.figure import win_rate_figure
    from analysis.render.plotting import save

    save(win_rate_figure(summary), path)


def _write_replays(folder: Path, out: Path, games: list[Key], summary: pd.DataFrame) -> Mapping[Key, str]:
    """Returns the reason for each game that got no page."""
    catalogue, rows = read_catalogue(folder, (cell for cell, _ in games)), read_games(folder / GAMES, games)
    values, faults = read_values(folder, rows), {}
    patience = _PLAYING_SECONDS / max(1, len(games))
    for game, row in rows.items():
        if row.get("actions") is None and (row.get("cpu_seconds") or 0) > patience:
            continue
        try:
            replay = rebuild(folder, catalogue[row["cell"]], row, values.get(game), patience=patience)
            labels = summary.loc[row["cell"], label_columns(summary)].to_dict()
            write_page(replay, out / _replay_path(*game), labels, out / PAGE)
        except InputError as error:
            faults[game] = text(error)
    return faults


def _replay_path(cell: str, seed: int) -> str:
    return f"{REPLAYS}/{plain(cell)}-{seed}.html"
