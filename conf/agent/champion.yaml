# The strongest agent: it searches whole turns with a value learned in self-play.
name: champion

# What values a position: `learned`, a `FILE.npz` from `pandemic train`, or any other heuristic (see `pandemic
# list heuristics`).
heuristic: learned

# The share of the first heuristic: `a+b` is weight * a + (1 - weight) * b (alpha in Neill's thesis).
weight: 0.6666666666666666

# What a finished game is worth. `plain` leaves that to the heuristic. With `w` a win is 1 and a loss is 0.
# With `p` a win is 1 and a loss is `loss_factor` times the heuristic's value. Inside the tree of `mcts` and
# `heuristic_uct`, `plain` acts as `w`.
wrapper: plain

# The share of its value that a lost game keeps with `wrapper=p` (C_p in Sfikas and Liapis).
loss_factor: 0.1

# Whether heuristics follow their authors' programs (`as_run`) or texts (`as_printed`). As run,
# `loss_proximity` ignores the cubes, `informed_loss` counts only `constants.full_city`, `f_oA` divides its
# bonus by 4, and a colour has one more cube in `f_ca`, `f_cm` and `f_cp`.
variant: as_run

# Values for the parameters of your own heuristic, each given as `params.NAME`.
params: {}

# About how many positions it values for a decision. Up to 2,000, it looks no further than the next card; the
# rest goes to playing its best lines on for some turns. With a learned value, three quarters of that rest
# count.
budget: 15000

# Whether it plays event cards. If false, it holds them but never plays them.
events: true

# Who it assumes to play the other seats: `self`, a built-in agent's name, or `unknown`, which it learns about
# from their moves. By default `unknown` beside other agents or people, and else `self`.
partners: null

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
