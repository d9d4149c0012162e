name: heuristic_uct
