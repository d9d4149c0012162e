# Found by `pandemic tune heuristic_uct`. On 2,000 fresh deals: 25.5% wins against 15.2% wins for the starting
# point, +10.3 points (95% interval +8.1 to +12.6).
name: heuristic_uct
N: 1000
K: 3
exploration: 0.0407
weight: 0.6
constants:
  cure: 0.268
  cards: 0.113
  at_station: 0.0434
  near_station: 0.0214
  danger_scale: 19.5
  full_neighbour: 0.17
  spent_city: 0.0366
  cube: 0.169
variant: as_printed
