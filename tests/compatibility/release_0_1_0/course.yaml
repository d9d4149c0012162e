# The course of training_1, which stopped after its first round.
start: weights_1.npz
stages:
  - {rounds: 2, width: 2, tables: [{games: 10, rules: uct}]}
