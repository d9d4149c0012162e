"""Statistics, tables and figures from stored games."""

from analysis.folder.datasets import load
from analysis.folder.names import REFERENCE
from analysis.stats.paired import difference
from analysis.stats.summary import summarize

__all__ = ["REFERENCE", "difference", "load", "summarize"]
