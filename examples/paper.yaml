# Two figures and a table for a paper, with no code: pandemic sweep examples/paper.yaml
players: 2
epidemics: 5
games: 200

grid:
  union:
    - agent: champion # every pair of roles
      agent.budget: 50
      roles: teams(2)
    - agent: champion # two searches with the same heuristic, and random roles
      agent.budget: [100, 300, 1000]
    - agent: heuristic_uct
      agent.heuristic: learned
      agent.N: [100, 300, 1000]

figures:
  role_pairs: {kind: heatmap, x: role_0, y: role_1, where: {agent.budget: 50}}
  cost: {x: cpu_seconds, y: won, hue: agent, where: {roles: random}}

tables:
  cost:
    rows: [agent, agent.budget, agent.N]
    values: [won, cures, cpu_seconds]
    where: {roles: random}
    caption: Two searches, each at three budgets
