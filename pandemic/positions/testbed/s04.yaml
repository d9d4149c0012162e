# The deal of seed 281474976710997: hpa won 4 of 100 games, of 15.1 turns on average.
format: 1
players:
- role: operations_expert
  hand: [Johannesburg, Moscow]
- role: medic
  hand: [Lima, Shanghai]
- role: researcher
  hand: [Istanbul, Manila]
- role: scientist
  hand: [St. Petersburg, Buenos Aires]
epidemics: 4
cubes: {St. Petersburg: 1, Washington: 3, Miami: 1, Chennai: 1, Delhi: 3, Istanbul: 2, Karachi: 2, Mumbai: 3, Tehran: 2}
infection_discard: [St. Petersburg, Washington, Miami, Chennai, Delhi, Istanbul, Karachi, Mumbai, Tehran]
player_order: [Lagos, Miami, Beijing, Delhi, Epidemic, Kinshasa, Washington, Baghdad, Karachi, Santiago, Milan, Chicago, Paris, Epidemic, Algiers, Kolkata, Seoul, Mexico City, Khartoum, Sydney, Hong Kong, London, Tehran, Montreal, Jakarta, Bogota, Epidemic, Los Angeles, Atlanta, Chennai, Riyadh, Taipei, Madrid, Bangkok, San Francisco, Osaka, Tokyo, Mumbai, Essen, Ho Chi Minh City, New York, Cairo, Sao Paulo, Epidemic]
infection_order: [Moscow, London, Seoul, Milan, Chicago, Sydney, Osaka, Lagos, Tokyo, Paris, Santiago, Buenos Aires, Johannesburg, Taipei, Baghdad, Kinshasa, Hong Kong, Kolkata, Madrid, Beijing, Ho Chi Minh City, Shanghai, Manila, Algiers, Bangkok, Khartoum, Montreal, San Francisco, Riyadh, Mexico City, Jakarta, Atlanta, Lima, Sao Paulo, Cairo, Essen, Los Angeles, New York, Bogota]
