"""Users' agents and heuristics. Their code is read and checked anywhere, but runs only in a game."""
