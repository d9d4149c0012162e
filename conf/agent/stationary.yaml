# Never moves, and cures when it can.
name: stationary
