# @package _global_
# The utility agent's weights, tuned on harder games: at four epidemics the cards decide most of its losses.
defaults:
  - /config
  - override /rules: utility
  - override /agent: utility
  - _self_

budget: 30_000
games: 2000
grid:
  epidemics: [5, 6]

space:
  agent.outbreak: {float: [50, 3000], log: true}
  agent.cube: {float: [2, 200], log: true}
  agent.fade: {float: [0, 1]}
  agent.later: {float: [0.01, 1], log: true}
  agent.chain: {float: [0.05, 3], log: true}
  agent.horizon: {int: [1, 12], log: true}
  agent.shortage: {float: [200, 20_000], log: true}
  agent.quarantine: {float: [1, 200], log: true}
  agent.near_cure: {float: [1, 300], log: true}
  agent.favour: {float: [50, 5000], log: true}
  agent.station_link: {float: [0.5, 40], log: true}
  agent.station_card: {float: [10, 400], log: true}
  agent.flight_rule: {choice: [strict, loose]}
  agent.unlikely: {float: [0.005, 0.5], log: true, when: {agent.flight_rule: loose}}
