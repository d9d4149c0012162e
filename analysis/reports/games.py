"""The stored games under a folder, found by the overrides that name their cells."""

import copy
from collections.abc import Container, Mapping
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from analysis.folder.catalogue import Parameters, read_parameters, result_folders
from analysis.folder.columns import concatenate
from analysis.folder.datasets import check_alike
from analysis.folder.names import CANDIDATES, GAMES
from analysis.folder.parts import read_table
from analysis.folder.setups import scan_folder
from analysis.stats.named_cells import playing_parameters, resolve
from pandemic.board import COLOURS, EVENTS
from pandemic.interface.actions import KINDS
from pandemic.matches.measures import SAMPLED_DECISIONS
from pandemic.positions.setup_files import AUTHORS

LEAGUE = "league"
_NUMBERS = (
    *("cures", "outbreaks", "turns", "decisions", "plans", "cpu_seconds", "stations", "epidemics_drawn"),
    *(
        "branching_mean",
        "tree_depth_mean",
        "selected_reward_mean",
        "selected_reward_max",
        "excess_visits_mean",
    ),
    *("cities_with_1_cube", "cities_with_2_cubes", "cities_with_3_cubes"),
    *(f"{kind}_count" for kind in KINDS),
    *(f"{colour}_cubes" for colour in COLOURS),
    *(f"{event}_{what}_at" for event in EVENTS for what in ("held", "played")),
    *(
        f"{what}_at_{decision}"
        for what in ("selected_reward", "state_value")
        for decision in SAMPLED_DECISIONS
    ),
)
_LABELS = ("cell", "seed", "setup", "won", "outcome")


class Games:
    """Pools a result folder, or those in a folder. It notes what was asked for, to tell what is missing."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        catalogues = {one: read_parameters(one) for one in result_folders(folder) or [folder]}
        # The league stands apart: its reference games lack columns that the exhibits read.
        self._league = next((one for one in catalogues if one.resolve().name == LEAGUE), None)
        self.league: dict[str, Parameters] = catalogues.pop(self._league) if self._league else {}
        self._catalogues = catalogues
        cells = {cell: parameters for own in catalogues.values() for cell, parameters in own.items()}
        # One choice for all cells, so that no ratio mixes the two testbeds.
        self.on_authors = any(parameters["setups"] == AUTHORS for parameters in cells.values())
        self.asked: list[tuple[str, bool]] = []
        self._playing_parameters = {
            cell: playing_parameters(parameters) for cell, parameters in cells.items()
        }
        self._read: dict[Path, pa.Table] = {}
        self._found: dict[str, pd.DataFrame] = {}
        self.setup: str | None = None  # The only one whose games are given, if any.

    def of(self, overrides: str) -> pd.DataFrame:
        """A cell's games by seed; none if it is missing. Our own ten stand in for the authors' set-ups."""
        if overrides not in self._found:
            wanted = resolve(overrides if self.on_authors else overrides.replace(f"={AUTHORS}", "=testbed"))
            cells = [cell for cell, stored in self._playing_parameters.items() if stored <= wanted]
            self._found[overrides] = self._fullest(cells, self._catalogues)
        games = self._found[overrides]
        self.asked.append((overrides, not games.empty))
        return games if self.setup is None else games[games["setup"] == self.setup]

    def alias(self, name: str, cells: list[str]) -> None:
        """Makes `of(name)` give the games of one of these cells of the league."""
        self._found[name] = self._fullest(cells, {self._league: self.league} if self._league else {})

    def on(self, setup: str) -> "Games":
        """The same games, on one set-up only."""
        view = copy.copy(self)
        view.setup = setup
        return view

    def candidates(self) -> pd.DataFrame:
        """The set-ups among which `pandemic testbed` chose, if its record lies in the folder."""
        path = self.folder / CANDIDATES
        self.asked.append((CANDIDATES, path.is_file()))
        return read_table(path).to_pandas() if path.is_file() else pd.DataFrame()

    def _fullest(self, cells: list[str], catalogues: Mapping[Path, Container[str]]) -> pd.DataFrame:
        """Cells with the same parameters may be of different versions, so their games are never mixed."""
        found = (self._rows(cell, [one for one, own in catalogues.items() if cell in own]) for cell in cells)
        return max(found, key=len, default=_NO_GAMES)

    def _rows(self, cell: str, folders: list[Path]) -> pd.DataFrame:
        if len(folders) > 1:
            check_alike([folder / GAMES for folder in folders], cell)
        tables = map(self._all_rows, folders)
        rows = concatenate([table.filter(pc.field("cell") == cell) for table in tables if table.num_rows])
        if not rows.num_rows:
            return _NO_GAMES
        games = rows.to_pandas().drop_duplicates("seed").sort_values("seed")
        return games.reindex(columns=_NO_GAMES.columns).astype(_NO_GAMES.dtypes)

    def _all_rows(self, folder: Path) -> pa.Table:
        if folder not in self._read:
            self._read[folder] = concatenate(list(scan_folder(folder, GAMES, [*_LABELS, *_NUMBERS])))
        return self._read[folder]


_NO_GAMES = pd.DataFrame(columns=[*_LABELS, *_NUMBERS]).astype(
    {"seed": int, "won": bool} | dict.fromkeys(_NUMBERS, float)
)
