"""What a sweep ends with, and what `pandemic report FOLDER` makes again."""

from pathlib import Path

import pandas as pd

from analysis.figure import save_figure
from analysis.table import write_csv


def write_report(summary: pd.DataFrame, out: Path) -> list[Path]:
    """Write the table and the figure of a summary that has games, and return their paths."""
    out.mkdir(parents=True, exist_ok=True)
    table, figure = out / "summary.csv", out / "win_rate.png"
    write_csv(summary, table)
    save_figure(summary, figure)
    return [table, figure]
