"""What the champion believes of its partners, and how it learns from the moves that it sees.

It holds a chance for each kind of player that a seat may be, and updates them by Bayes's rule. Five kinds
are scripted agents, which are asked what they would have played. A careful player seldom gives much away, by
the learned value. The last kind is any other player. It also counts each seat's habits, which tell the
value about players of no known kind.
"""

from functools import cache
from typing import NewType, cast

import numpy as np

from pandemic.agents.agent import Agent, CompiledPlayer, any_setting
from pandemic.agents.built_in import agent_class
from pandemic.agents.champion.models import MODEL, SEARCHING, Models, play_one
from pandemic.agents.heuristics.evaluation import EVALUATION, evaluate, set_term
from pandemic.agents.learned.partner_inputs import HABITS, KINDS, TEAM_MEAN, WHOLE, Partners
from pandemic.agents.learned.weights import shipped_weights
from pandemic.board import MAX_PLAYERS
from pandemic.engine import codes
from pandemic.engine.deal import DEAL, sample_future
from pandemic.engine.legal import fill_menu
from pandemic.engine.loop import NOTE, PLAYER, ask, seat_player
from pandemic.engine.menu import MENU, Menu, offers
from pandemic.engine.position import AN_ACTION, POSITION, Position
from pandemic.kernels.jit import inlined, kernel
from pandemic.kernels.native import Array, Record, address, copy_into, on_stack, record, record_at, single
from pandemic.kernels.rng import RNG, random_word, stream

# Weights are trained on the meaning and the order of these kinds and habits, so they never change.
SCRIPTED = ("dummy", "baseline", "course_example", "hpa", "dynamic")
_CAREFUL, _OTHER = len(SCRIPTED), len(SCRIPTED) + 1
_PRIOR = np.array([0.1] * len(SCRIPTED) + [0.2, 0.3])
_UNNAMED = -1
_STAND_IN = SCRIPTED.index("dynamic")  # It plays the turns of any other player in the deeper search.

# The first habits are shares of a seat's actions. The last three say whether it ever does something.
_SEEN, _SEEN_LONG, _GIVEN_AWAY, _SLIPS, _TREATS, _FLIES, _LIKE_BASELINE, _LIKE_HPA, _LIKE_DYNAMIC = range(9)
_SHARES, _BUILDS, _PLAYS_EVENTS = range(9, HABITS)
_LIKENED = (SCRIPTED.index("baseline"), SCRIPTED.index("hpa"), SCRIPTED.index("dynamic"))
_FIRST_ACTIONS, _MANY_ACTIONS = 4, 24  # After so many, `_SEEN` and `_SEEN_LONG` are a half.

# The likelihood of an action. A scripted agent is asked several times, since some break ties by chance.
_TRIES = 4
_IF_ALWAYS, _IF_NEVER = 0.9, 0.03
_SLIP = 0.2  # An action that loses so much in log-odds.
# For a careful player and for any other. Both are likelier to play what the scripted agents agree on.
_IF_SOUND, _IF_A_SLIP, _IF_OTHER, _IF_OBVIOUS = 0.32, 0.015, 0.22, 2.8
_DOUBT = 0.002  # After each action this share of the belief goes back to the prior, so no kind is ruled out.
_LEAST_CHANCE = 0.03  # The value is not told of less, which saves time.

# A seat is taken for a champion while its actions lose less than this on average, in log-odds. A champion's
# lose about 0.01, and a scripted agent's about 0.1.
_TRUSTED_LOSS = 0.04
_PER_LOSS = 2  # The scale of the habit `_GIVEN_AWAY`.

_IMPRESSION = record(kinds=(np.float64, KINDS), actions=np.int64, habits=(np.float64, HABITS))
_Impression = NewType("_Impression", Record)
IMPRESSIONS = record(
    seats=(_IMPRESSION, MAX_PLAYERS),
    kinds=(MODEL, KINDS),
    named_kind=np.int64,  # The kind of every partner, or _UNNAMED if the kinds must be learned.
    named=MODEL,  # The player of every partner, if it is known.
    alone=EVALUATION,  # The value by which moves are judged.
)
Impressions = NewType("Impressions", Record)


def first_impressions(named: Agent | None) -> tuple[Array, list[object]]:
    """Return the beliefs before a game's first move, and the players whose addresses they hold.

    `named` is the built-in agent that plays all the other seats, if that is known.
    """
    models, players = zip(*(model_of(agent) for agent in _scripted_agents()), strict=True)
    impressions = single(IMPRESSIONS, named_kind=_UNNAMED)
    set_term(impressions["alone"], "first", *shipped_weights().compiled())
    stand_in = single(MODEL, player=models[_STAND_IN]["player"], is_stand_in=True)
    impressions["kinds"] = np.concatenate([*models, single(MODEL, player=SEARCHING), stand_in])
    impressions["seats"]["kinds"] = _PRIOR
    if named is None:
        return impressions, list(players)
    impressions["named"], player = model_of(named)
    if is_a_kind(named):
        impressions["named_kind"] = kind = _scripted_agents().index(named)
        impressions["seats"]["kinds"] = np.arange(KINDS) == kind
    return impressions, [*players, player]


def is_a_kind(agent: Agent) -> bool:
    """Tell whether the value knows this agent by name."""
    return agent in _scripted_agents()


@cache
def _scripted_agents() -> list[Agent]:
    return [agent_class(name)() for name in SCRIPTED]


def model_of(agent: Agent) -> tuple[Array, CompiledPlayer]:
    """Return the MODEL of a compiled agent, and the player whose address it holds."""
    player = cast(CompiledPlayer, agent.player(any_setting()))
    return single(MODEL, player=address(player.packed), is_quick=agent.is_scripted), player


@kernel
def learn_from(impressions: Impressions, view: Position, action: int) -> None:
    """Update the beliefs about the seat that chose this action."""
    own, kind = impressions.seats[view.decider], codes.kind_of(action)
    own.habits[_PLAYS_EVENTS] += codes.AIRLIFT <= kind < codes.DISCARD
    if view.waiting != AN_ACTION or kind >= codes.AIRLIFT:
        return
    own.habits[_SHARES] += kind == codes.GIVE or kind == codes.TAKE
    own.habits[_BUILDS] += kind == codes.BUILD
    own.habits[_FLIES] += 2 * (kind == codes.DIRECT_FLIGHT or kind == codes.CHARTER_FLIGHT)
    own.habits[_TREATS] += kind == codes.TREAT
    own.actions += 1
    world, deal, menu, rng = on_stack(POSITION), on_stack(DEAL), on_stack(MENU), on_stack(RNG)
    copy_into(world, view)
    rng.position = stream(view.unseen, own.actions)
    if view.hidden_cards.any():
        sample_future(world, deal, rng)
    fill_menu(world, menu)
    if offers(menu, action):  # It may need a card that the guess at a hidden hand lacks.
        _compare_with_kinds(impressions, own, world, menu, action, random_word(rng))


@kernel
def _compare_with_kinds(
    impressions: Impressions, own: _Impression, state: Position, menu: Menu, action: int, word: np.uint64
) -> None:
    """Weigh each kind by how likely it was to play this action, and count the habits that this shows."""
    evidence, note = on_stack(_IMPRESSION), on_stack(NOTE)
    likelihoods, obvious = evidence.kinds, 1.0
    for kind in range(len(SCRIPTED)):
        player, share = record_at(impressions.kinds[kind].player, PLAYER, 0), 0.0
        for number in range(_TRIES):
            seat_player(player, stream(word, number))
            share += (ask(player, state, menu, note) == action) / _TRIES
        likelihoods[kind] = _IF_NEVER + (_IF_ALWAYS - _IF_NEVER) * np.sqrt(share)
        obvious += (_IF_OBVIOUS - 1) * share / len(SCRIPTED)
        for number in range(len(_LIKENED)):
            own.habits[_LIKE_BASELINE + number] += share * (kind == _LIKENED[number])
    loss = _given_away(impressions, state, action)
    likelihoods[_CAREFUL] = obvious * (_IF_A_SLIP if loss > _SLIP else _IF_SOUND)
    likelihoods[_OTHER] = obvious * _IF_OTHER
    own.habits[_SLIPS] += loss > _SLIP
    own.habits[_GIVEN_AWAY] += _PER_LOSS * min(max(loss, -0.25), 1.0)
    if impressions.named_kind == _UNNAMED:
        total = 0.0
        for kind in range(KINDS):
            own.kinds[kind] *= likelihoods[kind]
            total += own.kinds[kind]
        for kind in range(KINDS):
            own.kinds[kind] = (1 - _DOUBT) * own.kinds[kind] / total + _DOUBT * _PRIOR[kind]


@inlined
def _given_away(impressions: Impressions, state: Position, action: int) -> float:
    """Return about how far an action lowers the log-odds that a team of champions would win."""
    later = on_stack(POSITION)
    copy_into(later, state)
    play_one(later, action)
    before, after = evaluate(impressions.alone, state), evaluate(impressions.alone, later)
    return 2 * (before - after) / (before * (1 - before) + after * (1 - after) + 1e-4)


@inlined
def are_all_careful(impressions: Impressions, own_seat: int, players: int) -> bool:
    """Tell whether every other seat has played about as well as a champion so far, and like no script.

    It goes by the sum of a seat's losses, in which the value's errors within a turn cancel out. Single slips
    would be poor evidence, since one in 14 of a champion's own actions looks like one.
    """
    are_careful = True
    for seat in range(players):
        own = impressions.seats[seat]
        is_unscripted = own.kinds[_CAREFUL] + own.kinds[_OTHER] > 0.5
        loses_little = own.habits[_GIVEN_AWAY] < _PER_LOSS * _TRUSTED_LOSS * own.actions
        are_careful &= seat == own_seat or (is_unscripted and loses_little)
    return are_careful


@kernel
def brief(impressions: Impressions, own_seat: int, players: int, partners: Partners, models: Models) -> None:
    """Pass the beliefs about the other seats on to the value's `partners` and the search's `models`."""
    partners.are_present, partners.own_seat = True, own_seat
    models.are_guessed = impressions.named.player == SEARCHING
    mean = on_stack(_IMPRESSION)
    mean.kinds[:], mean.habits[:] = 0.0, 0.0
    for seat in range(players):
        own = impressions.seats[seat]
        copy_into(models.seats[seat], impressions.kinds[_CAREFUL] if seat == own_seat else impressions.named)
        for kind in range(KINDS):
            copy_into(models.kinds[kind], impressions.kinds[kind])
            models.chances[seat, kind] = 1.0 * (kind == _CAREFUL) if seat == own_seat else own.kinds[kind]
            partners.kinds[seat, kind] = _as_amount(own.kinds[kind], _LEAST_CHANCE)
            mean.kinds[kind] += own.kinds[kind] * (seat != own_seat) / (players - 1)
        for habit in range(HABITS):
            partners.habits[seat, habit] = _as_amount(_strength(own, habit), 0.0)
            mean.habits[habit] += _strength(own, habit) * (seat != own_seat) / (players - 1)
    for kind in range(KINDS):
        partners.kinds[TEAM_MEAN, kind] = _as_amount(mean.kinds[kind], _LEAST_CHANCE)
    for habit in range(HABITS):
        partners.habits[TEAM_MEAN, habit] = _as_amount(mean.habits[habit], 0.0)


@inlined
def _strength(own: _Impression, habit: int) -> float:
    """Return how strongly a seat has shown a habit. It is 0 before the seat's first move."""
    if habit <= _SEEN_LONG:
        return own.actions / (own.actions + (_FIRST_ACTIONS if habit == _SEEN else _MANY_ACTIONS))
    if habit >= _SHARES:
        return own.habits[habit] / (own.habits[habit] + 1)
    return own.habits[habit] / (own.actions + _FIRST_ACTIONS)


@inlined
def _as_amount(share: float, least: float) -> int:
    return int(min(share, 1.0) * WHOLE + 0.5) if share > least else 0
