# Picks a kind of action at random, and then an action of that kind.
name: random
