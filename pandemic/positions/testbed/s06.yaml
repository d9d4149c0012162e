# The deal of seed 281474976716800: hpa won 4 of 100 games, of 18.3 turns on average.
format: 1
players:
- role: operations_expert
  hand: [Jakarta, Manila]
- role: medic
  hand: [Buenos Aires, Khartoum]
- role: researcher
  hand: [New York, Delhi]
- role: scientist
  hand: [Miami, Karachi]
epidemics: 4
cubes: {Madrid: 2, Washington: 3, Johannesburg: 3, Mexico City: 1, Santiago: 2, Cairo: 1, Bangkok: 2, Hong Kong: 3, Seoul: 1}
infection_discard: [Madrid, Washington, Johannesburg, Mexico City, Santiago, Cairo, Bangkok, Hong Kong, Seoul]
player_order: [Moscow, Ho Chi Minh City, Cairo, Chicago, Milan, St. Petersburg, Algiers, Istanbul, San Francisco, Epidemic, Atlanta, Kolkata, Santiago, Tokyo, Bangkok, Montreal, Johannesburg, Osaka, Bogota, Baghdad, Essen, Epidemic, Tehran, Sydney, Sao Paulo, Epidemic, Washington, Kinshasa, Madrid, Taipei, Hong Kong, Lagos, Riyadh, Mumbai, Beijing, Los Angeles, Seoul, Epidemic, Paris, Lima, Chennai, London, Shanghai, Mexico City]
infection_order: [London, Kinshasa, Karachi, Chicago, Manila, Bogota, Algiers, Lima, Tokyo, Mumbai, Sydney, New York, San Francisco, Beijing, Buenos Aires, Kolkata, St. Petersburg, Moscow, Chennai, Los Angeles, Ho Chi Minh City, Taipei, Lagos, Montreal, Khartoum, Essen, Jakarta, Shanghai, Miami, Sao Paulo, Milan, Tehran, Paris, Istanbul, Atlanta, Delhi, Osaka, Riyadh, Baghdad]
