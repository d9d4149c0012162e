# The deal of seed 281474976712043: hpa won 25 of 100 games, of 19.8 turns on average.
format: 1
players:
- role: operations_expert
  hand: [Bogota, Osaka]
- role: medic
  hand: [Los Angeles, Baghdad]
- role: researcher
  hand: [Kinshasa, Jakarta]
- role: scientist
  hand: [Mexico City, Cairo]
epidemics: 4
cubes: {Atlanta: 2, Essen: 1, San Francisco: 1, Washington: 1, Miami: 3, Kolkata: 3, Mumbai: 2, Riyadh: 2, Tokyo: 3}
infection_discard: [Atlanta, Essen, San Francisco, Washington, Miami, Kolkata, Mumbai, Riyadh, Tokyo]
player_order: [Bangkok, Beijing, Tehran, Buenos Aires, Mumbai, Johannesburg, Chennai, Khartoum, Washington, Moscow, Epidemic, New York, Tokyo, Epidemic, Delhi, Ho Chi Minh City, Atlanta, Chicago, San Francisco, London, Paris, Essen, Seoul, Santiago, Montreal, Sydney, St. Petersburg, Kolkata, Sao Paulo, Algiers, Hong Kong, Manila, Epidemic, Istanbul, Milan, Epidemic, Riyadh, Taipei, Karachi, Miami, Shanghai, Lima, Madrid, Lagos]
infection_order: [Johannesburg, Tehran, Paris, Delhi, New York, Seoul, Moscow, Montreal, Beijing, Bogota, Madrid, Santiago, Algiers, Bangkok, Istanbul, Ho Chi Minh City, Milan, London, Chicago, Karachi, St. Petersburg, Taipei, Sao Paulo, Cairo, Los Angeles, Sydney, Lagos, Lima, Mexico City, Jakarta, Khartoum, Chennai, Hong Kong, Manila, Kinshasa, Buenos Aires, Baghdad, Shanghai, Osaka]
