"""What a search can value a position by."""
