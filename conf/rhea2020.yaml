# Sfikas and Liapis, Collaborative Agent Gameplay in the Pandemic Board Game (2020). See docs/rhea.md.
defaults:
  - config
  - override rules: rhea
  - override agent: rhea
  - _self_

setups: testbed
games: 100
grid:
  agent: [hpa, rhea]
  agent.mutation: 0.5
  reshuffle: [nothing, seats, decks, both]

scales:
  paper:
    games: 1000
    grid:
      union: &experiments
        # The text mutates every turn, but the 2021 paper prints the same results for a rate of 50%.
        - agent.mutation: 0.5
          union:
            - agent.heuristic: # Figure 4: each evaluation, and each hopeful one with each fearful one.
                - choice(f_od, f_oA, f_ca, f_cm, f_cp, f_b)
                - choice(f_od+f_ca, f_od+f_cm, f_od+f_cp, f_od+f_b)
                - choice(f_oA+f_ca, f_oA+f_cm, f_oA+f_cp, f_oA+f_b)
              agent.wrapper: [plain, w, p]
            - agent: [hpa, rhea] # Figures 5 to 9: more and more is left to chance.
              reshuffle: [nothing, seats, decks, both]
            - agent: [hpa, rhea] # Figure 10.
              reshuffle: all
              players: [2, 3, 4]
              epidemics: [4, 5, 6]
            - fixed: {setups: testbed} # The headline on our own ten, also where `setups` names others.
              union: [{agent: hpa, games: 10_000}, {agent: rhea}]
        - agent.mutation: 1
        - agent: hpa # Every gain is a ratio to its few wins on one set-up, and its games cost nothing.
          reshuffle: [nothing, seats, decks, both]
          games: 10_000
  small: # A game of some cells of each figure.
    grid:
      games: 1
      union: *experiments
      exclude:
        - agent.wrapper: w
        - agent.heuristic: [f_od+f_ca, f_od+f_cm, f_od+f_cp, f_od+f_b]
