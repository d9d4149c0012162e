# Cures or treats where it stands, or drives to cubes nearby, or else at random.
name: dummy
