"""Statistics, tables and figures from stored games."""

from analysis.folder import REFERENCE, load
from analysis.paired import difference
from analysis.summary import summarize

__all__ = ["REFERENCE", "difference", "load", "summarize"]
