"""Win rates, differences and their confidence intervals."""
