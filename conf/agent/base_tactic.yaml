# As simple, but takes the shortest route, with flights on spare cards.
name: base_tactic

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
