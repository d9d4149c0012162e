# The agent of Kallinteris, Misokalos and Orfanoudakis (2019). See docs/teams.md.
defaults:
  - config
  - override rules: utility
  - _self_

games: 200
grid:
  epidemics: [2, 3, 4, 5]
  union:
    - agent: baseline
    - agent: utility
      agent.disease_score: [static, dynamic]
      suggestions: true

scales:
  paper: # The report's three tables, and what its suggestions and its two flight rules are worth.
    games: 1000
    grid:
      union: &experiments
        - epidemics: [2, 3, 4, 5]
          union:
            - agent: baseline
            - agent: utility
              agent.disease_score: [static, dynamic]
              suggestions: [false, true]
            - agent: utility
              agent.flight_rule: loose
              suggestions: true
            - agent: stationary # The card-only bound.
              rules.cube_limit: [null]
              rules.outbreak_limit: [null]
        - agent: utility # Ten batches, for the spread between them.
          suggestions: true
          games: 10_000
        - agent: course_example
          epidemics: [2, 3, 4, 5]
          roles: [[medic, operations_expert, quarantine_specialist, scientist]] # The course's seat order.
  small: # Two games of each.
    grid:
      games: 2
      union: *experiments
