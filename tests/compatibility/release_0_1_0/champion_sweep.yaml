rules: rhea
games: 2
executor: serial
out: champion_sweep
grid:
  union:
    - {agent: champion, agent.budget: 5000, epidemics: 6}
    - {agent: heuristic_uct, agent.N: 20, agent.heuristic: learned}
