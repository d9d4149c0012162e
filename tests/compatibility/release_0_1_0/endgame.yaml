players:
  - {role: Medic, hand: [Paris, Essen, London, Madrid]}
  - {role: Scientist, city: Tokyo}
active: 1
cubes: {Chicago: 2, Osaka: 1}
cured: [yellow, black, red]
infection_discard: [Chicago, Osaka]
player_order: [Lima, Cairo]
