"""`pandemic export`: a folder's games as one CSV file."""

from collections.abc import Iterable

from analysis.folder.datasets import load
from analysis.folder.names import EXPORT
from analysis.render.summary_table import write_csv
from pandemic.errors import InputError
from pandemic.interface.actions import Action
from sweeps.cli import usage
from sweeps.cli.words import folders_and_out
from sweeps.progress import counted


def main(words: list[str]) -> int:
    folders, out = folders_and_out(words)
    if len(folders) != 1:
        raise InputError(usage("export"))
    games, out = load(folders[0]), out or folders[0] / EXPORT
    if games.empty:
        raise InputError(f"{folders[0]} has no games yet")
    if out.suffix.casefold() != ".csv":
        raise InputError(f"out must name a .csv file, not {out}")
    games["actions"] = games["actions"].map(_in_words, na_action="ignore")  # Most reference games have none.
    out.parent.mkdir(parents=True, exist_ok=True)
    write_csv(games.convert_dtypes().set_index("cell"), out)  # a column of counts with gaps stays whole
    print(f"{out}: {counted(len(games), 'game')}")
    return 0


def _in_words(actions: Iterable[int]) -> str:
    return ", ".join(str(Action(code)) for code in actions)
