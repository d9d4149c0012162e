"""The keys that say how set-ups are chosen. The defaults give the shipped ten."""

from dataclasses import dataclass
from typing import Annotated

from pandemic.errors import InputError
from pandemic.positions.setup_files import MAX_SETUPS
from pandemic.schema.params import Between
from sweeps.planning.paths import LocalOut


@dataclass(frozen=True)
class Selection:
    out: LocalOut
    """A new or empty folder for the scenario files."""
    candidates: Annotated[int, Between(1, MAX_SETUPS)] = 10_000
    """How many random set-ups to try."""
    games: Annotated[int, Between(1, 10_000)] = 100
    """How many games the agent `hpa` plays on each."""
    easiest: Annotated[int, Between(1, 2000)] = 1000
    """How many of the set-ups with the most wins to choose from."""
    keep: Annotated[int, Between(1, 99)] = 10
    """How many set-ups to keep. They are typical ones by win rate and length of game."""

    def __post_init__(self) -> None:
        if not self.keep <= self.easiest <= self.candidates:
            raise InputError(
                f"keep ({self.keep}) must be at most easiest ({self.easiest}), "
                f"and that at most candidates ({self.candidates})"
            )
