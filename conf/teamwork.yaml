# The benchmark of teamwork: every pair of our agents, and the champion beside each of them.
# `pandemic teamwork agent=NAME` gives any agent the same scores.
defaults:
  - config
  - _self_

games: 100
epidemics: 5
roles: random
grid:
  union:
    # No training has seen the last five of these, which are the strangers.
    - team: >-
        teams(2, dummy, baseline, course_example, hpa, dynamic, {name: heuristic_uct, N: 200}, {name: mcts, N: 200},
        {name: rhea, generations: 20}, utility, {name: montecarlo, N: 100})
    # The champion beside each of them. `self` is its play with no model of a partner.
    - team.0.partners: [self, unknown]
      team:
        - [champion, dummy]
        - [champion, baseline]
        - [champion, course_example]
        - [champion, hpa]
        - [champion, dynamic]
        - [champion, &uct {name: heuristic_uct, N: 200}]
        - [champion, &mcts {name: mcts, N: 200}]
        - [champion, &rhea {name: rhea, generations: 20}]
        - [champion, utility]
        - [champion, &montecarlo {name: montecarlo, N: 100}]
        - [champion, champion]
    - team:
        - [{name: champion, partners: dummy}, dummy]
        - [{name: champion, partners: baseline}, baseline]
        - [{name: champion, partners: course_example}, course_example]
        - [{name: champion, partners: hpa}, hpa]
        - [{name: champion, partners: dynamic}, dynamic]
    # Two champions that each have to learn who the other is.
    - agent.partners: unknown
      team: [[champion, champion]]
    # One champion among three partners.
    - team.0.partners: [self, unknown]
      team:
        - [champion, dummy, dummy, dummy]
        - [champion, baseline, baseline, baseline]
        - [champion, course_example, course_example, course_example]
        - [champion, hpa, hpa, hpa]
        - [champion, dynamic, dynamic, dynamic]
        - [champion, *uct, *uct, *uct]
        - [champion, *mcts, *mcts, *mcts]
        - [champion, *rhea, *rhea, *rhea]
        - [champion, utility, utility, utility]
        - [champion, *montecarlo, *montecarlo, *montecarlo]
        - [champion, champion, champion, champion]
    - team:
        - [{name: champion, partners: dummy}, dummy, dummy, dummy]
        - [{name: champion, partners: baseline}, baseline, baseline, baseline]
        - [{name: champion, partners: course_example}, course_example, course_example, course_example]
        - [{name: champion, partners: hpa}, hpa, hpa, hpa]
        - [{name: champion, partners: dynamic}, dynamic, dynamic, dynamic]

scales:
  paper:
    games: 1000
  small:
    games: 1
