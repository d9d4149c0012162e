name: champion
