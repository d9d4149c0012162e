# Scores every sequence of the turn's actions, and plays the best.
name: utility

# How a treatment is scored. `static` uses `static_1` to `static_3`, as the report's static agent does.
# `dynamic` takes the threat before it less the threat after it, where the threat is the sum of the terms of
# `cube`, `outbreak` and `shortage`.
disease_score: dynamic

# Which cards are spare, and may pay for a flight. `strict` (the authors') allows a colour that is cured, in
# surplus, or complete in another visible hand. `loose` also allows one that is `unlikely`.
flight_rule: strict

# Points for a flight on a spare card (the authors'). It considers no flight on another card.
flight: 5.0

# Points for building a station while there are at most 3 (the authors'). It never builds within 2 drives of a
# station, in Santiago, or with a card of the uncured colour that it holds most of.
few_stations: 50.0

# Points for building 6 or more drives from every station (the authors').
far_station: 60.0

# Further points for the 7th drive and for the 8th, which gives the authors' range of 60 to 100.
farther_station: 20.0

# Points lost for building while there are more than 4 stations. The authors give both 40 and 60.
many_stations: 50.0

# The Operations Expert's points for building are multiplied by this (the authors').
expert: 4.0

# Points for suggesting a station within 3 drives of itself, when it holds the cards for a cure and has no
# station that near (the authors').
favour: 1000.0

# How fast it learns a teammate's tendency t to fly, build or treat (the authors'). Each suggestion moves t up
# or down by (1 - t) * tendency_step.
tendency_step: 0.2

# Points for discovering a cure.
cure: 100000.0

# With `flight_rule=loose`, a colour is spare if it lacks two cards or more, and the chance to draw them is
# below this.
unlikely: 0.05

# Points for each neighbour of the city where it builds.
station_link: 5.0

# Points lost for building with a card that is not spare.
station_card: 60.0

# With `disease_score=static`, points for removing the only cube that a city has left.
static_1: 30.0

# With `disease_score=static`, points for removing a city's second cube.
static_2: 90.0

# With `disease_score=static`, points for removing a city's third cube.
static_3: 300.0

# How many turns ahead it estimates infections and epidemics.
horizon: 4

# The threat of each cube in the city.
cube: 20.0

# The threat of an outbreak in the city. It is multiplied by the chance (see `fade`), the spread (see `link`)
# and the urgency (see `urgency`).
outbreak: 400.0

# An outbreak's chance is (later + i) * fade^(3 - cubes) + e. Here i is the city's expected infections, and e
# its chance of an epidemic, or 0 if it has no cube.
fade: 0.35

# What is added to a city's expected infections, for those that come after the horizon.
later: 0.15

# What each neighbour with 3 cubes adds to an outbreak's spread.
chain: 0.5

# An outbreak's spread is 1 + link * neighbours + chain * neighbours with 3 cubes.
link: 0.1

# An outbreak's threat is multiplied by 1 + urgency * outbreaks so far / the outbreak limit.
urgency: 1.0

# The threat that a colour runs out is shortage * (m / (m + 1))^(cubes in the supply + 1), where m is the
# number of new cubes that it expects.
shortage: 3000.0

# Points for each city that the Quarantine Specialist guards at the end of the turn, times its expected
# infections * (1 + cubes^2).
quarantine: 20.0

# Points lost for each drive to a station at the end of the turn, for each cure in hand. A cure that lacks one
# card counts by the chance to draw it in this turn.
near_cure: 10.0

# Further points lost for such a cure if every station is more than 3 drives away. They are divided by the
# square of the turns that the player has left.
last_cure: 2000.0
