"""The heuristic `learned`: a network that gives a position's chance to be won, and how it is fitted."""
