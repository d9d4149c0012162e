# The cells that were also measured with Evan Neill's own program. analysis/reports/notes/uct.md compares them.
defaults:
  - config
  - override rules: uct
  - override agent: heuristic_uct
  - _self_

games: 2000
grid:
  zip:
    agent.K: [1, 3, 3]
    agent.N: [500, 1000, 1000]
    agent.weight: [1/2, 2/3, 2/3]
    agent.variant: [as_run, as_run, as_printed]
