"""The champion: a search of whole turns, and the self-play from which its value is learned."""
