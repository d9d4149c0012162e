# The deal of seed 281474976714529: hpa won 3 of 100 games, of 19.6 turns on average.
format: 1
players:
- role: operations_expert
  hand: [Algiers, Bangkok]
- role: medic
  hand: [Lagos, Santiago]
- role: researcher
  hand: [Los Angeles, Jakarta]
- role: scientist
  hand: [Sao Paulo, Baghdad]
epidemics: 4
cubes: {Chicago: 3, San Francisco: 3, Washington: 2, Bogota: 2, Buenos Aires: 1, Mexico City: 1, Mumbai: 2, Shanghai: 3, Tokyo: 1}
infection_discard: [Chicago, San Francisco, Washington, Bogota, Buenos Aires, Mexico City, Mumbai, Shanghai, Tokyo]
player_order: [Epidemic, Chennai, New York, Shanghai, Kinshasa, Madrid, Karachi, Mexico City, Atlanta, Miami, London, Moscow, Epidemic, Sydney, Delhi, Osaka, Kolkata, Bogota, San Francisco, Ho Chi Minh City, Hong Kong, Essen, Riyadh, Lima, Paris, Tehran, Epidemic, St. Petersburg, Milan, Johannesburg, Buenos Aires, Washington, Mumbai, Taipei, Chicago, Seoul, Tokyo, Beijing, Istanbul, Cairo, Manila, Epidemic, Khartoum, Montreal]
infection_order: [Sydney, Cairo, Kolkata, Algiers, Khartoum, Istanbul, Karachi, Tehran, Baghdad, Atlanta, Madrid, Kinshasa, Johannesburg, Chennai, Ho Chi Minh City, Montreal, Jakarta, Lagos, Lima, Moscow, Seoul, St. Petersburg, Taipei, Sao Paulo, Osaka, London, Beijing, Milan, Bangkok, Miami, Delhi, Riyadh, Manila, Hong Kong, Santiago, Essen, Paris, New York, Los Angeles]
