"""The league: every cell of the result folder named `league`, by agent and by preset."""

from collections import defaultdict
from collections.abc import Mapping
from functools import partial
from textwrap import shorten

import numpy as np

from analysis.folder.catalogue import Parameters
from analysis.render.labels import text
from analysis.render.plotting import Axes
from analysis.render.style import COLOURS, logarithmic, percent
from analysis.reports.estimates import Estimate
from analysis.reports.exhibits import REBUILT, Exhibit, Report, Table, measures, named
from analysis.reports.formats import DAGGER
from analysis.reports.games import LEAGUE, Games
from analysis.reports.metrics import WIN_RATE, Metric
from analysis.stats.varying import varying_parameters
from pandemic.schema.dotted import head

# The keys that say who plays; the others say in what game setting.
_PLAYERS = ("agent", "team", "suggestions")
# In points: roughly a panel's size, a number's, and where a number may stand from its dot.
_PANEL, _LABEL = np.array([340, 250]), np.array([11, 9])
_STEPS = [
    (across, up) for up in (12, -12, *range(22, 100, 10)) for across in (0, 11, -11) if across or up > 12
]


def _milliseconds(games: Games, overrides: str) -> Estimate | None:
    """Without an interval, as the machine's load matters more than the sample."""
    seconds = games.of(overrides)["cpu_seconds"].dropna()
    return Estimate(1000 * seconds.mean()) if len(seconds) else None


TIME = Metric("milliseconds", "CPU ms a game", _milliseconds, ".2g")


def league(games: Games, agents: Mapping[str, Parameters]) -> Report:
    """`agents` has the parameters of each agent that goes by a name, such as `rhea_tuned`."""
    cells = games.league
    seats = {cell: _player(parameters, agents) for cell, parameters in cells.items()}
    settings = _game_settings(cells)
    found = defaultdict(list)
    for cell in cells:
        found[seats[cell], settings[cell]].append(cell)
    columns = {name: f"setting:{number}" for number, name in enumerate(dict.fromkeys(settings.values()))}
    rows = {name: f"player:{number}" for number, name in enumerate(dict.fromkeys(seats.values()))}
    for player, row in rows.items():
        for setting, column in columns.items():
            games.alias(f"{row} {column}", found[player, setting])

    def strength(player: str) -> float:
        rates = (WIN_RATE.measure(games, f"{rows[player]} {column}") for column in columns.values())
        return sum(rate.value for rate in rates if rate)

    rows = {player: rows[player] for player in sorted(rows, key=strength, reverse=True)}
    exhibit = Exhibit(
        LEAGUE,
        "Win rate against CPU time",
        Table("", named("Agent", rows), named("Rules", columns) * measures(WIN_RATE, TIME)),
        *(partial(_panel, rows=rows, setting=setting, column=column) for setting, column in columns.items()),
        partial(_key, players=list(rows)),
        note=f"{DAGGER} marks an agent rebuilt from an incomplete text. Times compare only on one machine.",
    )
    note = (
        "Every agent plays the same deals under each preset, from the first seed on; a slow one plays fewer. "
        "Most were made for one preset only. They are ranked by their win rates, summed over the presets."
    )
    return Report(LEAGUE, "League", "Every agent under every preset", note, [exhibit] if cells else [])


def _player(parameters: Parameters, agents: Mapping[str, Parameters]) -> str:
    """The nearest named agent, and how the cell's differs from it."""
    own = {key: value for key, value in parameters.items() if key.startswith("agent.")}
    kind = parameters.get("agent") or parameters["team"]
    changes = {
        name: [
            f"{key.removeprefix('agent.')}={text(value)}"
            for key, value in own.items()
            if known.get(key) != value
        ]
        for name, known in ({kind: {"agent": kind}} | dict(agents)).items()
        if known["agent"] == kind
    }
    name = min(changes, key=lambda name: len(changes[name]))
    advice = ["suggestions"] if parameters["suggestions"] else []
    return ", ".join([text(name) + DAGGER * (kind in REBUILT), *changes[name], *advice])


def _game_settings(cells: Mapping[str, Parameters]) -> dict[str, str]:
    """Each cell's preset, and whatever else tells its setting from the others."""
    if not cells:
        return {}
    described = {
        cell: {key: value for key, value in parameters.items() if head(key) not in _PLAYERS}
        for cell, parameters in cells.items()
    }
    keys = [key for key in varying_parameters(described).columns if key not in ("rules", "team", "id")]
    return {
        cell: ", ".join([own["rules"], *(f"{key}={text(own[key])}" for key in keys)])
        for cell, own in described.items()
    }


def _panel(axes: Axes, games: Games, rows: Mapping[str, str], setting: str, column: str) -> None:
    """Numbers stand for the agents, as names would overlap."""
    points = []
    for number, row in enumerate(rows.values(), 1):
        rate, time = (metric.measure(games, f"{row} {column}") for metric in (WIN_RATE, TIME))
        if rate and time and time.value:
            errors = [[rate.value - rate.low], [rate.high - rate.value]]
            axes.errorbar(time.value, rate.value, errors, fmt="o", color=COLOURS[0], elinewidth=0.8)
            points.append((time.value, rate.value, number))
    best = [p for p in sorted(points) if p[1] > max((q[1] for q in points if q[0] < p[0]), default=-1)]
    axes.step([p[0] for p in best], [p[1] for p in best], where="post", color=COLOURS[1], zorder=1)
    axes.yaxis.set_major_formatter(percent)
    axes.set(title=f"rules={setting}", xlabel="CPU milliseconds a game", ylabel="Win rate, with 95% interval")
    axes.set_ylim(bottom=0)
    if points:
        logarithmic(axes, "x")
        _number(axes, points)


def _number(axes: Axes, points: list[tuple[float, float, int]]) -> None:
    """Each number takes the nearest place that no point or other number has."""
    axes.autoscale_view()
    places = (axes.transScale + axes.transLimits).transform([point[:2] for point in points]) * _PANEL
    taken = list(places)
    for (x, y, number), place in zip(points, places, strict=True):
        free = (
            step
            for step in _STEPS
            if place[1] + step[1] > _LABEL[1] / 2
            and all((abs(place + step - other) >= _LABEL).any() for other in taken)
        )
        step = next(free, _STEPS[0])
        taken.append(place + step)
        axes.annotate(
            str(number),
            (x, y),
            xytext=step,
            textcoords="offset points",
            fontsize=8,
            ha="center",
            va="center",
            arrowprops={"arrowstyle": "-", "color": "0.6", "lw": 0.5, "shrinkA": 0},
        )


def _key(axes: Axes, games: Games, players: list[str]) -> None:
    names = [f"{number}  {shorten(player, 70)}" for number, player in enumerate(players, 1)]
    names.append("\nA line joins the agents that no faster one beats.")
    axes.text(0.05, 1, "\n".join(names), va="top", fontsize=min(9, 210 / len(names)), in_layout=False)
    axes.set_axis_off()
