# The deal of seed 281474976714316: hpa won 11 of 100 games, of 19.2 turns on average.
format: 1
players:
- role: operations_expert
  hand: [Montreal, Santiago]
- role: medic
  hand: [Riyadh, Jakarta]
- role: researcher
  hand: [Los Angeles, Sao Paulo]
- role: scientist
  hand: [Khartoum, Istanbul]
epidemics: 4
cubes: {New York: 3, St. Petersburg: 3, Johannesburg: 2, Santiago: 2, Algiers: 3, Chennai: 1, Istanbul: 2, Ho Chi Minh City: 1, Hong Kong: 1}
infection_discard: [New York, St. Petersburg, Johannesburg, Santiago, Algiers, Chennai, Istanbul, Ho Chi Minh City, Hong Kong]
player_order: [Atlanta, Sydney, Delhi, Manila, Karachi, Paris, Hong Kong, Epidemic, Chennai, San Francisco, Baghdad, Shanghai, Tehran, Beijing, Lagos, Seoul, Mexico City, Essen, Madrid, Osaka, Bangkok, Epidemic, Moscow, Mumbai, Lima, Johannesburg, Tokyo, New York, Epidemic, Washington, St. Petersburg, Miami, Ho Chi Minh City, Cairo, Kolkata, Chicago, Algiers, Milan, Buenos Aires, Epidemic, Kinshasa, London, Taipei, Bogota]
infection_order: [Mumbai, Essen, Madrid, Tokyo, Atlanta, Kolkata, Jakarta, Manila, Moscow, Sydney, Delhi, Bangkok, London, Seoul, Buenos Aires, Los Angeles, Beijing, Karachi, Lagos, Bogota, Shanghai, Miami, Cairo, Washington, Montreal, Chicago, Lima, Riyadh, Osaka, Milan, Sao Paulo, Baghdad, Taipei, Kinshasa, Khartoum, Paris, Mexico City, San Francisco, Tehran]
