"""Checked parameters, from the files and words that people type."""
