# Sfikas and Liapis, Playing Against the Board (2021). See docs/rhea.md.
defaults:
  - config
  - override rules: rhea
  - override agent: rhea
  - _self_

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
      union: &experiments
        - agent: hpa # Every gain is a ratio to its few wins on one set-up, and its games cost nothing.
          games: 10_000
        - agent.heuristic: # Figure 3: each evaluation, and each hopeful one with each fearful one.
            - choice(f_od, f_oA, f_ca, f_cm, f_cp, f_b)
            - choice(f_od+f_ca, f_od+f_cm, f_od+f_cp, f_od+f_b)
            - choice(f_oA+f_ca, f_oA+f_cm, f_oA+f_cp, f_oA+f_b)
          agent.wrapper: [plain, w, p]
          agent.mutation: 0.5
        - agent.mutation: [0, 0.5, 1, 0.5to0, 0.75to0.25, 1to0.5] # Table I.
        - agent.generations: [25, 50, 100, 200] # Table II.
          agent.repetitions: [1, 5, 10, 20, 40, 80]
        - agent.horizon: [1, 2, 3, 4, 5, 6, 10, 15] # Figure 4. The text names only 3 to 6, and 15.
          agent.repetitions: [10, 80]
        - agent: [hpa, rhea] # Figure 5.
          agent.horizon: 3
          agent.repetitions: 10
          fixed: {setups: random}
          roles: random
          players: [2, 3, 4]
          epidemics: [4, 5, 6]
          games: 10_000
        - fixed: {setups: testbed} # The headline on our own ten, also where `setups` names others.
          union: [{agent: hpa, games: 10_000}, {agent: rhea}]
  small: # A game of some cells of each figure and table.
    grid:
      games: 1
      union: *experiments
      exclude:
        - agent.wrapper: w
        - agent.heuristic: [f_od+f_ca, f_od+f_cm, f_od+f_cp, f_od+f_b]
        - agent.repetitions: [20, 40]
        - {agent.generations: [50, 200], agent.repetitions: 80}
        - agent.horizon: [2, 4, 6, 10]
        - {agent.horizon: 15, agent.repetitions: 80}
