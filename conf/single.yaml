# One cell, to be shaped by overrides: pandemic sweep single rules=uct agent.N=1000 games=200
defaults:
  - config
  - _self_

games: 100
