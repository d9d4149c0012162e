"""`pandemic train`: self-play on the workers of a sweep, and learning in the driver."""
