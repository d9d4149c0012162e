# Tree search over the actions of one turn, with random rollouts.
name: montecarlo

# Points that a position gets for each cured disease.
cured: 150.0

# Further points for each eradicated disease.
eradicated: 10.0

# Points for each research station.
station: 4.0

# Points for each uncured disease, times the square of the best hand's share of a cure.
best_hand: 30.0

# Points for each card of an uncured colour in a hand, up to the number that a cure takes.
card: 4.0

# Points lost for each city with 3 cubes of a colour.
full_city: 6.0

# Further points lost for each such city that lies beside another.
chain: 3.0

# Points lost for each colour, times u + u^2, where u is the share of its 24 cubes on the board.
cubes: 30.0

# Points lost for each drive to the nearest station, if the player holds the cards for a cure.
station_distance: 3.0

# Points lost for each drive to the nearest city with the most cubes, if the player holds no cure.
cube_distance: 0.5

# Points for each city at or beside the Quarantine Specialist: times 1, 3 or 6 for 1, 2 or 3 cubes.
guard: 0.5

# Each time it follows a teammate's suggestion, that teammate's later plans get this many more points.
# `combined` also rewards the tactic that it chose in this way. Trust ends with each game, whereas the
# thesis's lasts over many.
trust_step: 0.1

# How many simulations it runs for each action. The thesis runs until its tree is exhausted.
N: 500

# How much the search favours actions that it has seldom tried: UCB1's constant, in points.
exploration: 20.0

# Whether a rollout runs to the end of the `game`, as in the thesis's algorithm 7, or to the end of the
# `turn`, as its section 3.4.7 can be read.
rollout: game

# Whether its plans may take shuttle flights. The thesis's table of features says that they do, and its
# results say that they were left out.
shuttle_flights: true
