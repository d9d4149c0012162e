"""Statistics, tables and figures from stored games."""

from analysis.folder.reading import REFERENCE, load
from analysis.stats.paired import difference
from analysis.stats.summary import summarize

__all__ = ["REFERENCE", "difference", "load", "summarize"]
