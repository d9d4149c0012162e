"""`pandemic testbed`: chooses set-ups as Sfikas and Liapis did."""

from pandemic.schema.params import build
from sweeps.planning.overrides import split_words
from sweeps.testbed.choosing import choose_setups
from sweeps.testbed.selection import Selection


def main(words: list[str]) -> int:
    choose_setups(build(Selection, split_words(words)))
    return 0
