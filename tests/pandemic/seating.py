"""Asks one agent about a position, for tests."""

from pandemic import Action
from pandemic.agents.catalogue import build_agent
from pandemic.engine.loop import NOTE, player_stream
from pandemic.kernels.native import single
from pandemic.matches.referee import view_for_suggesting
from pandemic.positions.setting import Setting


def seated(name, **parameters):
    player = build_agent({"name": name, **parameters}, "agent").player(Setting.from_config({}))
    player.start(player_stream(0, 0))
    return player


def decide(player, game):
    note = single(NOTE)
    return str(Action(player.choose(game.state, note))), note[0]


def turn(player, game, advice=None):
    """The rest of the turn as the player plays it on a copy of the game, given these suggestions by seat."""
    game, played = game.copy(), []
    player.hear({seat: list(map(Action, actions)) for seat, actions in (advice or {}).items()})
    for _ in range(game.state.actions_left):
        action = Action(player.choose(game.state, single(NOTE)))
        game.apply(action)
        played.append(str(action))
    return played


def suggestion(player, game, seat):
    return [str(Action(action)) for action in player.suggest(view_for_suggesting(game, seat), seat)]
