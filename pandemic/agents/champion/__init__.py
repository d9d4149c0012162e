"""The champion: a search of whole turns over a learned value. docs/champion.md describes it."""
