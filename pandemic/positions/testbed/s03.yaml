# The deal of seed 281474976715502: hpa won 10 of 100 games, of 21.5 turns on average.
format: 1
players:
- role: operations_expert
  hand: [Mexico City, Moscow]
- role: medic
  hand: [Madrid, Sydney]
- role: researcher
  hand: [Essen, St. Petersburg]
- role: scientist
  hand: [Kinshasa, Taipei]
epidemics: 4
cubes: {Paris: 1, St. Petersburg: 2, Washington: 1, Bogota: 3, Buenos Aires: 1, Mexico City: 3, Cairo: 3, Beijing: 2, Manila: 2}
infection_discard: [Paris, St. Petersburg, Washington, Bogota, Buenos Aires, Mexico City, Cairo, Beijing, Manila]
player_order: [Johannesburg, Cairo, Kolkata, Epidemic, Milan, Algiers, New York, Bogota, Khartoum, San Francisco, Paris, Montreal, Osaka, Riyadh, Tokyo, Chennai, Santiago, Mumbai, Seoul, Washington, Epidemic, Manila, Bangkok, Hong Kong, Atlanta, London, Buenos Aires, Epidemic, Karachi, Shanghai, Miami, Los Angeles, Baghdad, Tehran, Delhi, Beijing, Lima, Istanbul, Ho Chi Minh City, Chicago, Sao Paulo, Epidemic, Lagos, Jakarta]
infection_order: [Atlanta, Taipei, Milan, New York, Santiago, Kinshasa, Delhi, Sydney, Baghdad, Johannesburg, Karachi, Khartoum, San Francisco, Sao Paulo, Jakarta, Miami, Tokyo, Bangkok, Riyadh, Ho Chi Minh City, Montreal, Kolkata, Madrid, Essen, Lagos, Mumbai, Tehran, Seoul, Chicago, Hong Kong, Istanbul, Moscow, Lima, Los Angeles, Shanghai, Chennai, Algiers, London, Osaka]
