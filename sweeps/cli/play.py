"""`pandemic play`: a person at the terminal, with champions in the other seats."""

import secrets

from pandemic.errors import InputError
from pandemic.interface.game import new_game
from pandemic.server.person import Quit
from pandemic.server.terminal_game import TerminalGame
from sweeps.cli.champion import champion_at
from sweeps.cli.keys import PlayKeys
from sweeps.cli.words import read_keys
from sweeps.progress import say
from sweeps.running import compiling


def main(words: list[str]) -> int:
    keys, game = read_keys(PlayKeys, words)
    setting, champion = champion_at(game)
    if keys.seat >= setting.players:
        raise InputError(f"seat is {keys.seat}, but the seats are 0 to {setting.players - 1}")
    seed = secrets.randbelow(10**6) if keys.seed is None else keys.seed
    try:
        with compiling.announced():
            TerminalGame(new_game(setting, seed), keys.seat, champion).play_to_the_end()
    except Quit:
        say(f"You left the game. seed={seed} deals it again.")
        return 1
    print(f"seed={seed} deals this game again.")
    return 0
