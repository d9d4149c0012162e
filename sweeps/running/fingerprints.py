"""Keeps built-in code that was edited, without a new version, from adding games to older ones."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain

from analysis.folder.catalogue import Entry
from analysis.folder.names import GAMES
from pandemic.errors import InputError
from pandemic.matches.fingerprint import fingerprint
from pandemic.matches.match import Match
from pandemic.matches.stored import match_from
from pandemic.schema.dotted import head
from sweeps.running.compiling import compile_matches
from sweeps.running.worker import WarmUp, kind_of, kind_of_parameters
from sweeps.storage.provenance import release
from sweeps.storage.store import Store


class Fingerprints:
    """Each cell's is taken just before its first game, so that a large grid starts at once."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._taken: dict[str, str] = {}
        self._of_kinds: dict[str, Match] = {}
        self._warm_ups: dict[str, tuple[WarmUp, str]] = {}

    def prepare(self, playing: Sequence[Match], requested: Sequence[Match]) -> None:
        """Compiles each new kind of match, and checks a stored cell like it, even one that is not to play."""
        kinds = {kind: match for match in playing if (kind := kind_of(match)) not in self._of_kinds}
        compile_matches(kinds.values())
        by_id = {match.id: match for match in requested}
        for kind, match in kinds.items():
            self._take(next(self._stored_like(match, by_id), match))
            self._of_kinds[kind] = match

    def warm_up(self, match: Match) -> tuple[WarmUp, str]:
        """What a worker must do before it plays this cell, and the answer that it must give."""
        if match.id not in self._warm_ups:
            self._take(match)
            example = self._of_kinds[kind := kind_of(match)]
            self._warm_ups[match.id] = WarmUp(example, kind), self._take(example)
        return self._warm_ups[match.id]

    def _take(self, match: Match) -> str:
        if match.id not in self._taken:
            found = fingerprint(match)
            self._store.record_fingerprint(match.id, [release("pandemic-ai"), found])
            self._taken[match.id] = found
        return self._taken[match.id]

    def _stored_like(self, match: Match, requested: Mapping[str, Match]) -> Iterator[Match]:
        """The cells with its agents that have games and a fingerprint, those of its kind first.

        Release 0.1.0 gave a fingerprint to only one cell of each kind.
        """
        cells, games = self._store.cells, self._store.datasets[GAMES].seeds
        agents, kind = _agents(cells[match.id]), _kind(cells[match.id])
        checkable = (cell for cell, entry in cells.items() if "fingerprint" in entry and games.get(cell))
        alike = [cell for cell in checkable if _agents(cells[cell]) == agents]
        for cell in chain((cell for cell in alike if _kind(cells[cell]) == kind), alike):
            with suppress(InputError):  # It has a user's code, or its files are gone.
                other = requested.get(cell) or match_from(cells[cell]["parameters"])
                if other.id == cell:
                    yield other


def _agents(entry: Entry) -> set[str]:
    return {part for part in entry["versions"] or () if head(part) == "agent"}


def _kind(entry: Entry) -> str:
    return kind_of_parameters(entry["parameters"], entry["versions"])
