"""Verdicts on the published numbers of one report, and their tally."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from analysis.reports.estimates import Estimate, Test
from analysis.stats.intervals import wilson
from analysis.stats.named_cells import resolve
from analysis.stats.published import Published

AGREES, HIGHER, LOWER = "agrees", "higher", "lower"
INCONCLUSIVE, NOT_COMPARABLE, MISSING = "inconclusive", "not comparable", "missing"
VERDICTS = (AGREES, HIGHER, LOWER, INCONCLUSIVE, NOT_COMPARABLE, MISSING)

ALPHA = 0.05
WIDEST = (
    0.15  # Of a difference's interval, each way: in points of a rate, and as a share of a number above 1.
)


@dataclass
class Comparison:
    theirs: Published
    ours: Estimate | None
    reason: str = ""  # Why the two can't be compared, if they can't.
    test: Test | None = None
    verdict: str = MISSING

    @property
    def is_win_rate(self) -> bool:
        return self.theirs.metric == "win_rate"

    @property
    def is_borderline(self) -> bool:
        """Whether only Holm's correction keeps it from being higher or lower."""
        return self.test is not None and self.test.p <= ALPHA and self.verdict not in (HIGHER, LOWER)

    @property
    def number(self) -> object:
        """The same for one result that several exhibits print."""
        theirs = self.theirs
        return theirs.overrides and resolve(theirs.overrides), theirs.metric, theirs.printed, theirs.games


def holm(ps: Sequence[float]) -> list[bool]:
    """Which p-values are significant, so that the chance of any false one is at most ALPHA."""
    significant = [False] * len(ps)
    for rank, index in enumerate(sorted(range(len(ps)), key=ps.__getitem__)):
        if ps[index] > ALPHA / (len(ps) - rank):
            break
        significant[index] = True
    return significant


def judge(comparisons: Collection[Comparison]) -> None:
    """Gives each comparison of a report its test and verdict."""
    families: dict[bool, dict[object, Test]] = {True: {}, False: {}}
    for one in comparisons:
        if one.reason:
            one.verdict = NOT_COMPARABLE
        elif one.ours:
            # The win rates are a family of their own, so that the many other numbers don't blunt their tests.
            tests = families[one.is_win_rate]
            one.test = tests[one.number] = tests.get(one.number) or one.ours.against(one.theirs)
    differs: dict[object, bool] = {}
    for tests in families.values():
        differs |= zip(tests, holm([test.p for test in tests.values()]), strict=True)
    for one in comparisons:
        if one.test and one.ours:
            widest = 2 * WIDEST * max(1, abs(one.theirs.value))
            is_wide = one.ours.games and one.test.high - one.test.low > widest  # A formula has no noise.
            if differs[one.number]:
                one.verdict = HIGHER if one.test.low + one.test.high > 0 else LOWER
            else:
                one.verdict = INCONCLUSIVE if is_wide else AGREES


@dataclass(frozen=True)
class Tally:
    """Each result counts once, however often it is printed."""

    numbers: Counter[str]
    win_rates: Counter[str]
    borderline: int  # Of the win rates.
    bias: Estimate | None  # The mean of our win rate less theirs.


def tally(comparisons: Collection[Comparison]) -> Tally:
    distinct = list({one.number: one for one in comparisons}.values())
    win_rates = [one for one in distinct if one.is_win_rate]
    return Tally(
        Counter(one.verdict for one in distinct),
        Counter(one.verdict for one in win_rates),
        sum(one.is_borderline for one in win_rates),
        _bias([one for one in win_rates if one.test]),
    )


def _bias(win_rates: list[Comparison]) -> Estimate | None:
    """The interval takes the cells as independent. One of ours may meet several of theirs."""
    if not win_rates:
        return None
    total, theirs, ours = 0.0, 0.0, defaultdict[object, float](float)
    for one in win_rates:
        assert one.ours and one.theirs.games
        total += one.ours.value - one.theirs.value
        low, high = wilson(one.theirs.value * one.theirs.games, one.theirs.games)
        theirs += (high - low) ** 2
        ours[resolve(one.theirs.overrides)] += one.ours.high - one.ours.low
    mean = total / len(win_rates)
    half = math.sqrt(theirs + sum(width**2 for width in ours.values())) / 2 / len(win_rates)
    return Estimate(mean, mean - half, mean + half)
