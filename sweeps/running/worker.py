"""What runs inside a worker process. It needs no Ray and no result folder."""

import hashlib
import pickle
import sys
import threading
import time
import traceback
from dataclasses import dataclass, field
from types import FrameType
from typing import Any

import pyarrow as pa

from pandemic.matches.fingerprint import fingerprint
from pandemic.matches.match import Match

CHUNK_SECONDS = 0.25
START_UP_SECONDS = 60  # So much importing and compiling in a batch does not count as play.
_START_UP_MODULES = ("importlib._bootstrap", "numba.core.", "pandemic.kernels.jit")
_GLANCE_SECONDS = 0.05

pa.array([])  # Arrow imports pandas for its first array. Here that is part of a worker's quick import.


def kind_of(match: Match) -> str:
    """Matches that differ only in numbers run the same code: one compilation and warm-up serve all."""
    return kind_of_parameters(match.parameters(), match.versions())


def kind_of_parameters(parameters: dict[str, Any], versions: dict[str, int]) -> str:
    words = [value for value in parameters.values() if isinstance(value, str | bool)]
    return hashlib.sha256(repr([versions, words]).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class WarmUp:
    """Get ready for matches like this one, and answer with its behaviour fingerprint."""

    match: Match
    kind: str

    def run(self) -> str:
        self.match.compile()
        return fingerprint(self.match)


@dataclass
class Played:
    """The first `count` seeds of a batch. If the next `suspects` seeds went wrong, `fault` tells how."""

    count: int = 0
    seconds: float = 0
    games: bytes = b""
    decisions: bytes = b""
    suspects: int = 0
    fault: str = ""
    hung: bool = False  # The worker is still stuck in that game, and must be ended.
    starting: bool = False  # It hung in an import or in compiling, which is no fault of one game.
    fingerprint: str = ""  # The match's, if the batch asked for it.


@dataclass(frozen=True)
class Batch:
    """Play these seeds, or as many as fit in `seconds`."""

    match: Match
    seeds: range
    seconds: float
    trace: bool
    time_limit: float
    with_fingerprint: bool = False

    def run(self) -> Played:
        found = fingerprint(self.match) if self.with_fingerprint else ""
        # Compiled code cannot be interrupted, so the games run in a thread that can be left behind.
        player = _Player(self)
        thread = threading.Thread(target=player.play, daemon=True)
        thread.start()
        hung, starting, frame, looked = False, False, None, time.monotonic()
        while thread.is_alive() and not hung:
            thread.join(_GLANCE_SECONDS)
            frame = sys._current_frames().get(thread.ident or 0)  # noqa: SLF001 (a documented function)
            before, looked, starting = looked, time.monotonic(), _is_starting_up(frame)
            if starting:
                player.start_up = min(player.start_up + looked - before, START_UP_SECONDS)
            hung = thread.is_alive() and looked - player.start_up - player.since > self.time_limit
        done, seconds, fault = list(player.done), player.seconds, player.fault
        starting = hung and starting and player.start_up == START_UP_SECONDS
        if hung:
            stack = "".join(traceback.format_stack(frame)) if frame else ""
            what = f"Importing or compiling took {START_UP_SECONDS:g} s and then" if starting else "The game"
            fault = f"{stack}{what} ran past the time limit of {self.time_limit:g} s"
        games = [chunk[0] for chunk in done]
        decisions = [chunk[1] for chunk in done if self.trace]
        suspects = player.playing if fault else 0
        count = sum(map(len, games))
        return Played(count, seconds, pack(games), pack(decisions), suspects, fault, hung, starting, found)


def _is_starting_up(frame: FrameType | None) -> bool:
    """Only the stack can tell: an agent may import, or call a kernel for the first time, in any move."""
    while frame and not str(frame.f_globals.get("__name__")).startswith(_START_UP_MODULES):
        frame = frame.f_back
    return frame is not None


@dataclass
class _Player:
    """Plays a batch in chunks short enough to keep an eye on the clock."""

    batch: Batch
    done: list[tuple[pa.Table, ...]] = field(default_factory=list)
    playing: int = 1
    since: float = float("inf")
    seconds: float = 0
    start_up: float = 0
    fault: str = ""

    def clock(self) -> float:
        """It stands still during start-up."""
        return time.monotonic() - self.start_up

    def play(self) -> None:
        match, seeds, count = self.batch.match, self.batch.seeds, 0
        chunk_seconds = min(CHUNK_SECONDS, self.batch.time_limit / 4)
        try:
            while count < len(seeds) and self.seconds <= self.batch.seconds:
                size = min(int(count * chunk_seconds / self.seconds), 16 * count) if count else 1
                chunk = seeds[count : count + max(size, 1)]
                self.playing, self.since = len(chunk), self.clock()
                self.done.append(match.play_traced(chunk) if self.batch.trace else (match.play(chunk),))
                self.seconds += max(self.clock() - self.since, 1e-6)
                count += len(chunk)
        except BaseException:  # An agent may even call sys.exit.
            self.fault = traceback.format_exc().rstrip()


def pack(tables: list[pa.Table]) -> bytes:
    """Arrow's own stream format, which costs the driver almost nothing to read."""
    if not tables:
        return b""
    table = pa.concat_tables(tables, promote_options="permissive").combine_chunks()
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return bytes(sink.getvalue())


def unpack(data: bytes) -> pa.Table:
    return pa.ipc.open_stream(data).read_all()


def serve(request: bytes) -> bytes:
    return pickle.dumps(pickle.loads(request).run())
