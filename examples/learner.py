"""A small neural network in NumPy learns to copy the champion's moves, and then plays as an agent.

pandemic sweep single rules=uct agent=champion agent.budget=100 seed=1000000 games=15000 out=teacher
python examples/learner.py teacher weights.npz
pandemic sweep single rules=uct agent=random,examples/learner.py:Learner agent.weights=weights.npz games=1000

The champion's games have seeds of their own, so the learner is tested on deals that it has never seen.
"""

import sys
from functools import cache
from pathlib import Path

import numpy as np
from scipy.special import softmax

import analysis
from pandemic.envs import ACTIONS, action_mask, observe

HIDDEN, BATCH, EPOCHS, LEARNING_RATE = 256, 512, 2, 0.004
GAMES_AT_ONCE = 1000  # their observations take 350 MB


def forward(net, observations):
    """The hidden layer, and a score for each action that the network knows."""
    hidden = np.maximum(0, observations @ net["w1"] + net["b1"])
    return hidden, hidden @ net["w2"] + net["b2"]


class Learner:
    def __init__(self, weights: Path):
        self.net = load(weights)

    def choose(self, state, rng):
        scores = np.full(len(ACTIONS), -np.inf)
        scores[self.net["known"]] = forward(self.net, observe(state) - self.net["mean"])[1]
        legal = np.flatnonzero(action_mask(state))
        return ACTIONS[legal[scores[legal].argmax()]]


@cache  # each game has a new Learner
def load(weights):
    return dict(np.load(weights))


def batches(folder, games, known, rng):
    """One epoch of observations, masks and the champion's choices, with a column for each known action."""
    games = games.sample(frac=1, random_state=rng)
    for first in range(0, len(games), GAMES_AT_ONCE):
        arrays = analysis.training_arrays(folder, games[first : first + GAMES_AT_ONCE])
        masks, choices = arrays.masks[:, known], np.searchsorted(known, arrays.actions)
        for rows in np.array_split(rng.permutation(len(choices)), 1 + len(choices) // BATCH):
            yield arrays.observations[rows], masks[rows].toarray(), choices[rows]


def gradients(net, observations, masks, choices):
    """Those of the cross-entropy loss, and how often the network's best action is the champion's."""
    hidden, scores = forward(net, observations)
    errors = softmax(np.where(masks, scores, -np.inf), axis=1)
    agreement = np.mean(errors.argmax(axis=1) == choices)
    errors[np.arange(len(choices)), choices] -= 1
    back = errors @ net["w2"].T * (hidden > 0)
    slopes = {"w1": observations.T @ back, "b1": back.sum(0), "w2": hidden.T @ errors, "b2": errors.sum(0)}
    return slopes, agreement


def train(folder, weights):
    rng = np.random.default_rng(0)
    games = analysis.load(folder).sort_values(["cell", "seed"])
    played = np.concatenate(games["actions"].tolist())
    known = np.flatnonzero(np.isin(ACTIONS, played))  # most actions never occur, and need no weights
    mean = analysis.training_arrays(folder, games[:100]).observations.mean(axis=0)  # inputs are centred
    shapes = {"w1": (len(mean), HIDDEN), "b1": HIDDEN, "w2": (HIDDEN, len(known)), "b2": len(known)}
    net = {name: 0.03 * rng.standard_normal(shape, np.float32) for name, shape in shapes.items()}
    squares, seen = dict.fromkeys(net, 1.0), 0
    for epoch in range(EPOCHS):
        agreements = []
        for observations, masks, choices in batches(folder, games, known, rng):
            slopes, agreement = gradients(net, observations - mean, masks, choices)
            rate = LEARNING_RATE * (1 - seen / (EPOCHS * len(played)))  # falls to 0
            for name, slope in slopes.items():  # RMSprop
                squares[name] = 0.99 * squares[name] + 0.01 * slope**2
                net[name] -= rate * slope / (np.sqrt(squares[name]) + 0.01)
            seen += len(choices)
            agreements.append(agreement)
        print(f"epoch {epoch + 1}: the same move as the champion in {np.mean(agreements):.1%} of decisions")
    np.savez(weights, known=known, mean=mean, **net)


if __name__ == "__main__":
    train(*sys.argv[1:])
