"""Statistics, tables and figures from stored games."""

from analysis.folder import load
from analysis.summary import summarize

__all__ = ["load", "summarize"]
