"""An agent in plain Python: it tries out random turns, and begins the best one.

pandemic sweep single rules=uct agent=examples/agent.py:BestOfTurns agent.tries=5,20 games=20
"""

from heuristic import careful  # the file beside this one, which travels with it


class BestOfTurns:
    def __init__(self, tries: int = 20):
        self.tries = tries

    def choose(self, state, rng):
        value, action = max(self.try_turn(state.copy(), rng) for _ in range(self.tries))
        return action, value  # the value is optional, and trace=true stores it

    def try_turn(self, state, rng):
        """Plays until a card must be drawn. To look beyond that, play on in `state.sample_future(rng)`."""
        played = []
        while actions := state.legal_actions():
            kind = rng.choice(sorted({action.kind for action in actions}))
            played.append(rng.choice([action for action in actions if action.kind == kind]))
            state.apply(played[-1])
        return 1.0 if state.won else careful(state), played[0]
