"""`pandemic serve`: hosts games, and stores them as a sweep would."""

from pathlib import Path

from sweeps.cli.keys import ServeKeys
from sweeps.cli.words import read_keys
from sweeps.running.serving import serve


def main(words: list[str]) -> int:
    keys, game = read_keys(ServeKeys, words)
    return serve(game, keys, Path(keys.out).expanduser(), keys.seed)
