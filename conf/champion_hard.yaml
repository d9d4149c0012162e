# The champion in its four hardest settings.
defaults:
  - config
  - override agent: champion
  - _self_

games: 20
seed: 100_000
epidemics: 6
grid:
  union:
    - players: [4, 2]
    - {rules: rhea, roles: random}
    - rules.events: [[]]

scales:
  paper:
    games: 2000
  small:
    games: 1
