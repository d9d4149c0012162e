# The agents of Voloudakis's thesis (2021), alone and in mixed teams. See docs/teams.md.
defaults:
  - config
  - override rules: teams
  - _self_

games: 200
grid:
  union:
    - players: [2, 3, 4]
      agent: [dummy, simple, base_tactic, dynamic, lookahead]
    - players: [2, 3, 4]
      agent: combined
      suggestions: true
    - team: [[montecarlo, combined]]
      suggestions: [false, true]
    - players: [2, 3, 4] # The card-only bound.
      agent: stationary
      rules.cube_limit: [null]
      rules.outbreak_limit: [null]

scales:
  paper: # The thesis's own counts, which are small: games=2000 tells more.
    games: 50
    grid:
      union: &experiments
        - players: [2, 3, 4] # Figures 4.1 to 4.6, and the agents that they leave out.
          epidemics: [4, 5, 6]
          union:
            - agent: [dummy, simple, base_tactic, dynamic, lookahead]
            - agent: combined
              suggestions: [false, true]
        - players: [2, 3, 4]
          agent: montecarlo
          suggestions: true
          games: 20
        - suggestions: true # Figures 4.7 to 4.9. The thesis has 5 games where Montecarlo plays.
          team:
            - teams(2, dynamic, lookahead, combined, montecarlo)
            - teams(3, dynamic, lookahead, combined, montecarlo)
            - teams(4, dynamic, lookahead, combined, montecarlo)
          games: 20
        - suggestions: [false, true] # Figure 4.10, which shows 3 deals.
          team:
            - [montecarlo, combined]
            - [montecarlo, montecarlo, combined]
            - [montecarlo, montecarlo, montecarlo, combined]
          games: 20
        - players: [2, 3, 4] # The card-only bound.
          agent: stationary
          rules.cube_limit: [null]
          rules.outbreak_limit: [null]
      exclude: # These are the games of `agent: montecarlo` again.
        - team:
            - [montecarlo, montecarlo]
            - [montecarlo, montecarlo, montecarlo]
            - [montecarlo, montecarlo, montecarlo, montecarlo]
  small: # A game of some cells of each figure.
    grid:
      games: 1
      union: *experiments
      exclude:
        - agent: [dummy, simple]
        - {players: 3, epidemics: [5, 6]}
        - team: ["teams(3, lookahead, combined, montecarlo)", "teams(4, lookahead, combined, montecarlo)"]
        - team: [[montecarlo, montecarlo]]
