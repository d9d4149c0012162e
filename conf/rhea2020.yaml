# Sfikas and Liapis, Collaborative Agent Gameplay in the Pandemic Board Game (2020). See docs/rhea.md.
defaults:
  - rules: rhea
  - agent: rhea

setups: testbed
games: 100
grid:
  agent: [hpa, rhea]
  agent.mutation: 1
  reshuffle: [nothing, seats, decks, both]

scales:
  paper:
    games: 1000
    grid:
      agent.mutation: 1
      union:
        # Figure 4: each evaluation, and each hopeful one averaged with each fearful one.
        - agent: rhea
          agent.heuristic:
            - choice(f_od, f_oA, f_ca, f_cm, f_cp, f_b)
            - choice(f_od+f_ca, f_od+f_cm, f_od+f_cp, f_od+f_b)
            - choice(f_oA+f_ca, f_oA+f_cm, f_oA+f_cp, f_oA+f_b)
          agent.wrapper: [plain, w, p]
        # Figures 5 to 9: the baseline and the best agent, with more and more left to chance.
        - agent: [hpa, rhea]
          reshuffle: [nothing, seats, decks, both]
        # Figure 10.
        - agent: [hpa, rhea]
          reshuffle: all
          players: [2, 3, 4]
          epidemics: [4, 5, 6]
