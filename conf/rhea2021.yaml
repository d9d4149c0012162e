# Sfikas and Liapis, Playing Against the Board (2021). See docs/rhea.md.
defaults:
  - rules: rhea
  - agent: rhea

setups: testbed
games: 100
grid:
  union:
    - agent: hpa
    - agent.generations: [25, 100]
      agent.repetitions: [1, 5, 10]
    - agent.mutation: [0, 0.5, 1]

scales:
  paper:
    games: 1000
    grid:
      union:
        - agent: hpa
        # Figure 3: each evaluation, and each hopeful one averaged with each fearful one.
        - agent.heuristic:
            - choice(f_od, f_oA, f_ca, f_cm, f_cp, f_b)
            - choice(f_od+f_ca, f_od+f_cm, f_od+f_cp, f_od+f_b)
            - choice(f_oA+f_ca, f_oA+f_cm, f_oA+f_cp, f_oA+f_b)
          agent.wrapper: [plain, w, p]
          agent.mutation: 0.5
        # Table I.
        - agent.mutation: [0, 0.5, 1, 0.5to0, 0.75to0.25, 1to0.5]
        # Table II.
        - agent.generations: [25, 50, 100, 200]
          agent.repetitions: [1, 5, 10, 20, 40, 80]
        # Figure 4.
        - agent.horizon: range(1, 16)
          agent.repetitions: [10, 80]
        # Figure 5, for which the paper played 10,000 games a cell.
        - agent: [hpa, rhea]
          agent.horizon: 3
          agent.repetitions: 10
          setups: random
          roles: random
          players: [2, 3, 4]
          epidemics: [4, 5, 6]
