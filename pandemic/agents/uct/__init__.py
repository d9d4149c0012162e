"""The two tree searches of Neill's thesis (2020)."""
