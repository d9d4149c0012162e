format: 1
players:
  - role: contingency_planner
    city: Sao Paulo
    hand: [Paris, Essen, Airlift]
    stored_event: forecast
  - role: operations_expert
    hand: [Lima]
active: 1
turn: 5
actions_left: 3
stations: [Atlanta, Sao Paulo]
cubes:
  Paris: 2
  Miami: {yellow: 3, blue: 1}
cured: [red]
outbreaks: 2
epidemics: 5
epidemics_drawn: 1
quiet_night: true
operations_flight_used: true
player_discard: [Bangkok, Beijing, Osaka, Seoul, Tokyo, Cairo, Delhi, Lagos, Milan]
player_removed: [Resilient Population]
piles: [{cards: 2, epidemics: 0}, {cards: 10}, {cards: 10}, {cards: 10}, {cards: 10}]
player_order: [Madrid, London]
infection_discard: [Paris]
infection_removed: [Chicago]
infection_stacks: [[Miami, Moscow]]
infection_order: [Moscow, Miami]
