"""Writes each point's name where it covers no point, interval or other name."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from analysis.render.plotting import Axes

Numbers = NDArray[np.float64]

_FONT = 7
_LETTER = np.array([0.6, 1.3]) * _FONT  # Lengths are in typographic points.
_PANEL = np.array([340, 245])  # No more than a panel has. Its true size is known only once it is saved.
_PLACES = np.mgrid[0 : _PANEL[0] : 5, 0 : _PANEL[1] + 1 : 5].reshape(2, -1).T
_STEPS = np.linspace(0.1, 1, 16)[:, None]  # Along the line from a point to its name.
_COVERING, _CROSSING = 10_000, 25  # What each is worth, in distance from the point.


class Point(NamedTuple):
    name: str
    x: float
    y: float
    low: float
    high: float


def name_points(axes: Axes, points: Sequence[Point], line: Numbers) -> None:
    """Also keeps off a line of level and upright steps, given by its corners. Set the limits first."""
    axes.autoscale_view()
    to_share = axes.transScale + axes.transLimits
    dots, lows, highs = (
        to_share.transform([(point.x, getattr(point, y)) for point in points]) * _PANEL
        for y in ("y", "low", "high")
    )
    corners = to_share.transform(line) * _PANEL
    # Boxes, each by its lower left and upper right corner.
    taken = np.vstack([np.hstack([lows - 4, highs + 4]), np.hstack([corners[:-1] - 1, corners[1:] + 1])])
    names = np.empty((0, 4))
    for number in np.argsort(-dots[:, 1], kind="stable"):  # The highest choose first.
        dot, lines = dots[number], points[number].name.splitlines()
        half = _LETTER * (max(map(len, lines)), len(lines)) / 2 + (2, 0)
        boxes = np.hstack([_PLACES - half, _PLACES + half])
        ends = np.clip(dot, boxes[:, :2], boxes[:, 2:])
        ways = dot + _STEPS * (ends - dot)[:, None]
        cost = np.hypot(*(ends - dot).T) + 0.1 * np.hypot(*(_PLACES - dot).T)
        cost += _COVERING * (
            _overlaps(boxes, taken) + ((boxes[:, :2] < 0) | (boxes[:, 2:] > _PANEL)).any(axis=1)
        )
        best = np.argsort(cost, kind="stable")[:400]
        cost = cost[best] + _CROSSING * _overlaps(np.tile(ways[best], 2), names).sum(axis=1)
        place = best[cost.argmin()]
        names = np.vstack([names, boxes[place]])
        taken = np.vstack([taken, boxes[place], np.hstack([ways[place] - 0.5, ways[place] + 0.5])])
        x, y = np.array([dot, ends[place]]).T / _PANEL[:, None]
        axes.plot(x, y, transform=axes.transAxes, color="0.6", lw=0.5, zorder=1, scalex=False, scaley=False)
        x, y = _PLACES[place] / _PANEL
        axes.text(
            x,
            y,
            points[number].name,
            transform=axes.transAxes,
            size=_FONT,
            ha="center",
            va="center",
            in_layout=False,
        )


def _overlaps(boxes: Numbers, others: Numbers) -> Numbers:
    """How many of the others each box meets."""
    left, bottom, right, top = np.moveaxis(boxes[..., None], -2, 0)
    meets = (left < others[:, 2]) & (bottom < others[:, 3]) & (right > others[:, 0]) & (top > others[:, 1])
    return np.asarray(meets.sum(axis=-1), float)
