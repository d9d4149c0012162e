# One cell, to be shaped by overrides: pandemic sweep single rules=uct agent.N=1000 games=200
games: 100
