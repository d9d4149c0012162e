# The deal of seed 281474976711381: hpa won 3 of 100 games, of 16.8 turns on average.
format: 1
players:
- role: operations_expert
  hand: [Milan, Delhi]
- role: medic
  hand: [Baghdad, Mumbai]
- role: researcher
  hand: [London, Montreal]
- role: scientist
  hand: [Washington, Osaka]
epidemics: 4
cubes: {London: 3, Montreal: 1, St. Petersburg: 1, Buenos Aires: 3, Lagos: 3, Los Angeles: 2, Santiago: 2, Kolkata: 1, Jakarta: 2}
infection_discard: [London, Montreal, St. Petersburg, Buenos Aires, Lagos, Los Angeles, Santiago, Kolkata, Jakarta]
player_order: [St. Petersburg, Miami, Algiers, Lagos, Kinshasa, Essen, Beijing, Mexico City, San Francisco, Seoul, Epidemic, Tehran, Riyadh, Karachi, Buenos Aires, Bangkok, Chicago, Epidemic, Lima, Ho Chi Minh City, Cairo, Los Angeles, Epidemic, Chennai, Manila, Sydney, Santiago, Jakarta, Bogota, Kolkata, Shanghai, Istanbul, Hong Kong, Atlanta, Moscow, Paris, Khartoum, Epidemic, Sao Paulo, Taipei, Johannesburg, New York, Tokyo, Madrid]
infection_order: [Shanghai, Milan, Baghdad, Mumbai, Istanbul, Tokyo, Osaka, Algiers, Seoul, New York, Sydney, Hong Kong, Moscow, Ho Chi Minh City, Chennai, Miami, Lima, Manila, Mexico City, Chicago, Madrid, Sao Paulo, Delhi, San Francisco, Essen, Tehran, Riyadh, Khartoum, Atlanta, Bangkok, Cairo, Bogota, Karachi, Paris, Taipei, Beijing, Kinshasa, Johannesburg, Washington]
