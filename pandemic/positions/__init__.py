"""From a config or a file to the position that a game starts from."""
