# Found by `pandemic tune rhea`. On 2,000 fresh deals: 17.7% wins against 13.7% wins for the starting point,
# +4.0 points (95% interval +2.0 to +6.1).
defaults:
  - rhea
  - _self_

name: rhea
heuristic: f_oA+f_cp
weight: 0.562
loss_factor: 0.829
horizon: 2
mutation: 1to0.5
max_stations: 4
station_gap: 2
