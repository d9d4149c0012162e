"""`pandemic join`: seats an agent, or the person at this terminal, at a server's table."""

import secrets
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Annotated

from pandemic.agents.agent import Agent, Player
from pandemic.engine.loop import player_stream
from pandemic.errors import InputError
from pandemic.positions.setting import Setting
from pandemic.schema.params import Between, build, plain
from pandemic.schema.seed_range import Seed
from pandemic.server.client import Client
from pandemic.server.connection import PORT, printable
from pandemic.server.json_lines import Message
from pandemic.server.person import Person, Quit
from sweeps.cli.words import split_keys
from sweeps.planning.cells import Cells
from sweeps.progress import say
from sweeps.running import compiling


@dataclass(frozen=True)
class Joining:
    host: str = "127.0.0.1"
    port: Annotated[int, Between(1, 65535)] = PORT
    token: str | None = None
    name: str | None = None
    table: str | None = None
    games: Annotated[int, Between(1, 10**9)] = 1
    seed: Seed | None = None


def main(words: list[str]) -> int:
    settings, choice = split_keys(words, Joining, ("agent",))
    joining = build(Joining, settings)
    if plain(str(choice.get("agent", "human"))) != "human":
        (agent,) = Cells(Path()).match(choice).agents
    elif choice.keys() - {"agent"}:
        raise InputError(f"{min(choice.keys() - {'agent'})} needs an agent, such as agent=heuristic_uct")
    else:
        agent = None
    unfinished = 0
    for game in range(joining.games):
        try:
            with compiling.announced():
                end = _play(
                    joining, agent, secrets.randbits(53) if joining.seed is None else joining.seed + game
                )
        except Quit:
            say("You left the game.")
            return 1
        if end["position"] is None:
            raise ConnectionError(printable(f"no game: {end['reason']}"))
        outcome = "won" if end["outcome"] == "won" else f"lost to {end['outcome']}"
        print(printable(f"not finished: {end['reason']}" if end["reason"] else outcome), flush=True)
        unfinished += bool(end["reason"])
    return int(unfinished > 0)


def _play(joining: Joining, agent: Agent | None, seed: int) -> Message:
    client = Client(joining.host, joining.port, say)

    def seat_player(setting: Setting, seat: int) -> Player:
        player = agent.player(setting) if agent else Person(seat, client.chat)
        player.start(int(player_stream(seed, seat)))
        return player

    name = joining.name or (PurePath(agent.name).name if agent else "human")
    return client.play(seat_player, name=name, table=joining.table, token=joining.token)
