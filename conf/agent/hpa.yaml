# A scripted agent with fixed priorities. It is the baseline for rhea.
name: hpa

# Whether it follows the authors' program (`as_run`) or their papers (`as_printed`). They differ in details of
# curing, sharing, discarding, the Medic and the Operations Expert.
variant: as_run

# It plans a station only while there are fewer than this. The default is from the authors' program; the 2020
# paper says 5, and the 2021 paper 6.
max_stations: 6

# The fewest drives from a planned station to any other. The default is from the authors' program; the 2020
# paper says 4, and the 2021 paper 1.
station_gap: 3
