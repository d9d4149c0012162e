"""`pandemic review`: stored games are judged on the workers of a sweep, and the driver keeps the reviews."""
