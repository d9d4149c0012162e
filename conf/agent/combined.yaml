# Plans the turn by four tactics, and plays the best plan or suggestion.
name: combined

# It builds only while there are fewer stations than this, unless it needs one for a cure.
stations: 6

# The fewest drives from a new station to any other, unless it needs one for a cure.
station_spacing: 3

# The most drives that it makes to reach a site for a station.
station_detour: 1

# A card is spare, and may be spent, if another player is this many cards nearer to its cure. It is also spare
# if its colour is cured, in surplus, or complete in another hand.
spare_gap: 3

# The Quarantine Specialist goes to the area (a city and its neighbours) with the highest score. Cities with
# 1, 2 and 3 cubes score 1, 3 and 6, and each drive to get there costs this much.
area_discount: 1.0

# How many actions a flight must save to be worth a spare card.
flight_saving: 1

# How many neighbours a city needs to be a site for a station.
station_links: 4

# It turns to treating a colour when more than this share of its cubes is on the board. `lookahead` also
# counts the cubes that it expects.
cube_threshold: 0.7

# It goes to treat the nearest city with 3 cubes when the threat is above this. The threat is (outbreaks +
# cities with 3 cubes + those of them beside another) / the outbreak limit.
outbreak_threshold: 0.5

# How many turns ahead it estimates infections and epidemics.
horizon: 4

# It goes to treat a city whose risk is above this. The risk is the city's expected outbreaks, divided by the
# number of outbreaks that would lose the game from here.
risk_threshold: 0.02

# How much less a far city counts: its risk is divided by 1 + risk_discount * actions to get there.
risk_discount: 0.5

# How much an infection of a city with 2 cubes counts, where that of a city with 3 counts 1.
fade: 0.3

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
