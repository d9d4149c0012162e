"""The seven agents of Voloudakis's thesis (2021), and its card-only bound."""
