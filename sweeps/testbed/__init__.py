"""Chooses set-ups as Sfikas and Liapis did."""
