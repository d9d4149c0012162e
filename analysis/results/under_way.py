"""Keeps the decisions of a sweep's unfinished games, for agents that would not make them again.

`under_way.jsonl` begins with a line that gives its format. Each further line is a decision, with its cell and
seed. Lines are added as the decisions come in, and the file is rewritten once most are of finished games.
"""

import json
import os
from collections.abc import Callable, Collection, Iterable
from typing import TYPE_CHECKING, NotRequired, TypedDict

from analysis.results.folder import ResultFolder
from analysis.results.index import Key
from analysis.results.names import UNDER_WAY, UNDER_WAY_FORMAT
from analysis.results.records import check_format, fits, has_keys, parse_json, replacing
from pandemic.errors import warn

if TYPE_CHECKING:
    from pandemic.matches.retrying import Decision

Decisions = dict[int, "Decision"]  # Those of one game, by their numbers.
Saved = tuple[str, int, "Decision"]  # A decision with its cell and seed.


class _Line(TypedDict):
    """A `Decision` with its game, as format 1 stores it."""

    cell: str
    seed: int
    decision: int
    action: int
    value: float | None
    seconds: float | None
    records: dict[str, float | str]
    game_cpu_seconds: float
    game_seconds: float
    game_id: NotRequired[str]


def read_under_way(folder: ResultFolder) -> dict[Key, Decisions]:
    """Return the saved decisions of each game that is under way, and perhaps of some that have finished."""
    if not (file := folder / UNDER_WAY).exists():
        return {}
    games: dict[Key, Decisions] = {}
    damaged = 0
    with file.path.open("rb") as lines:
        for text in lines:
            if has_keys(line := parse_json(text), "format"):
                check_format(file, line["format"], UNDER_WAY_FORMAT)
            elif fits(line, _Line):
                games.setdefault((line.pop("cell"), line.pop("seed")), {})[line["decision"]] = line
            else:
                damaged += text.endswith(b"\n")  # A kill may cut the last line short.
    if damaged:
        warn(f"{file} is damaged, so some of its games go on from an earlier decision.")
    return games


class UnderWay:
    """The saved decisions of a folder's unfinished games, as the folder's writer holds them."""

    def __init__(self, folder: ResultFolder) -> None:
        self.games = read_under_way(folder)
        self._path = (folder / UNDER_WAY).path
        self._can_append = False  # Until this run has written the file, its last line may be cut short.
        self._outdated = 0  # The file's lines of games that were removed.
        self._is_synced = True

    def add(self, decisions: Collection[Saved]) -> None:
        """Write some decisions at once."""
        if not decisions:
            return
        for cell, seed, decision in decisions:
            self.games.setdefault((cell, seed), {})[decision["decision"]] = decision
        if not self._can_append:
            return self._rewrite()
        with self._path.open("ab") as file:
            file.writelines(_lines(decisions))
        self._is_synced = False

    def remove(self, is_gone: Callable[[str, int], bool], *, at_once: bool = False) -> None:
        """Forget the games for whose cell and seed `is_gone` is true.

        Their lines stay in the file for a while, which does no harm if the games are stored. If they are to
        be played anew, remove them `at_once`.
        """
        for game in [game for game in self.games if is_gone(*game)]:
            self._outdated += len(self.games.pop(game))
        if self._outdated and (at_once or self._outdated > sum(map(len, self.games.values()))):
            self._rewrite()

    def sync(self) -> None:
        """Have the disk take the added lines, so that they outlast a power cut."""
        if not self._is_synced:
            with self._path.open("ab") as file:
                os.fsync(file.fileno())
            self._is_synced = True

    def _rewrite(self) -> None:
        """Write the file anew. It stays even without decisions, since a bucket would keep its last copy."""
        with replacing(self._path) as file:
            file.write(b'{"format": %d}\n' % UNDER_WAY_FORMAT)
            for (cell, seed), decisions in self.games.items():
                file.writelines(_lines((cell, seed, decision) for decision in decisions.values()))
        self._can_append, self._outdated, self._is_synced = True, 0, True


def _lines(decisions: Iterable[Saved]) -> Iterable[bytes]:
    for cell, seed, decision in decisions:
        yield json.dumps({"cell": cell, "seed": seed, **decision}).encode() + b"\n"
