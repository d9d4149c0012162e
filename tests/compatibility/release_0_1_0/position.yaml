epidemics: 5
epidemics_drawn: 1
outbreaks: 1
active: 0
players:
  - {role: Dispatcher, city: Paris, hand: [Miami, Cairo, Chennai, Airlift]}
  - {role: Scientist, city: Bogota, hand: [Lima, Santiago, Khartoum, London]}
  - {role: Medic, city: Hong Kong, hand: [Madrid, Baghdad, Moscow]}
stations: [Atlanta, Hong Kong]
cubes: {Essen: 3, Milan: 2, Paris: 1, Lagos: 3, Kinshasa: 1, Sao Paulo: 1, Khartoum: 1, Tehran: 2, Osaka: 2, Taipei: 1}
player_discard: [Hong Kong, Chicago, Kolkata]
infection_discard: [Lagos, Milan, Osaka, Taipei]
infection_stacks: # What the epidemic put back on top, and has not come again.
  - [Essen, Paris, Tehran, Manila, Bangkok, Bogota, Jakarta, Mumbai, New York]
