"""Information set MCTS (Cowling, Powley and Whitehouse, 2012), compiled by Numba.

pandemic sweep single rules=uct agent=examples/ismcts.py:Ismcts agent.N=100,1000 games=20
"""

import numpy as np
from numba import njit

from pandemic import make_heuristic

# A node stands for the actions that lead to it, whichever cards were drawn on the way.
NODE = np.dtype([("key", int), ("visits", int), ("offers", int), ("mean", float)])


@njit(inline="always")  # Take out the three decorators to debug the search in Python.
def find(tree, parent, action):
    """The tree is a hash table. Gives the place of a node's child, or an empty one for it, and its key."""
    key, place = (parent << 20) + action + 1, (parent * 40_503 + action % 251) & (len(tree) - 1)
    while tree[place]["key"] != key and tree[place]["key"] != 0:
        place = (place + 257) & (len(tree) - 1)
    return place, key


@njit(inline="always")
def select(tree, parent, actions, optimism, doubt):
    """An untried action if there is one, or else the best by UCB1."""
    best, best_score, start = actions[0], -np.inf, np.random.randint(len(actions))
    for number in range(start - len(actions), start):  # From a random one, so that ties favour none.
        node = tree[find(tree, parent, actions[number])[0]]
        if node["visits"] == 0:
            return actions[number]
        node["offers"] += 1  # How often the action was legal takes the place of its parent's visits.
        score = node["mean"] + optimism[node["offers"]] * doubt[node["visits"]]
        if score > best_score:
            best, best_score = actions[number], score
    return best


@njit
def search(state, heuristic, simulations, exploration):
    counts = np.maximum(np.arange(simulations + 1), 1)
    optimism, doubt = exploration * np.sqrt(np.log(counts)), 1 / np.sqrt(counts)  # The two parts of the bonus
    tree, path = np.zeros(2 ** int(np.log2(simulations) + 2), NODE), np.zeros(2048, np.int64)
    root = len(tree)  # It has no place in the table.
    for _ in range(simulations):
        game, place, depth = state.sample_future(np.random.randint(2**62)), root, 0
        while not game.over and (depth == 0 or tree[place]["visits"] > 0):
            action = select(tree, place, game.legal_actions(), optimism, doubt)
            place, key = find(tree, place, action)
            tree[place]["key"], path[depth] = key, place
            game.apply(action)
            depth += 1
        value = 1.0 * game.won if game.over else heuristic(game.state)
        for step in range(depth):
            node = tree[path[step]]
            node["visits"] += 1
            node["mean"] += (value - node["mean"]) / node["visits"]
    actions = state.legal_actions()
    children = tree[np.array([find(tree, root, action)[0] for action in actions])]
    best = np.argmax(children["visits"] + children["mean"])
    return actions[best], children[best]["mean"], children[best]["visits"]


class Ismcts:
    def __init__(self, N=1000, exploration=0.1, heuristic="preconditions+informed_loss"):
        self.N, self.exploration, self.heuristic = N, exploration, make_heuristic(heuristic)

    def choose(self, state, rng):
        return search(state, self.heuristic, self.N, self.exploration)
