# @package _global_
# Starts from the agent of Sfikas and Liapis, and keeps its 100 generations of 5 repetitions. Deals are random.
defaults:
  - /config
  - override /rules: rhea
  - override /agent: rhea
  - _self_

budget: 8000
games: 2000

space:
  agent.heuristic: {choice: [f_oA+f_cp, f_oA+f_cm, f_oA+f_b]}
  agent.weight: {float: [0.3, 1]}
  agent.loss_factor: {float: [0, 1]}
  agent.horizon: {int: [1, 7]}
  agent.mutation: {choice: [1to0.5, 0.5, 0.5to0]}
  agent.max_stations: {int: [1, 6]}
  agent.station_gap: {int: [1, 6]}
