# Heuristic UCT as in Evan Neill's thesis (2020).
defaults:
  - config
  - override rules: uct
  - override agent: heuristic_uct
  - _self_

games: 100
grid:
  agent.heuristic: [preconditions, preconditions+informed_loss]
  zip:
    agent.K: [1, 3, 3, 3]
    agent.N: [500, 500, 2000, 10_000]

scales:
  paper: # The 31 cells of this agent in the thesis's list of experiments. The sweep `uct` has the whole list.
    grid:
      union:
        - agent.heuristic: [preconditions, loss_proximity]
          agent.K: [1, 3]
          agent.N: [10_000, 50_000]
        - agent.heuristic: preconditions+loss_proximity
          agent.weight: 1/2
          agent.K: [1, 3]
          agent.N: [10_000, 50_000]
        - agent.heuristic: informed_loss
          agent.K: 3
          agent.N: 50_000
        - agent.heuristic: preconditions+informed_loss
          agent.weight: [1/2, 3/4]
          agent.K: 3
          agent.N: 50_000
        - agent.heuristic: preconditions+informed_loss
          agent.weight: 2/3
          union:
            - agent.K: 1
              agent.N: 500
            - agent.K: 3
              agent.N: [500, 1000, 2000, 5000, 10_000, 20_000, 50_000, 100_000, 250_000]
            - agent.K: [5, 10, 20]
              agent.N: [50_000, 100_000]
