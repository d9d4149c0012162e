# Evan Neill's thesis on MCTS and heuristic-guided UCT (2020). See docs/agents.md.
defaults:
  - config
  - override rules: uct
  - override agent: heuristic_uct
  - _self_

games: 100
grid:
  union:
    - agent: random
    - agent: [mcts, heuristic_uct]
      agent.K: [1, 3]
      agent.N: 500

scales:
  paper: # The list of experiments in appendix B.1, as they were run.
    grid:
      union: &experiments
        - agent: random # Figure 9.
          games: 100_000
        - agent: mcts # Tables 1 to 4.
          union:
            - agent.heuristic: [win_loss, subgoals, preconditions]
              agent.selection: ucb1
              agent.K: [1, 3]
              agent.N: [10_000, 50_000]
            - agent.heuristic: win_loss
              agent.N: 50_000
            - agent.heuristic: [subgoals, preconditions]
              agent.N: 10_000 # Labelled 50,000.
        - agent.K: [1, 3] # Tables 1 to 3, 5 and 6.
          agent.N: [10_000, 50_000]
          union:
            - agent.heuristic: [preconditions, loss_proximity]
            - agent.heuristic: preconditions+loss_proximity
              agent.weight: 1/2
        - agent.N: 50_000
          union:
            - agent.heuristic: informed_loss
            - agent.weight: [1/2, 3/4]
        - agent.N: [500, 1000, 2000, 5000, 10_000, 20_000, 50_000, 100_000, 250_000] # Figure 10, table 7.
        - agent.K: [5, 10, 20]
          agent.N: [50_000, 100_000]
        - agent.K: 1 # Table 8.
          agent.N: 500
          union:
            - agent: mcts
              agent.rollout: [greedy, random]
            - agent.weight: [1/2, 2/3]
        - agent.K: [1, 3, 5, 10, 20] # Not in the thesis: whether K matters, on enough games to tell.
          agent.N: 2000
          games: 1000
  small: # A game of some cells of each figure and table.
    grid:
      games: 1
      union: *experiments
      exclude:
        - agent.N: [20_000, 100_000, 250_000]
        - {agent.N: 50_000, agent.K: [1, 5, 10, 20]}
        - {agent.N: 50_000, agent.weight: [1/2, 3/4]}
        - {agent.N: 50_000, agent.heuristic: [subgoals, preconditions, loss_proximity, informed_loss]}
        - {agent.N: 50_000, agent.selection: ucb1}
        - {agent.N: 10_000, agent.K: 1}
        - {agent.N: 10_000, agent.heuristic: subgoals}
