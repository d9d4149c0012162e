# The deal of seed 281474976714741: hpa won 3 of 100 games, of 21.6 turns on average.
format: 1
players:
- role: operations_expert
  hand: [Miami, Seoul]
- role: medic
  hand: [Milan, Lagos]
- role: researcher
  hand: [Kinshasa, Cairo]
- role: scientist
  hand: [Sao Paulo, Tokyo]
epidemics: 4
cubes: {Essen: 2, New York: 1, Washington: 1, Buenos Aires: 3, Johannesburg: 1, Khartoum: 2, Santiago: 3, Moscow: 3, Jakarta: 2}
infection_discard: [Essen, New York, Washington, Buenos Aires, Johannesburg, Khartoum, Santiago, Moscow, Jakarta]
player_order: [Kolkata, San Francisco, Essen, Sydney, Beijing, Bogota, Chennai, Algiers, Epidemic, Paris, Delhi, Epidemic, Santiago, Washington, Madrid, Ho Chi Minh City, New York, Osaka, Khartoum, Lima, Los Angeles, Buenos Aires, Atlanta, Karachi, London, Johannesburg, Moscow, Tehran, Taipei, Istanbul, Shanghai, Bangkok, Epidemic, St. Petersburg, Montreal, Manila, Chicago, Epidemic, Jakarta, Mumbai, Mexico City, Hong Kong, Riyadh, Baghdad]
infection_order: [Tehran, Milan, Montreal, Sao Paulo, Lima, Sydney, Manila, Cairo, Lagos, Bogota, Mexico City, Atlanta, Riyadh, Ho Chi Minh City, Chicago, San Francisco, Bangkok, Mumbai, London, Los Angeles, Hong Kong, Baghdad, Osaka, Beijing, Shanghai, Paris, Miami, Chennai, Seoul, St. Petersburg, Delhi, Kinshasa, Algiers, Madrid, Kolkata, Istanbul, Taipei, Tokyo, Karachi]
