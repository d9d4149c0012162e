# A search that takes about a minute: pandemic tune examples/search.yaml
rules: uct
agent: heuristic_uct
agent.N: 300

budget: 4000 # Games for the race.
games: 1000 # Fresh deals on which the winner then meets the starting point.

space:
  agent.K: {int: [1, 10], log: true}
  agent.exploration: {float: [0.01, 3], log: true}
  agent.heuristic: {choice: [preconditions, preconditions+informed_loss]}
  agent.weight: {float: [0.3, 1], when: {agent.heuristic: preconditions+informed_loss}}
