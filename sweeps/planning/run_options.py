"""How a sweep runs. None of this changes a game."""

import re
from dataclasses import dataclass, fields
from typing import Annotated, Literal

from pandemic.errors import InputError, quote
from pandemic.schema.params import Between
from pandemic.schema.seed_range import SEED_LIMIT, Seed

Games = Annotated[int, Between(1, 10**9)]

_HOST = re.compile(r"[\w-]{1,63}(?:\.[\w-]{1,63})*|\[[0-9a-fA-F:]+\]")


def _is_address(text: str) -> bool:
    host, _, port = text.rpartition(":")
    return text == "auto" or bool(
        _HOST.fullmatch(host) and re.fullmatch("[0-9]{1,5}", port) and int(port) < 2**16
    )


@dataclass(frozen=True)
class RunOptions:
    games: Games = 100
    seed: Seed = 0
    out: str | None = None
    executor: Literal["ray", "serial"] = "ray"
    workers: Annotated[int, Between(1, 100_000)] | None = None
    address: str | None = None
    trace: bool = False
    dry_run: bool = False
    batch: Annotated[int, Between(1, 100_000)] = 10_000
    time_limit: Annotated[float, Between(0.1, 10**6)] = 3600
    retries: Annotated[int, Between(0, 100)] = 2

    def __post_init__(self) -> None:
        if self.seed + self.games > SEED_LIMIT:
            raise InputError(f"seed + games must be at most 2^53 ({SEED_LIMIT:,})")
        if self.executor == "serial" and self.address:
            raise InputError("address needs executor=ray")
        if self.address and not _is_address(self.address):
            raise InputError(f"address must be auto or the head's HOST:PORT, not {quote(self.address)}")

    @property
    def seeds(self) -> range:
        return range(self.seed, self.seed + self.games)


RUN_KEYS = tuple(field.name for field in fields(RunOptions))
