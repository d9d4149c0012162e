defaults:
  - rules: uct
games: 2
trace: true
executor: serial
out: sweep
grid:
  union:
    - {agent: "eager.py:Eager", agent.patience: 0.2}
    - {agent: heuristic_uct, agent.N: 20, agent.heuristic: "wary.py:wary", agent.params.danger: 0.02}
    - {agent: champion, agent.budget: 100, agent.heuristic: weights_1.npz}
    - {agent: random, rules: official, setups: scenario_1.yaml}
