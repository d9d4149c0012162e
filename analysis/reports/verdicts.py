"""Verdicts on the published numbers of one report, their causes and their tally.

notes/index.md explains the verdicts. A report's `causes` are the only place that says why a number differs.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import KW_ONLY, dataclass
from fnmatch import filter as matching
from fnmatch import fnmatchcase

from scipy.stats import false_discovery_control

from analysis.cells.named_cells import resolve
from analysis.reports.estimates import Estimate, Rate, Test
from analysis.stats.intervals import ALPHA
from analysis.stats.published import Published
from analysis.stats.wilson import wilson

# How sure we are. These words open the text. After UNKNOWN, it tells what was ruled out.
KNOWN, LIKELY, UNKNOWN = "Cause:", "Likely cause:", "No cause is known."


@dataclass(frozen=True)
class Cause:
    """An explanation of a difference, shown beside each number that differs in the direction it explains.

    The games may be anyone's, so a text that quotes a number of ours must say where it was measured.
    """

    certainty: str
    text: str
    _: KW_ONLY
    higher: Sequence[str] = ()  # The metrics in which it makes ours higher. `*` stands for any letters.
    lower: Sequence[str] = ()
    cell: str = ""  # Overrides that the number's `setting` in published.csv must have, with `*` too.

    def __str__(self) -> str:
        return f"{self.certainty} {self.text}"

    def explains(self, theirs: Published, is_higher: bool) -> bool:
        metrics = self.higher if is_higher else self.lower
        return any(fnmatchcase(theirs.metric, metric) for metric in metrics) and all(
            matching(theirs.overrides.split(), word) for word in self.cell.split()
        )


def cause_of(theirs: Published, is_higher: bool, causes: Sequence[Cause]) -> str:
    """Return the text of the first cause that explains this difference, or an empty text."""
    return next((str(cause) for cause in causes if cause.explains(theirs, is_higher)), "")


AGREES, CONSISTENT, MAY_DIFFER, HIGHER, LOWER = "agrees", "consistent", "may differ", "higher", "lower"
NOT_COMPARABLE, MISSING = "not comparable", "missing"
VERDICTS = (AGREES, CONSISTENT, MAY_DIFFER, HIGHER, LOWER, NOT_COMPARABLE, MISSING)

_RATE_MARGIN, _RELATIVE_MARGIN, _LEAST_MARGIN = 0.1, 0.1, 0.01

_CHANCE = "The difference is significant alone, but among so many tests it may be chance."
_SMALL = "The difference is small: it lies within the margin."


@dataclass
class Comparison:
    theirs: Published
    ours: Estimate | None
    reason: str = ""  # Why the two can't be compared, if they can't.
    test: Test | None = None
    verdict: str = MISSING
    cause: str = ""  # Of a difference.
    failed: int = 0  # Our games that did not finish.

    @property
    def is_win_rate(self) -> bool:
        return self.theirs.metric == "win_rate"

    @property
    def is_formula(self) -> bool:
        return type(self.ours) is Estimate

    @property
    def number(self) -> object:
        """Return a key that is equal for one result which several exhibits print."""
        theirs = self.theirs
        return theirs.overrides and resolve(theirs.overrides), theirs.metric, theirs.printed, theirs.games

    @property
    def margin(self) -> float:
        """Return how far from the published number ours may lie, each way, and still agree."""
        value = self.theirs.value
        if self.is_formula:
            return self.theirs.rounding
        if isinstance(self.ours, Rate):
            return max(min(_RATE_MARGIN, value / 2, (1 - value) / 2), _LEAST_MARGIN)
        return max(_RELATIVE_MARGIN * abs(value), _LEAST_MARGIN)

    @property
    def is_within_margin(self) -> bool:
        return self.test is not None and -self.margin <= self.test.low and self.test.high <= self.margin

    @property
    def lack(self) -> str:
        """Say what keeps a consistent number from a firmer verdict, such as too few games."""
        assert self.ours and self.theirs.games and self.test
        ours, theirs, rounding = self.ours.games, self.theirs.games, self.theirs.rounding
        noise = (self.test.high - self.test.low) / 2 - rounding
        their_noise = noise * math.sqrt(ours / (ours + theirs)) if math.isfinite(noise) else 0
        if rounding >= max(self.margin, their_noise):
            return "the report gives too few digits"
        if their_noise + rounding >= self.margin or ours > 2 * theirs:
            return "the report has too few games"
        return "we have too few games" if theirs > 2 * ours else "both sides have too few games"

    @property
    def remarks(self) -> list[str]:
        """Return the sentences that explain the verdict."""
        if self.verdict == CONSISTENT:
            return [f"Consistent, but {self.lack}."]
        if self.verdict in (MAY_DIFFER, HIGHER, LOWER):
            remarks = (_CHANCE * (self.verdict == MAY_DIFFER), self.cause, _SMALL * self.is_within_margin)
            return list(filter(None, remarks))
        return [f"{self.reason}."] if self.reason else []


def judge(comparisons: Collection[Comparison], causes: Sequence[Cause] = ()) -> None:
    """Give each comparison of a report its test, its verdict, and the cause of any difference."""
    # The win rates are a family of their own, so that the many other numbers don't decide their tests.
    families = defaultdict[object, dict[object, Test]](dict)
    for one in comparisons:
        if one.reason:
            one.verdict = NOT_COMPARABLE
        elif one.ours:
            tests = families[one.is_win_rate, one.is_formula]
            one.test = tests[one.number] = tests.get(one.number) or one.ours.against(one.theirs)
    corrected: dict[object, float] = {}
    for tests in families.values():
        corrected |= zip(tests, false_discovery_control([test.p for test in tests.values()]), strict=True)
    for one in comparisons:
        if not (one.test and one.ours):
            continue
        if one.test.p > ALPHA:
            one.verdict = AGREES if one.is_within_margin else CONSISTENT
            continue
        is_higher = one.test.low + one.test.high > 0
        one.cause = cause_of(one.theirs, is_higher, causes)
        if corrected[one.number] > ALPHA:
            one.verdict = MAY_DIFFER
        else:
            one.verdict, one.cause = HIGHER if is_higher else LOWER, one.cause or UNKNOWN


@dataclass(frozen=True)
class Tally:
    """The counts of a report's verdicts. Each result counts once, however often it is printed."""

    numbers: Counter[str]
    win_rates: Counter[str]
    lacks: Counter[str]  # Of the consistent win rates.
    bias: Estimate | None  # The mean of our win rate less theirs.
    with_failures: int = 0  # The win rates that were not compared because some of our games failed.


def distinct(comparisons: Collection[Comparison]) -> list[Comparison]:
    """Return one comparison for each published result, preferring one that was tested."""
    found: dict[object, Comparison] = {}
    for one in sorted(comparisons, key=lambda one: one.test is None):
        found.setdefault(one.number, one)
    return list(found.values())


def tally(comparisons: Collection[Comparison]) -> Tally:
    """Count the verdicts of a report's distinct numbers, and work out the mean gap of its win rates."""
    numbers = distinct(comparisons)
    win_rates = [one for one in numbers if one.is_win_rate]
    return Tally(
        Counter(one.verdict for one in numbers),
        Counter(one.verdict for one in win_rates),
        Counter(one.lack for one in win_rates if one.verdict == CONSISTENT),
        _bias([one for one in win_rates if one.test]),
        sum(one.failed > 0 for one in win_rates),
    )


def _bias(win_rates: list[Comparison]) -> Estimate | None:
    """Return the mean of our win rates less theirs.

    Their runs are independent. Our cells share their deals, so at worst their errors add up in full.
    """
    if not win_rates:
        return None
    total, theirs, ours = 0.0, 0.0, 0.0
    for one in win_rates:
        assert one.ours and one.theirs.games
        total += one.ours.value - one.theirs.value
        low, high = wilson(one.theirs.value * one.theirs.games, one.theirs.games)
        theirs += (high - low) ** 2
        ours += one.ours.high - one.ours.low
    mean = total / len(win_rates)
    half = math.sqrt(theirs + ours**2) / 2 / len(win_rates)
    return Estimate(mean, mean - half, mean + half)
