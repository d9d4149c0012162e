"""`analysis.load`: a whole dataset as a DataFrame."""

import os
from collections.abc import Sequence
from pathlib import Path

import pandas as pd
import pyarrow as pa

from analysis.folder.columns import as_frame, concatenate
from analysis.folder.names import DATASETS, GAMES
from analysis.folder.parts import KEY, column_names
from analysis.folder.setups import scan_folder
from pandemic.errors import unknown


def load(
    folder: str | os.PathLike[str], table: str = GAMES, *, columns: Sequence[str] | None = None
) -> pd.DataFrame:
    """The rows of a result folder of any release: `games`, `decisions` or `superseded` games."""
    if table not in DATASETS:
        raise unknown("table", table, DATASETS)
    folder = Path(folder).expanduser()
    rows = concatenate(list(scan_folder(folder, table, columns, ahead=2 * pa.cpu_count())))
    if not rows.num_columns:
        return pd.DataFrame(columns=list(columns or KEY))
    for column in set(columns or ()).difference(rows.column_names):
        raise unknown("column", column, column_names(folder / table))
    return as_frame(rows if columns is None else rows.select(list(dict.fromkeys(columns))))
