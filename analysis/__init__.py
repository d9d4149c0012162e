"""Statistics, tables and figures from stored games."""

import sys

from analysis.folder.loading import load
from analysis.folder.names import REFERENCE
from analysis.stats import paired
from analysis.stats.paired import difference
from analysis.stats.summary import summarize

__all__ = ["REFERENCE", "difference", "load", "summarize"]

sys.modules["analysis.paired"] = paired  # Where pickles made with release 0.1.0 look for a difference.
