"""Writes result folders."""
