# Rolling-horizon evolution: evolves a plan for the next few turns.
name: rhea

# Whether its policies and heuristics follow the authors' programs (`as_run`) or their texts (`as_printed`).
# See `hpa` for the policies, and `heuristic_uct` for the heuristics.
variant: as_run

# It plans a station only while there are fewer than this. The default is from the authors' program; the 2020
# paper says 5, and the 2021 paper 6.
max_stations: 6

# The fewest drives from a planned station to any other. The default is from the authors' program; the 2020
# paper says 4, and the 2021 paper 1.
station_gap: 3

# What values the position where a plan ends: a name from `pandemic list heuristics`, your own
# `file.py:function`, or two of them as `a+b`. By default `f_oA+f_cp`, or `f_oA+f_cm` with
# `variant=as_printed`.
heuristic: null

# The share of the first heuristic: `a+b` is weight * a + (1 - weight) * b (alpha in Neill's thesis).
weight: 0.5

# What a finished game is worth. `plain` leaves that to the heuristic. With `w` a win is 1 and a loss is 0.
# With `p` a win is 1 and a loss is `loss_factor` times the heuristic's value. Inside the tree of `mcts` and
# `heuristic_uct`, `plain` acts as `w`.
wrapper: p

# The share of its value that a lost game keeps with `wrapper=p` (C_p in Sfikas and Liapis).
loss_factor: 0.1

# Values for the parameters of your own heuristic, each given as `params.NAME`.
params: {}

# How many mutated copies it tries for each plan. A copy replaces the plan if its value is higher.
generations: 100

# A plan's value is its mean over this many shuffles of the hidden cards.
repetitions: 5

# How many turns a plan covers, this one included.
horizon: 5

# The chance that each turn of a plan is mutated. Give one rate, as `0.5`, or the rates of the first and the
# last generation, as `1to0.5`.
mutation: 1to0.5

constants:
  # What each cure is worth in `subgoals` and `preconditions`.
  cure: 0.25

  # In `preconditions`, an uncured disease is worth this times the best hand's share of a cure.
  cards: 0.15

  # What `preconditions` adds when the player with the cards for a cure is at a station.
  at_station: 0.05

  # What `preconditions` adds when that player is one drive from a station.
  near_station: 0.025

  # How many outbreaks bring `loss_proximity` down to 0.
  outbreak_scale: 8.0

  # How many cubes of one colour bring `loss_proximity` down to 0. Only with `variant=as_printed`.
  cube_scale: 25.0

  # The danger that `informed_loss` counts for a city with 3 cubes of a colour.
  full_city: 1.0

  # What `informed_loss` adds for each neighbour that has 3 cubes too. Only with `variant=as_printed`.
  full_neighbour: 0.5

  # What `informed_loss` counts instead if the city's infection card is discarded and no epidemic is left.
  # Only with `variant=as_printed`; as run, it has none.
  spent_city: 0.5

  # What `informed_loss` counts for each cube in a city with 1 or 2. Only with `variant=as_printed`.
  cube: 0.25

  # How much danger brings `informed_loss` down to 0: its value is 1 - danger / danger_scale.
  danger_scale: 12.0
