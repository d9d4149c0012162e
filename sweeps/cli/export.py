"""`pandemic export`: a folder's games as one CSV file."""

from collections.abc import Iterable
from pathlib import Path

from analysis.folder.datasets import load
from analysis.folder.names import EXPORT
from analysis.render.summary_table import write_csv
from pandemic.errors import InputError
from pandemic.interface.actions import Action
from pandemic.schema.params import build
from sweeps.cli.keys import ExportKeys
from sweeps.cli.words import one_folder
from sweeps.progress import counted


def main(words: list[str]) -> int:
    folder, texts = one_folder(words)
    out = Path(build(ExportKeys, texts).out or folder / EXPORT).expanduser()
    games = load(folder)
    if games.empty:
        raise InputError(f"{folder} has no games yet")
    if out.suffix.casefold() != ".csv":
        raise InputError(f"out must name a .csv file, not {out}")
    games["actions"] = games["actions"].map(_in_words, na_action="ignore")  # Most reference games have none.
    out.parent.mkdir(parents=True, exist_ok=True)
    write_csv(games.convert_dtypes().set_index("cell"), out)  # a column of counts with gaps stays whole
    print(f"{out}: {counted(len(games), 'game')}")
    return 0


def _in_words(actions: Iterable[int]) -> str:
    return ", ".join(str(Action(code)) for code in actions)
