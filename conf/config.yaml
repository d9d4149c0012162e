# Every sweep builds on this file. Whatever no file sets keeps the default that the docs give.
defaults:
  - rules: official
  - agent: heuristic_uct
  - scale: default
