"""A replay as one HTML file that needs nothing else. The templates' replay.js and map.js draw it."""

import math
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

from analysis.folder.writing import write_text
from analysis.render.labels import text
from analysis.render.pages import render
from analysis.replay.rebuilding import Replay
from pandemic.board import CITIES, CITY_COLOURS, COLOURS, NEIGHBOURS, members, title_of
from pandemic.interface.narration import ENDINGS, Step, story


def title(replay: Replay) -> str:
    parameters, names = replay.parameters, replay.setting.setup_names
    setup = names[replay.seed % len(names)]
    deal = f"seed {replay.seed}" + (f", set-up {setup}" if setup else "")
    players = ", ".join(_players(replay)) if parameters.get("team") else parameters["agent"]
    return text(f"{players} under {parameters['rules']} rules, {deal}")


def write_page(replay: Replay, path: Path) -> None:
    game, rules = replay.game(), replay.setting.rules
    steps = list(story(game, replay.actions, replay.values))
    ending = ENDINGS[str(game.state.outcome)]
    data = {
        "colours": COLOURS,
        "cities": CITY_COLOURS,
        "links": [
            (CITIES[a], CITIES[b]) for a in range(len(CITIES)) for b in members(NEIGHBOURS[a]) if a < b
        ],
        "roles": [title_of(player.role) for player in game.state.players],
        "players": _players(replay),
        "chainsSpread": rules.outbreak_chains != "stopped",
        "limits": {
            "outbreaks": rules.outbreak_limit,
            "cubes": rules.cube_limit,
            "epidemics": replay.setting.epidemics,
        },
        "frames": list(_frames([*steps, Step("end", ending, game.state)])),
    }
    parameters = {key: text("null" if value is None else value) for key, value in replay.parameters.items()}
    page = render(
        "replay.html",
        title=title(replay),
        ending=ending,
        remark=text(replay.remark),
        parameters={"cell": replay.cell} | parameters,
        data=data,
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    write_text(path, page)


def _players(replay: Replay) -> list[str]:
    """Who sits in each seat: an agent, or a server's client under its own name."""
    parameters, seats = replay.parameters, range(replay.setting.players)
    if not parameters.get("team"):
        return [text(parameters["agent"]) for _ in seats]
    agents = parameters["team"][1:-1].split(",")
    if len(agents) != len(seats):  # a file's name has a comma
        agents = ["agent" for _ in seats]
    return [text(parameters.get(f"team.{seat}.client", agents[seat])) for seat in seats]


def _frames(steps: list[Step]) -> Iterator[dict[str, Any]]:
    """For each step, what the page shows of it, less all that is as in the step before."""
    shown: dict[str, Any] = {}
    for before, step in pairwise([steps[0], *steps]):
        state, players = step.state, step.state.players
        if step.kind == "turn":  # a turn's last card already leaves the next turn's position
            turn, active = state.turn, state.active
        frame = {
            "kind": step.kind,
            "text": step.text,
            "city": step.city,
            "broken": step.outbreaks,
            "value": round(step.value, 4) if step.value is not None and math.isfinite(step.value) else None,
            "turn": turn,
            "active": active,
            "decider": before.state.decider,
            "actions": state.actions_left if state.turn == turn else 0,
            "pawns": [player.city for player in players],
            "hands": [player.hand for player in players],
            "stored": [player.stored_event for player in players],
            "stations": state.stations,
            "cured": state.cured,
            "eradicated": state.eradicated,
            "outbreaks": state.outbreaks,
            "epidemics": state.epidemics_drawn,
            "rate": state.infection_rate,
            "deck": sum(cards for cards, _ in state.piles),
            "discards": state.infection_discard,
            **dict.fromkeys(CITIES),  # each city's cubes, or None
            **state.cubes,
        }
        yield {key: value for key, value in frame.items() if key not in shown or shown[key] != value}
        shown = frame
