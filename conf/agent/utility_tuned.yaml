# Found by `pandemic tune utility`. On 2,000 fresh deals: 29.3% wins against 28.5% wins for the starting
# point, +0.9 points (95% interval -0.1 to +1.8).
defaults:
  - utility
  - _self_

name: utility
outbreak: 467.0
cube: 14.24
fade: 0.271
later: 0.131
chain: 0.136
horizon: 4
shortage: 1330.0
quarantine: 40.7
near_cure: 8.93
favour: 294.0
station_link: 3.31
station_card: 110.6
flight_rule: strict
