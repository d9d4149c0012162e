name: combined
