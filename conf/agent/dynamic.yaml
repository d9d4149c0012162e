# As base_tactic, but first sees to a shortage of cubes or a threat of outbreaks.
name: dynamic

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
