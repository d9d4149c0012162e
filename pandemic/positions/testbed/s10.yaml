# The deal of seed 281474976719836: hpa won 3 of 100 games, of 10.2 turns on average.
format: 1
players:
- role: operations_expert
  hand: [Mexico City, Sao Paulo]
- role: medic
  hand: [Los Angeles, Chennai]
- role: researcher
  hand: [Chicago, Madrid]
- role: scientist
  hand: [Lima, Cairo]
epidemics: 4
cubes: {Madrid: 3, New York: 1, San Francisco: 2, Johannesburg: 2, Kinshasa: 2, Lima: 3, Cairo: 1, Mumbai: 3, Shanghai: 1}
infection_discard: [Madrid, New York, San Francisco, Johannesburg, Kinshasa, Lima, Cairo, Mumbai, Shanghai]
player_order: [Santiago, Epidemic, Mumbai, Milan, Washington, Baghdad, St. Petersburg, Khartoum, Hong Kong, Ho Chi Minh City, Istanbul, Lagos, Epidemic, Miami, Bangkok, Beijing, Bogota, Johannesburg, Taipei, Kinshasa, New York, Shanghai, Jakarta, Moscow, San Francisco, Epidemic, London, Algiers, Karachi, Montreal, Essen, Sydney, Riyadh, Manila, Atlanta, Tehran, Delhi, Tokyo, Osaka, Buenos Aires, Kolkata, Epidemic, Seoul, Paris]
infection_order: [Chicago, Paris, Bogota, Sydney, Milan, Moscow, Manila, Ho Chi Minh City, Algiers, Jakarta, Miami, Atlanta, Beijing, Santiago, Osaka, Essen, Chennai, St. Petersburg, Istanbul, Riyadh, Taipei, Sao Paulo, Delhi, Seoul, Montreal, Tokyo, Los Angeles, Kolkata, Lagos, Karachi, Bangkok, London, Tehran, Washington, Hong Kong, Mexico City, Buenos Aires, Baghdad, Khartoum]
