# @package _global_
# Starts from the setting of Evan Neill's thesis (2020), at 1,000 simulations a decision.
# The ranges are the good part of a wider search, so the seeds are ones that no earlier search has seen.
defaults:
  - /config
  - override /rules: uct
  - override /agent: heuristic_uct
  - _self_

agent: {N: 1000}
budget: 50_000
search_seed: 2
seed: 4000
games: 5000

space:
  agent.K: {int: [2, 8], log: true}
  agent.exploration: {float: [0.01, 0.3], log: true}
  agent.weight: {float: [0.35, 0.8]}
  agent.constants.cure: {float: [0.15, 0.35]}
  agent.constants.cards: {float: [0.05, 0.18]}
  agent.constants.at_station: {float: [0, 0.08]}
  agent.constants.near_station: {float: [0, 0.05]}
  agent.constants.danger_scale: {float: [8, 40], log: true}
  agent.variant: {choice: [as_run, as_printed]}
  # As run, only full cities count.
  agent.constants.full_neighbour: {float: [0, 0.4], when: {agent.variant: as_printed}}
  agent.constants.spent_city: {float: [0, 0.5], when: {agent.variant: as_printed}}
  agent.constants.cube: {float: [0.05, 0.35], when: {agent.variant: as_printed}}
