# Found by `pandemic tune rhea`. On 2,000 fresh deals: 18.6% wins against 13.2% wins for the starting point,
# +5.4 points (95% interval +3.4 to +7.4).
name: rhea
heuristic: f_oA+f_cp
weight: 0.629
loss_factor: 0.994
horizon: 3
mutation: 1to0.5
max_stations: 5
station_gap: 3
