"""The agent of Kallinteris, Misokalos and Orfanoudakis (2019), and a plain baseline."""
