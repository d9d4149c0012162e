"""`pandemic play`: a person at the terminal, with champions in the other seats."""

import secrets

from pandemic.agents.champion.agent import Champion
from pandemic.board import CARDS, EVENTS, FIRST_EVENT, mask, title_of
from pandemic.engine.loop import NOTE
from pandemic.errors import InputError
from pandemic.interface.actions import Action
from pandemic.interface.game import Game, State, new_game, record_of
from pandemic.interface.narration import ENDINGS, heading, play
from pandemic.kernels.native import single
from pandemic.server.person import Person, Quit, read_line
from sweeps.cli.hints import champion_at, in_words
from sweeps.cli.keys import PlayKeys
from sweeps.cli.words import read_keys
from sweeps.progress import say
from sweeps.running import compiling

_HINTS = 3


def main(words: list[str]) -> int:
    keys, game = read_keys(PlayKeys, words)
    setting, champion = champion_at(game)
    if keys.seat >= setting.players:
        raise InputError(f"seat is {keys.seat}, but the seats are 0 to {setting.players - 1}")
    seed = secrets.randbelow(10**6) if keys.seed is None else keys.seed
    try:
        with compiling.announced():
            _Sitting(new_game(setting, seed), keys.seat, champion).play_to_the_end()
    except Quit:
        say(f"You left the game. seed={seed} deals it again.")
        return 1
    print(f"seed={seed} deals this game again.")
    return 0


class _Sitting:
    def __init__(self, game: Game, seat: int, champion: Champion) -> None:
        self._game, self._seat, self._champion = game, seat, champion
        self._person = Person(seat, hint=self._hint)

    def play_to_the_end(self) -> None:
        state, turn = self._game.view(self._seat), None
        print(f"You are seat {self._seat}, the {title_of(state.players[self._seat].role)}.")
        self._person.start(0)
        print(f"\n{state}")
        while not state.over:
            if state.turn != turn:
                print(f"\n{heading(state)}")
                turn = state.turn
            for action in self._decide(self._game.state):
                if self._game.state.decider == self._seat != state.decider:
                    break  # a teammate's line cannot choose this person's discard
                steps = play(self._game, action, self._seat)
                for step in steps[action.kind == "continue" :]:
                    print(f"  {step.text}")
            state = self._game.view(self._seat)
        print(f"\n{state}\n\n{ENDINGS[str(state.outcome)]}")

    def _decide(self, state: State) -> tuple[Action, ...]:
        if state.decider != self._seat:
            return self._teammates_line(state)
        if state.waiting == "event" and not (self._person.planned or _is_worth_asking(state)):
            return (Action("continue"),)
        return (self._person.choose(state, single(NOTE)),)

    def _teammates_line(self, state: State) -> tuple[Action, ...]:
        """The person's event cards are played only with their leave."""
        own = state.players[self._seat]
        (line,) = self._champion.advise(state, 1)
        for action in line.actions:
            card = CARDS[FIRST_EVENT + EVENTS.index(action.kind)] if action.kind in EVENTS else None
            if card and card in (*own.hand, own.stored_event) and not _agrees(state.decider, action):
                held = (CARDS.index(card) for card in (*own.hand, own.stored_event) if card)
                return self._champion.advise(state, 1, shunned=mask(held))[0].actions
        return line.actions

    def _hint(self, state: State) -> None:
        print(*in_words(state, self._champion.advise(state, _HINTS)), sep="\n")


def _is_worth_asking(state: State) -> bool:
    """The rules allow an event before every card. A person is asked in an epidemic, and before infections."""
    record = record_of(state)[0]
    before_infections = record["draws_left"] == record["infections_done"] == 0
    return bool(before_infections or record["intensifying"])


def _agrees(seat: int, action: Action) -> bool:
    while True:
        answer = read_line(f"  seat {seat} would play your card: {action}. Allow it? [Y/n] ").casefold()
        if answer in ("quit", "exit"):
            raise Quit
        if answer in ("", "y", "yes", "n", "no"):
            return not answer.startswith("n")
