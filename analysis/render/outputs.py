"""Users' tables and figures: `analysis.plot`, `analysis.table`, and their files."""

from __future__ import annotations

import hashlib
import os
import re
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import pandas as pd

from analysis.folder.places import local_folder
from analysis.folder.writing import write_text
from analysis.metrics.frames import is_metric
from analysis.render import means_table, tables
from analysis.render.choosing import stored_games
from analysis.render.csv_file import write_csv
from analysis.render.keys import WON, FigureKeys, Keys, Kind, Name, TableKeys
from analysis.render.layout import Layout, lay_out
from analysis.render.means import Games, Means, means
from pandemic.errors import InputError
from pandemic.schema.params import build

if TYPE_CHECKING:
    from analysis.render.plotting import Figure

    Folder = str | os.PathLike[str]
    Names = Name | Sequence[Name] | None


def plot(
    folder: Folder,
    x: Names = None,
    y: Names = None,
    hue: Names = None,
    col: Names = None,
    row: Names = None,
    kind: Kind | None = None,
    *,
    where: Mapping[str, Any] | None = None,
    setups: Folder | None = None,
) -> Figure:
    """A figure of the mean of `y`, by default the win rate, with 95% intervals. It is one column wide.

    `x`, `y`, `hue`, `col` and `row` name parameters, result columns or metrics, as in seaborn:

        analysis.plot(folder, x="cpu_seconds", hue="agent").savefig("cost.pdf")
        analysis.plot(folder, x="role_0", y="role_1", hue="won", kind="heatmap", where={"agent": "hpa"})

    `kind` is "line", "point", "bar" or "heatmap". `where` keeps only the cells with those parameters. Pooling
    over a parameter that you did not name gives a warning, and a note on the figure. For metrics, `setups`
    says where the games' set-up files are, if they have moved.
    """
    keys = {"x": x, "y": y, "hue": hue, "col": col, "row": row, "kind": kind, "where": where}
    found = _from_python(folder, build(FigureKeys, keys), setups)
    assert found.layout
    return _draw(found.layout, found.means)


def table(
    folder: Folder,
    rows: Names = None,
    columns: Names = None,
    values: Names = None,
    *,
    where: Mapping[str, Any] | None = None,
    setups: Folder | None = None,
) -> pd.DataFrame:
    """The means of `values`, by default the win rate, laid out as by `pandas.pivot_table`.

    Each of the three names one or more parameters, result columns or metrics. A value such as `won` gives the
    columns `won`, `won_low` and `won_high` (its 95% interval) and `won_games`:

        analysis.table(folder, rows="agent.K", columns="agent.N", values=["won", "cpu_seconds"])["won"]

    Pooling over a parameter that you did not name gives a warning, which is also in `attrs["notes"]`.
    `where` and `setups` are as for `plot`.
    """
    keys = build(TableKeys, {"rows": rows, "columns": columns, "values": values, "where": where})
    found = _from_python(folder, keys, setups)
    frame = means_table.pivoted(found.means, found.columns)
    frame.attrs["notes"] = list(found.means.notes)
    return frame


class Arranged(NamedTuple):
    means: Means
    columns: Sequence[str]  # The names that label the columns of its table.
    layout: Layout | None = None  # Of a figure.


def arrange(keys: Keys, games: Games) -> Arranged:
    """Raises every error that the keys can cause, and draws nothing."""
    keys = _by_name(keys)
    if isinstance(keys, FigureKeys):
        layout, shown = lay_out(keys, games)
        is_grid = not set(layout.names) & shown.numbers.keys()  # With measured places, each point has a row.
        return Arranged(
            shown, (layout.x if layout.kind == "heatmap" else layout.hue) if is_grid else (), layout
        )
    for name in set(keys.rows) & set(keys.columns):
        raise InputError(f"{name} cannot label both the rows and the columns")
    values = keys.values or (WON,)
    rows = keys.rows or [name for name in games.varying.columns if name not in values]
    return Arranged(means(games, [*rows, *keys.columns], values), keys.columns)


def write(
    folder: Path, keys: Keys, stem: Path, seeds: Mapping[str, range] | None = None, setups: str | None = None
) -> tuple[Means, str]:
    """Writes `stem` with each suffix. Returns the numbers, and lines that say where the files are."""
    games = stored_games(folder, keys, seeds, setups)
    shown, columns, layout = arrange(keys, games)
    stem.parent.mkdir(parents=True, exist_ok=True)
    about = {f"{name}_hash": source for name, source in games.metrics.items()}
    about |= {"note": " ".join(shown.notes)} if shown.notes else {}
    write_csv(means_table.flat(shown).assign(**about), Path(f"{stem}.csv"), index=False)
    grid = means_table.grid(shown, columns, keys.caption)
    write_text(Path(f"{stem}.md"), tables.markdown(grid))
    write_text(Path(f"{stem}.tex"), tables.latex(grid, f"{stem.parent.name}:{stem.name}"))
    where = f"Table:  {stem}.csv, .md and .tex"
    if layout:
        from analysis.render.panels import PRINT_DPI
        from analysis.render.plotting import save

        figure = _draw(layout, shown)
        for suffix in ("png", "pdf"):
            save(figure, Path(f"{stem}.{suffix}"), PRINT_DPI)
        where = f"Figure: {stem}.png and .pdf\n{where}"
    return shown, where


def default_name(keys: Keys) -> str:
    """As in `won-agent_N-3fa2c1`. The hash keeps apart what the words do not, such as two `mine.py`."""
    words = (re.sub(r"\W+", "_", Path(str(name)).name) for name in keys.names or [WON])
    files = [os.path.abspath(str(name)) for name in keys.names if is_metric(name)]
    return f"{'-'.join(words)[:50]}-{hashlib.sha256(repr([keys, files]).encode()).hexdigest()[:6]}"


def _from_python(folder: Folder, keys: Keys, setups: Folder | None) -> Arranged:
    place = None if setups is None else os.fspath(setups)
    found = arrange(keys, stored_games(local_folder(folder), keys, None, place))
    if found.means.notes:
        warnings.warn(" ".join(found.means.notes), stacklevel=3)
    return found


def _by_name(keys: Keys) -> Keys:
    """A function's column has the function's name."""
    named: Any = {
        field.name: tuple(getattr(name, "__name__", str(name)) for name in names)
        for field in fields(keys)
        if isinstance(names := getattr(keys, field.name), tuple)
    }
    return replace(keys, **named)


def _draw(layout: Layout, shown: Means) -> Figure:
    """Matplotlib is slow to import, and seaborn slower still."""
    if layout.kind == "heatmap":
        from analysis.render.heat_map import draw_heat_map

        return draw_heat_map(layout, shown)
    from analysis.render.figure import draw

    return draw(layout, shown)
