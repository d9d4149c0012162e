"""A user's metric, wherever a column goes. docs/metrics.md describes them."""
