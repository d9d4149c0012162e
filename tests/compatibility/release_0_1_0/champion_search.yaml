rules: rhea
agent: {name: champion, budget: 100, heuristic: learned}
objective: turns
budget: 200
games: 2
executor: serial
out: champion_search
space:
  agent.budget: {int: [1, 200]}
