"""The champion in play: it chooses a line of actions for the turn, and follows it while all goes to plan."""

from dataclasses import dataclass, fields, replace
from typing import Annotated, Any, NamedTuple, NewType

import numpy as np

from pandemic.agents.agent import Agent, CompiledPlayer, Player
from pandemic.agents.built_in import AGENTS, agent_class
from pandemic.agents.champion.agenda import AGENDA, Agenda, spell_out, without_search
from pandemic.agents.champion.chances import CALIBRATION, SELF, UNKNOWN, Calibration, calibration, chance_of
from pandemic.agents.champion.impressions import (
    IMPRESSIONS,
    SCRIPTED,
    are_all_careful,
    brief,
    first_impressions,
    learn_from,
)
from pandemic.agents.champion.lookahead import (
    CHOICE,
    EFFORT,
    GREEDY,
    Candidate,
    Choice,
    list_candidates,
    ranked,
    run_race,
)
from pandemic.agents.champion.models import assume_champions
from pandemic.agents.champion.options import by_rule
from pandemic.agents.champion.suggestions import add_suggestion, suggest_turn
from pandemic.agents.champion.turn import TURN, new_turn, position_key, value_with_new_guesses
from pandemic.agents.common.turns import NO_ACTION
from pandemic.agents.heuristics.catalogue import BESIDE_PARTNERS, LEARNED, load_weights, version_of_weights
from pandemic.agents.heuristics.evaluation import EVALUATION, Evaluation
from pandemic.agents.heuristics.parameters import Evaluating
from pandemic.agents.heuristics.terms import Heuristic
from pandemic.agents.learned.partner_inputs import PARTNERS
from pandemic.agents.learned.weights import Weights
from pandemic.board import ALL_EVENTS
from pandemic.engine.loop import Note, chooser, watcher
from pandemic.engine.menu import Menu
from pandemic.engine.position import Position
from pandemic.engine.suggestions import SUGGESTIONS, Plan, suggester
from pandemic.errors import InputError
from pandemic.interface.actions import Action
from pandemic.interface.game import State, record_of
from pandemic.kernels.jit import inlined, kernel
from pandemic.kernels.native import Array, Record, address, on_stack, record, record_at, single
from pandemic.kernels.rng import RNG, Rng, stream
from pandemic.positions.setting import Setting
from pandemic.schema.params import Between, choose

# A network is slow, so a search with one leaves out this share of the budget above GREEDY.
_SPARED = 0.25

# The version of how it plays beside partners whose kind it must learn.
_IMPRESSIONS_VERSION = 2

# A way to value positions, and to turn those values into chances.
_VALUING = record(evaluation=EVALUATION, calibration=CALIBRATION)
_Valuing = NewType("_Valuing", Record)
_BRAIN = record(
    alone=_VALUING,  # For a team of champions.
    beside=_VALUING,  # For other partners.
    effort=EFFORT,
    agenda=AGENDA,
    suggestions=SUGGESTIONS,
    has_partners=bool,
    has_two_weights=bool,  # Whether `alone` has weights of its own.
    impressions=IMPRESSIONS,
    turn=np.int64,  # The address of a TURN.
    partners=np.int64,  # The address of the PARTNERS that `beside` reads.
)
_Brain = NewType("_Brain", Record)


def _partners(word: str, key: str) -> str:
    name = choose(key, word, (SELF, UNKNOWN, *AGENTS))
    return SELF if name == Champion.name else name


class _Memory(NamedTuple):
    """What a brain holds the addresses of."""

    turn: Array
    partners: Array
    models: list[object]


@dataclass(frozen=True)
class Advice:
    actions: tuple[Action, ...]  # up to the next card
    chance: float | None  # as `Champion.states_chances` says; None where the champion decides by rule


@dataclass(frozen=True)
class Champion(Evaluating):
    """The strongest agent: it searches whole turns with a value learned in self-play.

    It is this project's own, and plays every preset, role and event. Its value for a decision is the chance
    to win from there on, with the partners that it assumes.
    """

    heuristic: Heuristic = LEARNED
    """What values a position: `learned`, a `FILE.npz` from `pandemic train`, or any other heuristic (see
    `pandemic list heuristics`)."""
    budget: Annotated[int, Between(1, 10**8)] = 15_000
    """About how many positions it values for a decision. Up to 2,000, it looks no further than the next card;
    the rest goes to playing its best lines on for some turns. With a learned value, three quarters of that
    rest count."""
    events: bool = True
    """Whether it plays event cards. If false, it holds them but never plays them."""
    partners: Annotated[str, _partners] | None = None
    """Who it assumes to play the other seats: `self`, a built-in agent's name, or `unknown`, which it learns
    about from their moves. By default `unknown` beside other agents or people, and else `self`."""

    name = "champion"
    version = 2
    suggestions_version = 2

    @property
    def has_partners(self) -> bool:
        """Tell whether it assumes that the other seats play differently from itself."""
        return self.partners not in (None, SELF)

    @property
    def one_per_seat(self) -> bool:  # type: ignore[override]
        return self.has_partners

    @property
    def states_chances(self) -> bool:
        """Tell whether its values are chances to win, with the partners that it assumes.

        With other weights or heuristics, or without the events that the value counts on, they only rank
        the lines.
        """
        return self.heuristic == LEARNED and self.events

    def player(self, setting: Setting) -> Player:
        brain, memory = self._brain(1, 0)
        return ChampionPlayer(brain, memory, watches=self.has_partners)

    def alone(self) -> "Champion":
        """Return the champion with the same parameters that assumes itself in every seat."""
        return replace(self, partners=SELF) if self.has_partners else self

    def in_team(self, *, is_mixed: bool) -> Agent:
        return self if self.partners else replace(self, partners=UNKNOWN if is_mixed else SELF)

    def identity(self) -> Any:
        """Return what stands for it in a cell id. `self` is left out, since stored cells played that way."""
        name, changes = super().identity()
        return [name, {key: value for key, value in changes.items() if (key, value) != ("partners", SELF)}]

    def learned_weights(self) -> Weights:
        return load_weights(BESIDE_PARTNERS if self.has_partners else LEARNED)

    def cheapened(self) -> Agent:
        return replace(self, budget=min(self.budget, 100))

    def capped(self) -> Agent:
        if self == self.cheapened():
            return self
        parameters = {field.name: getattr(self, field.name) for field in fields(self)}
        return replace(_Scoring(**parameters), budget=min(self.budget, 15_000))

    def versions(self) -> dict[str, int]:
        """Return the versions of its parts. Version 2 changed only the games that use a network."""
        versions = super().versions() | {f"agent.{self.name}": self.version if self._has_network() else 1}
        if self.has_partners:  # It plays these agents in its head, and judges moves by the weights `learned`.
            for name in (*SCRIPTED, *([] if self.partners == UNKNOWN else [str(self.partners)])):
                versions |= agent_class(name)().versions()
            versions[LEARNED] = version_of_weights(LEARNED)
            if self.partners not in SCRIPTED:
                versions[f"agent.{self.name}.impressions"] = _IMPRESSIONS_VERSION
            if LEARNED in self._terms():
                versions[f"{LEARNED}.{BESIDE_PARTNERS}"] = version_of_weights(BESIDE_PARTNERS)
        return versions

    def advise(self, state: State, lines: int, shunned: int = 0) -> list[Advice]:
        """Return up to `lines` lines of play, best first, that play none of the `shunned` event cards."""
        if state.over:
            raise InputError("the game is over, so there is nothing to advise")
        (brain, _memory), agendas = self._brain(lines, shunned), np.zeros(lines, AGENDA)
        return [
            Advice(tuple(map(Action, actions[:length])), None if np.isnan(chance) else float(chance))
            for length, actions, _, chance in agendas[: _advise(brain, record_of(state), agendas)]
        ]

    def _has_network(self) -> bool:
        """Tell whether the heuristic is a learned network, with the shipped weights or a user's."""
        return LEARNED in self._terms() or bool(self._weights_files())

    def _brain(self, lines: int, shunned: int) -> tuple[Array, _Memory]:
        """Build the compiled player's brain, and the memory whose addresses the brain holds."""
        turn, partners = new_turn(shunned if self.events else ALL_EVENTS), single(PARTNERS)
        spared = int(_SPARED * max(self.budget - GREEDY, 0)) if self._has_network() else 0
        brain = single(
            _BRAIN,
            alone=_valuing(self.alone(), None),
            effort=single(EFFORT, budget=self.budget - spared, lines=lines),
            turn=address(turn),
            partners=address(partners),
            has_partners=self.has_partners,
            has_two_weights=self.heuristic == LEARNED,
        )
        models: list[object] = []
        if self.has_partners:
            named = None if self.partners == UNKNOWN else agent_class(str(self.partners))()
            brain["impressions"], models = first_impressions(named)
            brain["beside"] = _valuing(self, partners)
        return brain, _Memory(turn, partners, models)


def _valuing(champion: Champion, partners: Array | None) -> Array:
    chances = calibration(champion.budget, regressions=champion.states_chances, partners=champion.partners)
    return single(_VALUING, evaluation=champion.evaluation(champion.heuristic, partners), calibration=chances)


class ChampionPlayer(CompiledPlayer):
    def __init__(self, brain: Array, memory: _Memory, *, watches: bool) -> None:
        super().__init__(_choose, brain, memory, suggest=_suggest, watch=_watch if watches else None)
        self.partners = memory.partners  # What it believed of them in its latest search.


class _Scoring(Champion):
    """The champion for a fingerprint, which hashes its values. No new fit of the regressions changes them."""

    states_chances = False


@chooser(_BRAIN)
def _choose(brain: _Brain, state: Position, menu: Menu, rng: Rng, note: Note) -> int:
    """Return the next action of the planned line, and search for a new one if this position is not on it."""
    action = without_search(brain.agenda, state, menu)
    if action != NO_ACTION:
        return action
    choice = on_stack(CHOICE)
    valuing = _briefed(brain, state.decider, state.players)
    _rank_lines(brain, valuing.evaluation, state, rng, choice)
    _adopt(state, valuing.calibration, ranked(choice, 0), brain.agenda)
    if brain.has_partners and not record_at(brain.partners, PARTNERS, 0).are_present:
        brain.agenda.chance = _chance_beside(brain, ranked(choice, 0).end, rng)
    note.value = brain.agenda.chance
    return brain.agenda.actions[0]


@kernel
def _chance_beside(brain: _Brain, end: Position, rng: Rng) -> float:
    """Return the chance after a line by the value for partners, since careful ones may be no champions."""
    turn, partners = record_at(brain.turn, TURN, 0), record_at(brain.partners, PARTNERS, 0)
    partners.are_present = True
    value = value_with_new_guesses(turn, brain.beside.evaluation, end, rng)
    partners.are_present = False
    return chance_of(value, end, brain.beside.calibration)


@watcher(_BRAIN)
def _watch(brain: _Brain, view: Position, action: int) -> int:
    learn_from(brain.impressions, view, action)
    return 0


@suggester(_BRAIN)
def _suggest(brain: _Brain, view: Position, seat: int, rng: Rng, plan: Plan) -> int:
    """Suggest the turn that suits the team best, among those that a champion would think of."""
    turn, judging = record_at(brain.turn, TURN, 0), _briefed(brain, seat, view.players).evaluation
    suggest_turn(turn, brain.alone.evaluation, judging, view, brain.effort, rng, plan)
    return 0


@kernel
def _advise(brains: Array, states: Array, agendas: Array) -> int:
    """Search a position, write its best lines into `agendas`, and return how many were written."""
    brain, state, choice, rng = brains[0], states[0], on_stack(CHOICE), on_stack(RNG)
    if by_rule(state) != NO_ACTION:
        agendas[0].length, agendas[0].actions[0], agendas[0].chance = 1, by_rule(state), np.nan
        return 1
    rng.position = stream(position_key(state), 0)
    valuing = _briefed(brain, state.decider, state.players)
    _rank_lines(brain, valuing.evaluation, state, rng, choice)
    for rank in range(min(len(agendas), choice.count)):
        _adopt(state, valuing.calibration, ranked(choice, rank), agendas[rank])
    return min(len(agendas), choice.count)


@inlined
def _briefed(brain: _Brain, seat: int, players: int) -> _Valuing:
    """Tell the value and the search what the champion in this seat believes, and return how it values.

    Beside unknown but careful players it plays as it does alone, since those weights know good play best.
    """
    if not brain.has_partners:
        return brain.alone
    partners, models = record_at(brain.partners, PARTNERS, 0), record_at(brain.turn, TURN, 0).models
    brief(brain.impressions, seat, players, partners, models)
    may_trust = brain.has_two_weights and models.are_guessed
    if not (may_trust and are_all_careful(brain.impressions, seat, players)):
        return brain.beside
    partners.are_present = False
    assume_champions(models)
    return brain.alone


@kernel
def _rank_lines(brain: _Brain, evaluation: Evaluation, state: Position, rng: Rng, choice: Choice) -> None:
    """Fill `choice` with the best lines from this position, best first, racing them if the budget allows."""
    turn = record_at(brain.turn, TURN, 0)
    list_candidates(turn, evaluation, state, brain.effort, rng, choice)
    for plan in brain.suggestions.plans:
        if plan.length:
            add_suggestion(turn, evaluation, state, plan, choice)
            plan.length = 0
    turn.guesses.count = 0  # A sampled future has its own.
    if brain.effort.budget > GREEDY and choice.count > 1:
        run_race(turn, evaluation, brain.effort, rng, choice)


@inlined
def _adopt(root: Position, calibration: Calibration, candidate: Candidate, agenda: Agenda) -> None:
    """Fill `agenda` with the candidate's decisions and its chance."""
    spell_out(root, candidate.line, agenda)
    agenda.chance = chance_of(candidate.score, candidate.end, calibration)
