"""Compiles ahead of the games, and says why the wait is."""

from collections.abc import Iterable
from contextlib import AbstractContextManager

from pandemic.kernels.jit import on_compile
from pandemic.matches.match import Match
from sweeps.progress import say
from sweeps.running.worker import kind_of

COMPILING = "Compiling the engine and agents. This happens once, and may take a minute or two."


def announced() -> AbstractContextManager[None]:
    """Says so, if the block has to compile."""
    return on_compile(lambda: say(COMPILING))


def compile_matches(matches: Iterable[Match]) -> None:
    """Compile here, once, so that workers on this machine only load the result."""
    with announced():
        for match in {kind_of(match): match for match in matches}.values():
            match.compile()
