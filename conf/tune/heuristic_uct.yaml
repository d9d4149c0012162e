# Starts from the setting of Evan Neill's thesis (2020), at 1,000 simulations a decision.
defaults:
  - rules: uct
  - agent: heuristic_uct

agent.N: 1000
budget: 20_000
games: 2000

space:
  agent.K: {int: [1, 30], log: true}
  agent.exploration: {float: [0.01, 3], log: true}
  agent.weight: {float: [0.3, 1]}
  # A cure stays at 0.25: weight already sets the scale of the first heuristic.
  agent.constants.cards: {float: [0.02, 0.25]}
  agent.constants.at_station: {float: [0, 0.1]}
  agent.constants.near_station: {float: [0, 0.1]}
  agent.constants.danger_scale: {float: [6, 60], log: true}
  agent.variant: {choice: [as_run, as_printed]}
  # As run, only full cities count.
  agent.constants.full_neighbour: {float: [0, 1], when: {agent.variant: as_printed}}
  agent.constants.spent_city: {float: [0, 1], when: {agent.variant: as_printed}}
  agent.constants.cube: {float: [0, 0.5], when: {agent.variant: as_printed}}
