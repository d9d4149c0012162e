# The champion's results. With scale=paper it plays those in analysis/reports/notes/league.md.
defaults:
  - config
  - override agent: champion
  - _self_

games: 100
grid:
  agent.budget: [2000]
  epidemics: [4, 5, 6]

scales:
  paper:
    games: 1000
    trace: true # For examples/calibration.py.
    grid:
      union:
        - rules: uct
        - {rules: rhea, roles: random}
        - epidemics: [4, 5, 6]
        # Budgets, and what each part is worth.
        - epidemics: 6
          union:
            - agent.budget: [100, 500, 2000]
            - {agent.budget: 60_000, games: 200}
            - {agent.budget: 2000, agent.events: false}
            - {agent.budget: 2000, agent.heuristic: preconditions+informed_loss}
        - games: 200
          rules: rhea
          roles: random
          union:
            - {agent: heuristic_uct, agent.heuristic: [preconditions+informed_loss, learned]}
            - {agent: rhea, agent.heuristic: [f_oA+f_cp, learned], agent.horizon: [1, 3]}
            - {agent.budget: 2000, agent.heuristic: [preconditions+informed_loss, learned]}
        # Beside the best agent of each report.
        - games: 200
          union:
            - {rules: uct, agent: heuristic_uct, agent.K: 5, agent.N: 100_000}
            - rules: rhea
              roles: random
              players: [2, 3, 4]
              union:
                - agent: champion
                - {agent: rhea, agent.mutation: 0.5}
                - {agent: rhea, agent.horizon: 3, agent.repetitions: 10}
            - rules: teams
              players: [2, 3, 4]
              union: [{agent: champion}, {agent: combined, suggestions: true}]
            - rules: utility
              union: [{agent: champion}, {agent: utility, suggestions: true}]
