"""search.json: what was searched, the candidates so far, and the outcome. docs/tuning.md gives the format."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from analysis.folder.names import SEARCH, SEARCH_FORMAT
from analysis.folder.records import check_format, read_json
from analysis.stats.paired import Difference
from sweeps.storage.files import write_json
from sweeps.tune.surface import Candidate


@dataclass(frozen=True)
class Confirmation:
    """A winner's mean objective in each game setting, and the starting point's on the same fresh deals."""

    start: list[float]
    winner: list[float]
    gain: Difference


@dataclass
class SearchRecord:
    search: dict[str, Any]
    software: dict[str, str]
    candidates: list[Candidate] = field(default_factory=list)
    winners: list[int] = field(default_factory=list)  # Places in `candidates`; none until the race is over.
    confirmations: list[Confirmation] = field(default_factory=list)
    format: int = SEARCH_FORMAT  # It also says which race decides: a search keeps the one it began with.

    def is_of(self, search: dict[str, Any]) -> bool:
        return json.dumps(self.search) == json.dumps(search)  # The order of the space counts.

    def save(self, folder: Path) -> None:
        content: dict[str, Any] = {"format": self.format} | asdict(self)
        for candidate in content["candidates"]:
            for key in ("blocks", "is_start", "estimate") if self.format == 1 else ("rung",):
                del candidate[key]
        write_json(folder / SEARCH, content)


def read_record(folder: Path) -> SearchRecord | None:
    """None if it is missing or damaged."""
    stored = read_json(path := folder / SEARCH)
    try:
        check_format(path, stored["format"], SEARCH_FORMAT)
        candidates = [Candidate(**candidate) for candidate in stored["candidates"]]
        confirmations = [
            Confirmation(one["start"], one["winner"], Difference(**one["gain"]))
            for one in stored["confirmations"]
        ]
        return SearchRecord(
            stored["search"],
            stored["software"],
            candidates,
            stored["winners"],
            confirmations,
            stored["format"],
        )
    except (KeyError, TypeError):
        return None
