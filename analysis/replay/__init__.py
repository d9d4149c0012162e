"""Stored games, played back. docs/replay.md describes the command and the page."""
