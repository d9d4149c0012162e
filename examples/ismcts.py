"""Information set MCTS (Cowling, Powley and Whitehouse, 2012), compiled by Numba.

pandemic sweep single rules=uct agent=examples/ismcts.py:Ismcts agent.N=100,1000 games=20
"""

import numpy as np
from numba import njit

from pandemic import make_heuristic

# A node stands for the actions that lead to it, whichever cards were drawn on the way.
NODE = np.dtype(
    [("parent", np.int32), ("action", np.int32), ("visits", int), ("offers", int), ("mean", float)]
)


@njit  # Take out both decorators to debug the search in Python.
def select(tree, parent, actions, optimism, doubt):
    """The child for an untried action if there is one, or else the best by UCB1. The tree is a hash table."""
    best, best_score, last = 0, -np.inf, len(tree) - 1
    start = np.random.randint(len(actions))  # So that a tie favours no action.
    for number in range(start - len(actions), start):
        action = actions[number]
        place = (parent * 40_503 + action + (action >> 12) * 7) & last
        node = tree[place]
        while node["visits"] and (node["parent"] != parent or node["action"] != action):
            place = (place + 257) & last
            node = tree[place]
        if not node["visits"]:
            node["parent"], node["action"] = parent, action
            return place
        node["offers"] += 1  # How often the action was legal takes the place of its parent's visits.
        score = node["mean"] + optimism[node["offers"]] * doubt[node["visits"]]
        if score > best_score:
            best, best_score = place, score
    return best


@njit
def search(state, heuristic, simulations, exploration):
    counts = np.maximum(np.arange(simulations + 1), 1)
    optimism, doubt = exploration * np.sqrt(np.log(counts)), 1 / np.sqrt(counts)  # The two parts of the bonus
    tree, path = np.zeros(2 ** int(np.log2(simulations) + 3), NODE), np.zeros(2048, np.int64)
    root = len(tree)  # It has no place in the table.
    for _ in range(simulations):
        game, place, depth = state.sample_future(np.random.randint(2**62)), root, 0
        while not game.over and (depth == 0 or tree[place]["visits"]):
            path[depth] = place = select(tree, place, game.legal_actions(), optimism, doubt)
            game.apply(tree[place]["action"])
            depth += 1
        value = 1.0 * game.won if game.over else heuristic(game.state)
        for step in range(depth):
            node = tree[path[step]]
            node["visits"] += 1
            node["mean"] += (value - node["mean"]) / node["visits"]
    children = tree[tree["parent"] == root]
    best = children[np.argmax(children["visits"] + children["mean"])]
    return best["action"], best["mean"], best["visits"]


class Ismcts:
    def __init__(self, N=1000, exploration=1.41, heuristic="preconditions+informed_loss"):
        self.N, self.exploration, self.heuristic = N, exploration, make_heuristic(heuristic)

    def choose(self, state, rng):
        return search(state, self.heuristic, self.N, self.exploration)
