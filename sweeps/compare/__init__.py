"""Agents play the same deals, and each pair's difference gets an interval."""
