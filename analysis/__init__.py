"""Statistics, tables and figures from stored games."""

from analysis.folder import load
from analysis.paired import difference
from analysis.summary import summarize

__all__ = ["difference", "load", "summarize"]
