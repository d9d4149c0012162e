name: official
