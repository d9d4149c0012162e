# Found by `pandemic tune heuristic_uct`. On 5,000 fresh deals: 28.5% wins against 15.9% wins for the starting
# point, +12.6 points (95% interval +11.1 to +14.1).
defaults:
  - heuristic_uct
  - _self_

name: heuristic_uct
N: 1000
K: 2
exploration: 0.0304
weight: 0.612
constants:
  cure: 0.224
  cards: 0.108
  at_station: 0.0515
  near_station: 0.0203
  danger_scale: 21.1
  full_neighbour: 0.215
  spent_city: 0.161
  cube: 0.17
variant: as_printed
