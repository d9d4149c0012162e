"""Agents play seeded games, and each game becomes a row of results."""
