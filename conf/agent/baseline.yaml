# Cures or treats where it stands, or else drives towards the worst cities.
name: baseline
