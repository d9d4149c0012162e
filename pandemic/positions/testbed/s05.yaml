# The deal of seed 281474976712228: hpa won 4 of 100 games, of 20.6 turns on average.
format: 1
players:
- role: operations_expert
  hand: [Sao Paulo, Seoul]
- role: medic
  hand: [Chicago, Santiago]
- role: researcher
  hand: [Milan, Tokyo]
- role: scientist
  hand: [San Francisco, Istanbul]
epidemics: 4
cubes: {Atlanta: 3, London: 3, Washington: 2, Cairo: 2, Chennai: 1, Moscow: 2, Mumbai: 3, Bangkok: 1, Jakarta: 1}
infection_discard: [Atlanta, London, Washington, Cairo, Chennai, Moscow, Mumbai, Bangkok, Jakarta]
player_order: [Epidemic, Tehran, St. Petersburg, Jakarta, Johannesburg, Karachi, Bogota, Los Angeles, Sydney, Mumbai, Khartoum, London, Riyadh, Taipei, Kinshasa, Algiers, Cairo, Madrid, Beijing, Essen, Baghdad, Epidemic, Delhi, Montreal, Osaka, Moscow, Lima, Shanghai, Lagos, Washington, New York, Manila, Epidemic, Bangkok, Ho Chi Minh City, Kolkata, Mexico City, Chennai, Hong Kong, Buenos Aires, Atlanta, Miami, Paris, Epidemic]
infection_order: [Tokyo, Milan, Baghdad, Beijing, Riyadh, Delhi, Tehran, Buenos Aires, New York, Kolkata, Manila, Kinshasa, St. Petersburg, Taipei, Lagos, Lima, Khartoum, Miami, Shanghai, Johannesburg, Seoul, Algiers, Istanbul, Santiago, Osaka, Ho Chi Minh City, Hong Kong, Madrid, Paris, Sydney, Mexico City, Bogota, Chicago, Essen, San Francisco, Karachi, Los Angeles, Montreal, Sao Paulo]
